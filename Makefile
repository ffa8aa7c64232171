PYTHON ?= python3
BIN := .venv/bin

.PHONY: eval test lint

eval: .venv/suite
	$(BIN)/pytest $(ARGS)

test: .venv/dev
	$(BIN)/pytest -n 2 --dist worksteal tests/unit tests/integration $(ARGS)

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

.venv/suite: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check -c constraints.txt -e .
	touch $@

.venv/dev: .venv/suite
	$(BIN)/pip install --quiet --disable-pip-version-check -c constraints.txt -e '.[dev]'
	touch $@
