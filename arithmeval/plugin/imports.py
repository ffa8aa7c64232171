"""Keeps pytest from rewriting the asserts of the libraries that a run imports.

pytest does that to every package that has a plugin. Where it finds no cache of the result, as in
each CI job and in many containers, Hypothesis and arithmeval take a second longer to import.
"""

import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType

import pytest

_LIBRARIES = frozenset({"arithmeval", "hypothesis", "openai"})


class _PlainFinder:
    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        # Top-level names are left to the usual finders, which know of editable installs.
        inside_a_library = path is not None and name.partition(".")[0] in _LIBRARIES
        return PathFinder.find_spec(name, path, target) if inside_a_library else None


def import_libraries_plainly(config: pytest.Config) -> None:
    finder = _PlainFinder()
    sys.meta_path.insert(0, finder)
    config.add_cleanup(lambda: sys.meta_path.remove(finder))
