"""Imports run one way."""

import ast
import re
from importlib.util import resolve_name

from tests.support.project import ROOT

# Each part may import those on earlier lines, and no others.
LAYERS = """
generators
core
quantities
tools inputs
conversation grading
storage stats
report config
run
plugin
cli
"""
HEIGHT = {part: place for place, line in enumerate(LAYERS.splitlines()) for part in line.split()}


def imported(path):
    package = ".".join(path.relative_to(ROOT).parent.parts)
    return imported_by(path.read_text(encoding="utf-8"), package)


def imported_by(source, package):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)


def part_of(module):
    return module.removeprefix("arithmeval.").partition(".")[0]


def imports():
    """Each part, with each module that one of its files imports."""
    for path in (*ROOT.glob("arithmeval/**/*.py"), *ROOT.glob("generators/*.py")):
        part = part_of(".".join(path.relative_to(ROOT).parts))
        if not part.startswith("__"):
            yield from ((part, module) for module in imported(path))


def test_no_part_imports_a_later_one():
    ours = {(a, part_of(b)) for a, b in imports() if b.startswith(("arithmeval.", "generators"))}
    assert ("run", "grading") in ours
    assert [(a, b) for a, b in ours if a != b and HEIGHT[b] >= HEIGHT[a]] == []


def test_each_library_has_one_home():
    homes = {"pytest": "plugin", "openai": "conversation", "vcr": "storage"}
    found = {(part_of(module), part) for part, module in imports() if part_of(module) in homes}
    assert found == set(homes.items())


def test_a_relative_import_is_seen():
    assert list(imported_by("from ..run import plan", "arithmeval.core")) == ["arithmeval.run.plan"]


def test_the_architecture_page_names_every_room():
    page = (ROOT / "docs/architecture.md").read_text(encoding="utf-8")
    rooms = {path.parent.name for path in ROOT.glob("arithmeval/*/__init__.py")}
    assert set(re.findall(r"`arithmeval/(\w+)/`", page)) == rooms == HEIGHT.keys() - {"generators"}
