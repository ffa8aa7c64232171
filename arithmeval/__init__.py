"""Measures whether a calculator tool cures a language model's arithmetic.

PYTEST_DONT_REWRITE, or a program that imports this and then calls `pytest.main` gets a warning.
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from arithmeval.grading.answer import extract_answer

__all__ = ["extract_answer"]


def __getattr__(name: str) -> object:
    # pytest imports this package in every project where it is installed, so it loads nothing.
    if name == "extract_answer":
        from arithmeval.grading.answer import extract_answer

        return extract_answer
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
