"""Runs a test that uses the model, and turns what happened into pytest's outcome."""

import sys
from collections.abc import Generator
from functools import partial
from typing import NoReturn

import pytest

from arithmeval.core.errors import (
    ArmRefused,
    BadInput,
    NeverRan,
    NotRecorded,
    RequestChanged,
    Stop,
    ToolsUnsupported,
    TrialError,
    Unmeasured,
)
from arithmeval.core.results import Search
from arithmeval.plugin.collection import PLANNED, named_markers, takes_gate
from arithmeval.plugin.fixtures import Context, CurrentTest
from arithmeval.report import story
from arithmeval.report.document import visible

_REASONS_TO_SKIP: dict[type[Exception], str] = {
    NotRecorded: "not recorded",
    NeverRan: "regraded: the recorded reply cannot be graded",
    RequestChanged: "your code no longer does what was recorded",
    ToolsUnsupported: "the tool arm is unsupported",
    ArmRefused: "the arm is refused",
}


class Execution:
    def __init__(self, context: Context, config: pytest.Config) -> None:
        self._context = context
        self._settings = context.settings
        self._expectations = context.expectations
        self._horizons_named = "horizon" in named_markers(config)
        self._writes_junit = bool(config.getoption("xmlpath", None))

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> None:
        """A fixture may do the asking, so the test is current from here on."""
        planned = item.stash.get(PLANNED, None)
        kind = planned.kind if planned else None
        self._context.test = CurrentTest(
            nodeid=item.nodeid,
            counts=kind == "accuracy",
            sample=planned.sample if planned else 0,
            may_ask_horizons=kind == "horizon" and self._horizons_named,
        )

    @pytest.hookimpl(wrapper=True)
    def pytest_pyfunc_call(self, pyfuncitem: pytest.Function) -> Generator[None, object, object]:
        planned = pyfuncitem.stash.get(PLANNED, None)
        if not (planned and planned.kind == "search"):
            return (yield)
        from arithmeval.plugin.search import SearchDriver

        if sys.flags.optimize and pyfuncitem.config.getoption("assertmode") == "plain":
            _fail("A search needs its asserts. Drop PYTHONOPTIMIZE or --assert=plain.")
        driver = SearchDriver(pyfuncitem, planned, self._context)
        with driver.steering():
            yield
        self._context.test.search = driver.finish()
        return True

    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> pytest.TestReport | None:
        """Replace what the test raised with our own outcome, as pytest does for a TestCase."""
        if not (PLANNED in item.stash or takes_gate(item)):
            return None
        if call.when == "teardown":
            self._add_junit_properties(item, self._context.test)
            return None
        judge = partial(self._judge, item, call)
        judged = pytest.CallInfo.from_call(judge, call.when, reraise=KeyboardInterrupt)
        if judged.excinfo:
            call.excinfo = judged.excinfo
        elif reason := judged.result:
            # If it were raised, pytest would walk each xfail's traceback, at twice a trial's cost.
            call.excinfo = None
            report = pytest.TestReport.from_item_and_call(item, call)
            report.outcome, report.wasxfail = "skipped", reason
            report.longrepr = f"expected miss: {reason}"
            return report
        return None

    def _judge(self, item: pytest.Item, call: pytest.CallInfo[None]) -> str | None:
        """Fail or skip the test, or return why its miss is expected. None leaves it as it is."""
        test, error = self._context.test, call.excinfo and call.excinfo.value
        if isinstance(error, Unmeasured | BadInput):
            self._unmeasured(item, error)
        if call.when == "setup":
            return None
        reason = self._of_search(test.search) if test.search else self._of_trials(test, error)
        if reason and item.config.getoption("runxfail"):
            _fail(visible(reason))
        return reason and visible(reason)

    def _of_trials(self, test: CurrentTest, error: BaseException | None) -> str | None:
        counted = test.asked if test.counts else []
        missed = next((trial for trial in counted if not trial.correct), None)
        if error:
            if not isinstance(error, AssertionError | pytest.fail.Exception):
                return None
            if test.verdict and not test.verdict.passed:
                _fail("\n".join(map(visible, test.verdict.reasons)))
            if not (self._settings.options.strict or all(each.fits for each in test.horizons)):
                return "no horizon fits"
            if not missed or isinstance(error, pytest.xfail.Exception):
                return None
        # Under PYTHONOPTIMIZE the test's own assert may be gone, so a miss counts without it.
        failed = error or sys.flags.optimize
        for outcome in (self._expectations.of(trial) for trial in counted if trial.measured):
            if outcome.status == "fail" and (failed or outcome.remark):
                text = "\n".join(story.tell(trial, self._settings.tolerance) for trial in counted)
                _fail(text, outcome.remark)
        return str(missed.cause) if failed and missed else None

    def _of_search(self, search: Search) -> str | None:
        outcome = self._expectations.of(search)
        if outcome.status == "fail":
            _fail(story.tell_search(search, self._settings.tolerance), outcome.remark)
        return f"smallest miss: {search.smallest_miss}" if search.smallest else None

    def _unmeasured(self, item: pytest.Item, error: Exception) -> NoReturn:
        """The summary gives each reason once, so these outcomes are brief."""
        if isinstance(error, Stop | BadInput):
            item.session.shouldstop = "the model could not be measured"
            pytest.skip("not measured")
        if reason := _REASONS_TO_SKIP.get(type(error)):
            pytest.skip(reason)
        if isinstance(error, TrialError) and self._expectations.gated:
            pytest.skip(f"error: {visible(str(error))}")
        _fail(f"error: {visible(str(error))}")

    def _add_junit_properties(self, item: pytest.Item, test: CurrentTest) -> None:
        trials = test.search.smallest[:1] if test.search else test.asked
        for trial in trials if self._writes_junit else ():
            item.user_properties += [
                ("problem", str(trial.problem)),
                ("arm", trial.arm),
                ("reply", trial.text),
                ("outcome", trial.outcome),
                ("cause", trial.cause or trial.error or ""),
            ]


def _fail(text: str, remark: str = "") -> NoReturn:
    raise pytest.fail.Exception(f"{text}\n{remark}".strip(), pytrace=False) from None
