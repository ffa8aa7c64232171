PYTHON ?= python3
BIN := .venv/bin
TESTS := -n 2 --dist worksteal tests/unit tests/integration

.PHONY: eval test test-lowest lint

eval: .venv/suite
	$(BIN)/pytest $(ARGS)

test: .venv/dev
	$(BIN)/pytest $(TESTS) $(ARGS)

# The oldest dependencies that pyproject.toml allows, beside two plugins that users often have.
# The agent frameworks need newer ones, so their recipes are skipped.
test-lowest:
	$(PYTHON) -m venv --clear .venv/lowest
	sed -n 's/^ *"\(.*\)>=\(.*\)",$$/\1==\2/p' pyproject.toml > .venv/lowest/pins.txt
	.venv/lowest/bin/pip install --quiet -c .venv/lowest/pins.txt -e . \
		hatchling pandas playwright statsmodels pytest-asyncio pytest-recording
	.venv/lowest/bin/pytest $(TESTS) $(ARGS)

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
