"""A run: every request, cassette and result passes through this one object.

Under xdist it lives in the controller and the workers call it there. That is why limits hold
for the whole run, no request is paid twice, and workers need neither a key nor a shared disk.
"""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace

from arithmeval.config.settings import Settings
from arithmeval.core.errors import (
    ArmRefused,
    BadInput,
    NeverRan,
    NotRecorded,
    Stop,
    ToolsUnsupported,
    TrialError,
)
from arithmeval.core.results import Horizon, Search, Verdict
from arithmeval.core.tool import Json
from arithmeval.core.trial import Trial, TrialKey
from arithmeval.grading.grade import grade
from arithmeval.run import preflight
from arithmeval.run.expectations import Expectations
from arithmeval.run.horizons import Horizons
from arithmeval.run.ledger import Ledger
from arithmeval.run.plan import Plan, PlannedTest
from arithmeval.run.regression import judge_gate
from arithmeval.run.scheduler import BATCH, Scheduler
from arithmeval.run.search_result import summarise
from arithmeval.run.sources import open_source
from arithmeval.run.verdict import errors_beyond_limit, too_many_errors
from arithmeval.storage.search_log import SearchLog


class Run:
    """Implements `RunApi`, which says what each of those methods is for."""

    def __init__(
        self, settings: Settings, announce: Callable[[str], None] = lambda _: None
    ) -> None:
        self.settings = settings
        self.source = open_source(settings)
        self.ledger = Ledger(settings.scope)
        self.plan = Plan([], window=0, may_stop_early=False)
        self.expectations = Expectations(
            baseline=settings.baseline,
            tolerance=settings.tolerance,
            fresh=self.source.is_fresh,
            strict=settings.options.strict,
            accept=settings.options.accept,
        )
        self._notices = preflight.Notices(self.source, announce)
        self._planning = threading.Lock()
        self._errors_ahead: set[TrialKey] = set()
        self._scheduler = Scheduler(self._work, threads=self.source.threads)
        self._horizons = Horizons(self.source, self._ask_together)

    def unwanted(self, tests: list[PlannedTest], markers: frozenset[str]) -> set[str]:
        return preflight.unwanted(self.source, self.ledger, tests, markers)

    def start(self, tests: list[PlannedTest], *, may_stop_early: bool, has_horizons: bool) -> None:
        with self._planning:
            if self.plan.tests:
                return
            window = self.source.threads or BATCH
            self.plan = Plan(
                tests, window=window, may_stop_early=may_stop_early, has_horizons=has_horizons
            )
            with suppress(Stop, BadInput), self._noting():
                preflight.check(self.source, self.plan, self.ledger, self._horizons, self._notices)

    def ask(self, key: TrialKey, *, test: str, counts: bool) -> Trial:
        with self._noting(key.arm):
            with self._planning:
                if self.source.asks:
                    self._notices.before_asking(self.plan, key, self.plan.learn(key, test))
                ahead = self.plan.ahead(key, test)
            self._scheduler.run_ahead(ahead)
            trial = self._trial(key, counts=counts)
        if not trial.measured:
            self.ledger.tests_with_errors.add(test)
            if key in self.ledger.excused:
                raise NeverRan(trial.error)
        return trial

    def can_ask(self, key: TrialKey) -> bool:
        return self.source.asks or self.source.recording.holds(key)

    def search_log(self, name: str, arm: str | None, drawn_with: Json) -> SearchLog | None:
        try:
            with self._noting(arm):
                return self.source.search_log(name, arm, drawn_with)
        except NotRecorded:
            self.ledger.missing_searches.add(name)
            raise

    def finish_search(self, log: SearchLog, *, is_new: bool, error: str | None) -> Search:
        with self._noting():
            search = summarise(log, lambda key: self._trial(key, counts=False), error)
            self.ledger.searches[log.name] = search
            if is_new:
                self.source.save_log(log)
        return search

    def horizon(self, arm: str, operator: str, *, test: str, may_ask: bool) -> Horizon:
        try:
            with self._noting(arm):
                planned = self.plan.tests.get(test)
                unmarked = planned and planned.kind != "horizon"
                recorded = self.source.recording.ladder_path(arm, operator).exists()
                if not may_ask and (self.source.asks or (unmarked and not recorded)):
                    raise BadInput("A horizon is asked only by a test marked so, under -m horizon.")
                horizon = self._horizons.find((arm, operator), self.plan.ladders_ahead())
        except NotRecorded:
            self.ledger.missing_horizons[arm, operator] = self._horizons.lacking((arm, operator))
            self.ledger.tests_lacking_horizons.add(test)
            raise
        for trial in horizon.trials:
            # Replayed errors come from the ladder's log, and so were never asked of the run.
            if not trial.measured:
                self.ledger.add(trial, counts=False)
        self.ledger.horizons[arm, operator] = horizon
        return horizon

    def gate(self) -> Verdict | None:
        self.plan.gate_demanded = True
        if (pending := self.plan.still_to_count()) is None:
            return None
        # Under xdist other workers may not be done, so their trials are waited for.
        trials = {trial.key: trial for trial in self.ledger.trials()}
        with self._noting():
            for key in pending:
                with suppress(NotRecorded, ToolsUnsupported, ArmRefused):
                    trials.setdefault(key, self._scheduler.result(key))
        if self.ledger.missing_trials or errors_beyond_limit(self.ledger, list(trials.values())):
            return None
        return judge_gate(self.source, list(trials.values()), demanded=True)

    def stop_asking(self, *, at_once: bool) -> None:
        """Trials in flight are paid for, so they finish unless the user cannot wait."""
        self._scheduler.cancel_queue()
        if at_once:
            self.source.halt("The run was interrupted.")
        else:
            self._scheduler.wait_for_running()
        self.source.close()

    @contextmanager
    def _noting(self, arm: str | None = None) -> Iterator[None]:
        """The one place where the ledger learns that the run, or an arm, cannot go on."""
        # Replies that are paid for are still delivered after a stop.
        if self.ledger.stop and not self.source.spent.requests:
            raise self.ledger.stop.with_traceback(None)
        try:
            yield
        except (Stop, BadInput) as stop:
            self.ledger.stop = self.ledger.stop or stop
            raise
        except ArmRefused as refusal:
            self.ledger.refusals[arm or ""] = str(refusal)
            raise

    def _ask_together(self, keys: list[TrialKey]) -> list[Trial]:
        self._scheduler.run_ahead(keys)
        if not all(map(self.can_ask, keys)):
            raise NotRecorded
        return [self._trial(key, counts=False) for key in keys]

    def _trial(self, key: TrialKey, *, counts: bool) -> Trial:
        try:
            trial = self._scheduler.result(key)
        except NotRecorded:
            self.ledger.missing_trials.add(key)
            raise NotRecorded from None
        if trial.problem is not key.problem:
            # Equal problems share one conversation, but may come from different places.
            trial = replace(trial, key=key)
        self.ledger.add(trial, counts=counts)
        return trial

    def _work(self, key: TrialKey) -> Trial:
        try:
            conversation = self.source.conversation(key)
        except NotRecorded:
            raise
        except TrialError as error:
            self._note_error(key, error)
            return Trial.errored(key, str(error))
        return grade(key, self.settings.arms[key.arm], conversation, self.settings.tolerance)

    def _note_error(self, key: TrialKey, error: TrialError) -> None:
        if isinstance(error, NeverRan) and not self.source.asks and self.settings.baseline:
            self.ledger.excused.add(key)
        if self.source.is_fresh and key in self.plan.expected:
            # A night that can no longer pass is not paid for to its end.
            self._errors_ahead.add(key)
            if reason := too_many_errors(len(self._errors_ahead), len(self.plan.expected)):
                self.source.halt(f"{reason} Last: {error}")
