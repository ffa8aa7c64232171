"""Hides secrets in pytest's own reports, from which it writes the terminal and JUnit.

A traceback, or what a user's tool or agent prints, passes through none of our other code.
"""

from collections.abc import Generator
from typing import TypeVar

import pytest

from arithmeval.core.secrets import hide, hide_all

Report = TypeVar("Report", pytest.TestReport, pytest.CollectReport)


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport() -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = _without_secrets((yield))
    if report.user_properties:
        report.user_properties = hide_all(report.user_properties)
    if hasattr(report, "wasxfail"):
        report.wasxfail = hide(report.wasxfail)
    return report


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_make_collect_report() -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
    return _without_secrets((yield))


def _without_secrets(report: Report) -> Report:
    if report.sections:
        report.sections = hide_all(report.sections)
    if isinstance(report.longrepr, tuple):
        report.longrepr = hide_all(report.longrepr)
    elif report.longrepr and (hidden := hide(text := report.longreprtext)) != text:
        report.longrepr = hidden
    return report
