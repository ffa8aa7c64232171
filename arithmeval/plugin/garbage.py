"""Hides the collected tests from the garbage collector, for as long as only trials run."""

import gc
from collections.abc import Generator

import pytest

from arithmeval.heap import lasting_objects
from arithmeval.plugin.collection import is_marked


@pytest.hookimpl(wrapper=True)
def pytest_collection() -> Generator[None, object, object]:
    with lasting_objects():
        return (yield)


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item: pytest.Item) -> None:
    # Other tests may ask the collector what it sees. Hypothesis does, and warns if that is little.
    if not (is_marked(item, "accuracy") or is_marked(item, "regression")):
        gc.unfreeze()
