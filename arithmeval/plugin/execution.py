"""Runs a test that uses the model, and turns what happened into pytest's outcome."""

from collections.abc import Generator
from typing import Any

import pytest

from arithmeval.core.errors import (
    BadInput,
    NotRecorded,
    Stop,
    ToolsUnsupported,
    TrialError,
    Unmeasured,
)
from arithmeval.core.trial import Trial
from arithmeval.plugin.collection import is_marked, is_search
from arithmeval.plugin.context import Context
from arithmeval.plugin.fixtures import Gate, Model, watch
from arithmeval.report import story
from arithmeval.report.differences import describe_verdict
from arithmeval.report.document import as_text, visible
from arithmeval.run.run import Run

Hook = Generator[None, Any, Any]
_EXPECTED_MISS = pytest.StashKey[str]()


class Execution:
    def __init__(self, context: Context, run: Run, model: Model, gate: Gate) -> None:
        self._context = context
        self._expectations = context.expectations
        self._run = run
        self._model = model
        self._gate = gate

    @pytest.hookimpl(wrapper=True)
    def pytest_pyfunc_call(self, pyfuncitem: pytest.Function) -> Hook:
        item = pyfuncitem
        if "gate" in item.fixturenames:
            running = self._judgement()
        elif is_search(item):
            running = self._search(item)
        elif "model" in item.fixturenames:
            running = self._trials(item)
        else:
            return (yield)
        # The outcome is raised outside the handler, so that no traceback is chained to it.
        try:
            outcome = yield from running
        except (Unmeasured, BadInput) as error:
            outcome = self._unmeasured(item, error)
        if isinstance(outcome, pytest.xfail.Exception) and not item.config.getoption("runxfail"):
            item.stash[_EXPECTED_MISS] = str(outcome.msg)
        elif outcome is not None:
            raise outcome
        return True

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(self, item: pytest.Item) -> Hook:
        """If it were raised, pytest would walk each xfail's traceback, at twice a trial's cost."""
        report = yield
        if report.when == "call" and (reason := item.stash.get(_EXPECTED_MISS, None)):
            del item.stash[_EXPECTED_MISS]
            report.outcome, report.wasxfail = "skipped", reason
            report.longrepr = f"expected miss: {reason}"
        return report

    def _trials(self, item: pytest.Function) -> Generator[None, Any, BaseException | None]:
        counts = is_marked(item, "accuracy")
        asked = watch(self._model, counts=counts)
        failed = False
        try:
            yield
        except AssertionError:
            if not counts or all(trial.correct for trial in asked):
                raise
            failed = True
        finally:
            watch(self._model, counts=False)
            _add_junit_properties(item, asked)
        rulings = [self._expectations.for_trial(trial) for trial in asked] if counts else []
        against = [each for each in rulings if each.status == "fail" and (failed or each.remark)]
        if against:
            told = "\n".join(story.tell(trial, self._expectations.tolerance) for trial in asked)
            return _failure(told, against[0].remark)
        if failed:
            return _expected(next(str(trial.cause) for trial in asked if not trial.correct))
        return None

    def _search(self, item: pytest.Function) -> Generator[None, Any, BaseException | None]:
        from arithmeval.plugin.search import SearchDriver

        driver = SearchDriver(item, self._context, self._run, self._model)
        with driver.steering():
            yield
        search = driver.finish()
        _add_junit_properties(item, list(search.smallest[:1]))
        ruling = self._expectations.for_search(search)
        if ruling.status == "fail":
            return _failure(story.tell_search(search, self._expectations.tolerance), ruling.remark)
        return _expected(f"smallest miss: {search.smallest_miss}") if search.smallest else None

    def _judgement(self) -> Generator[None, Any, BaseException | None]:
        try:
            yield
        except AssertionError:
            verdict = self._gate.verdict
            if verdict is None or verdict.passed:
                raise
            return _failure(as_text(describe_verdict(verdict)))
        return None

    def _unmeasured(self, item: pytest.Item, error: Exception) -> BaseException:
        """The summary gives each reason once, so these outcomes are brief."""
        if isinstance(error, Stop | BadInput):
            item.session.shouldstop = "the model could not be measured"
            return _skipped("not measured")
        if isinstance(error, NotRecorded):
            return _skipped("not recorded")
        if isinstance(error, ToolsUnsupported):
            return _skipped("the tool arm is unsupported")
        if isinstance(error, TrialError) and self._expectations.gated:
            return _skipped(f"error: {visible(str(error))}")
        return _failure(f"error: {visible(str(error))}")


def _failure(told: str, remark: str = "") -> BaseException:
    return pytest.fail.Exception(f"{told}\n{remark}".strip(), pytrace=False)


def _expected(reason: str) -> BaseException:
    return pytest.xfail.Exception(reason, pytrace=False)


def _skipped(reason: str) -> BaseException:
    return pytest.skip.Exception(reason)


def _add_junit_properties(item: pytest.Item, trials: list[Trial]) -> None:
    if not item.config.getoption("xmlpath", None):
        return
    for trial in trials:
        item.user_properties += [
            ("problem", str(trial.problem)),
            ("arm", trial.arm),
            ("reply", trial.text),
            ("outcome", trial.outcome),
            ("cause", trial.cause or trial.error or ""),
        ]
