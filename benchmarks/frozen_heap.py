"""A pytest plugin that shows what freezing the heap would save. arithmeval itself never does it."""

import gc

gc.disable()


def pytest_collection_finish() -> None:
    gc.freeze()
    gc.enable()


def pytest_sessionfinish() -> None:
    gc.freeze()
