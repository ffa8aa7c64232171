"""Finds a suite for the command line, by starting pytest and leaving it before it collects."""

import sys
from collections.abc import Sequence
from pathlib import Path

import pytest

from arithmeval.config.given import Given
from arithmeval.config.options import OPTIONS
from arithmeval.core.errors import BadInput

_OUR_PLUGIN = "-p", "arithmeval.plugin", "--assert=plain"


class _Found(BaseException):
    """Leaves pytest before it loads any conftest.py."""


class _Finder:
    given: Given

    @pytest.hookimpl(tryfirst=True)
    def pytest_load_initial_conftests(self, early_config: pytest.Config) -> None:
        addopts = vars(early_config.known_args_namespace)
        texts = {
            option.name: text
            for option in OPTIONS
            if option.in_ini and (text := addopts[option.key] or early_config.getini(option.key))
        }
        folder = early_config.inipath.parent if early_config.inipath else Path.cwd()
        self.given = Given(texts, folder, is_ini=True)
        raise _Found


class _Loader:
    def __init__(self) -> None:
        self.import_path: list[str] = []

    @pytest.hookimpl(tryfirst=True)
    def pytest_cmdline_main(self) -> int:
        self.import_path = list(sys.path)
        return 0


def find_settings(arguments: Sequence[str] = ()) -> Given:
    """Our options in the configuration file that pytest would use here. No user's code runs."""
    finder = _Finder()
    try:
        pytest.main([*_OUR_PLUGIN, *arguments], plugins=[finder])
    except _Found:
        return finder.given
    raise BadInput("pytest cannot read its configuration here, as it says above.")


def load_conftests() -> None:
    """Run the conftest.py files that pytest would, so that their arms are registered."""
    loader = _Loader()
    if pytest.main(list(_OUR_PLUGIN), plugins=[loader]):
        raise BadInput("pytest cannot load conftest.py, as it says above.")
    # pytest takes its `pythonpath` back as it ends, but an agent may import later.
    sys.path[:] = loader.import_path
