"""A run: every request, cassette and result passes through this one object.

Under xdist it lives in the controller and the workers call it there. That is why limits hold
for the whole run, no request is paid twice, and workers need neither a key nor a shared disk.
"""

import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from typing import NamedTuple

from arithmeval.config.settings import Settings, of_recording
from arithmeval.core.errors import (
    ArmRefused,
    BadInput,
    NeverRan,
    NotRecorded,
    RequestChanged,
    Stop,
    ToolsUnsupported,
    TrialError,
)
from arithmeval.core.results import Horizon, Results, Search, Verdict
from arithmeval.core.tolerance import Tolerance
from arithmeval.core.tool import Json
from arithmeval.core.trial import Trial, TrialKey
from arithmeval.grading.grade import grade
from arithmeval.run.baseline import accepted_trials
from arithmeval.run.ending import Finished, end_run, results_of
from arithmeval.run.gate import judge
from arithmeval.run.ledger import Ledger, too_many_errors
from arithmeval.run.logs import find_horizon, summarise_search
from arithmeval.run.outcome import Facts
from arithmeval.run.plan import Plan, PlannedTest
from arithmeval.run.preflight import Preflight
from arithmeval.run.scheduler import BATCH, Scheduler
from arithmeval.run.source import Source
from arithmeval.storage.baseline import Baseline
from arithmeval.storage.log_id import LogId
from arithmeval.storage.recording import Log, Recording
from arithmeval.storage.search_log import SearchLog
from generators.problem import OPERATORS


class Spent(NamedTuple):
    requests: int = 0
    retries: int = 0
    trials: int = 0


class Run:
    """Tests call `start` and `ask`, and other callers `measure`. `finish` ends a run of tests."""

    def __init__(
        self,
        settings: Settings,
        announce: Callable[[str], None] = lambda _: None,
        *,
        base: Results | None = None,
    ) -> None:
        self.settings = settings
        self._source = source = Source(settings)
        self._recorder = source.recorder
        self._ledger = Ledger(settings.scope)
        self._preflight = Preflight(source, self._ledger, announce)
        self._base = base
        self._judged: tuple[object, Verdict | None] = None, None
        self._planning, self._judging = threading.Lock(), threading.Lock()
        self._errors: set[TrialKey] = set()
        self._threads = settings.options.concurrency if source.recorder or source.rerunner else 0
        self._trials = Scheduler(self._work, threads=self._threads)
        self._horizons = Scheduler(self._find_horizon, threads=self._threads)

    def measure(
        self, keys: list[TrialKey], logs: Iterable[Log] = ()
    ) -> tuple[Results, set[TrialKey]]:
        """Measure trials and logs outside any test. Also returns the trials not recorded."""
        ledger = self._ledger
        for key in keys:
            with suppress(NotRecorded, NeverRan, ToolsUnsupported):
                self.ask(key)
        for log in logs:
            try:
                if isinstance(log, SearchLog):
                    self.finish_search(log, is_new=False, error=None)
                else:
                    self.horizon(log.id)
            except (NotRecorded, ToolsUnsupported):
                ledger.missing_trials.update(self._source.unrecorded(log.trial_keys()))
                if isinstance(log, SearchLog):
                    lost = Search(name=log.name, arm="", asked=0, error="a cassette is missing")
                    ledger.searches[log.name] = lost
        return results_of(self._source, ledger, ledger.trials()), ledger.missing_trials

    def finish(self, facts: Facts, *, verbose: bool = False) -> Finished | None:
        """Decide the outcome and write what it allows. None if no test used the model.

        `facts` has those that only pytest knows.
        """
        try:
            self.close(at_once=facts.interrupted)
        except KeyboardInterrupt:
            return self.finish(replace(facts, interrupted=True), verbose=verbose)
        if not self._ledger.is_in_use():
            return None
        with _ignoring_ctrl_c():
            finished = end_run(self._source, self._ledger, facts, self._judge, verbose=verbose)
        return finished._replace(lines=[*self._preflight.notes.values(), *finished.lines])

    def close(self, *, at_once: bool = False) -> None:
        """Stop asking. Trials in flight are paid for, so they finish unless `at_once`."""
        self._trials.stop(wait=not at_once)
        if self._recorder:
            self._recorder.asker.close()
        self._source.user_code.close()

    @property
    def spent(self) -> Spent:
        if not self._recorder:
            return Spent()
        throttle = self._recorder.asker.throttle
        return Spent(throttle.sent, throttle.retries, self._recorder.trials_recorded)

    def progress(self) -> tuple[list[Trial], set[TrialKey]]:
        """The trials that count so far, and all that are expected to."""
        return self._ledger.trials(), self._ledger.plan.expected.copy()

    def name_tests_in_commands(self, prefix: str) -> None:
        """Have each printed command list the planned tests, in place of the user's selection."""
        tests = (prefix + test for test in sorted(self._ledger.plan.tests))
        self.settings.commands = self.settings.commands.selecting(*tests)

    def test_finished(self, test: str) -> None:
        self._ledger.plan.finish(test)

    # Tests call the methods below. Under xdist these calls cross to the controller.

    def horizon_arms(self) -> list[str]:
        """The scope's arms and, unless an option named those, any other with a recorded horizon."""
        settings, path = self.settings, Recording(self.settings.folder).log_path
        others = settings.manifest.arms if settings.manifest and not settings.options.arms else ()
        recorded = (
            arm for arm in others if any(path(LogId("horizon", o, arm)).exists() for o in OPERATORS)
        )
        return list(dict.fromkeys([*settings.scope.arms, *recorded]))

    def unwanted(self, tests: list[PlannedTest], markers: frozenset[str]) -> set[str]:
        """The searches and horizons to deselect, given the markers that `-m` names."""
        return self._preflight.unwanted(tests, markers)

    def start(self, tests: list[PlannedTest], *, may_stop_early: bool, has_horizons: bool) -> None:
        """Take the selected tests. Every worker sends the same."""
        with self._planning:
            if not self._ledger.plan.tests:
                window = self._threads or BATCH
                self._ledger.plan = Plan(tests, window, may_stop_early, has_horizons)
                with suppress(Stop, BadInput), self._tracking_failures():
                    self._preflight.check()

    def ask(self, key: TrialKey, *, test: str = "", counts: bool = True) -> Trial:
        """Get a trial, which may be an error. Only one that `counts` is part of the accuracy."""
        with self._tracking_failures():
            with self._planning:
                if self._recorder:
                    self._preflight.before_asking(key, test)
                ahead = self._ledger.plan.to_prefetch(key, test)
            self._trials.run_ahead(ahead)
            trial = self._trial(key, counts=counts)
        if not trial.measured:
            self._ledger.tests_with_errors.add(test)
            if key in self._ledger.recorded_errors:
                raise NeverRan(trial.error)
        return trial

    def can_ask(self, key: TrialKey) -> bool:
        return bool(self._recorder) or self._source.recording.holds(key)

    def search_log(self, log_id: LogId, drawn_with: Json, *, test: str) -> SearchLog | None:
        """The examples to run again, or None if Hypothesis is to draw new ones."""
        with self._tracking_failures(log_id, test):
            log = self._source.log(log_id)
        if not isinstance(log, SearchLog):
            return None
        if self.settings.options.search_budget is None:
            # A recording's own budget beats the default.
            drawn_with = drawn_with | {"budget": log.drawn_with.get("budget")}
        return None if self._recorder and log.drawn_with != drawn_with else log

    def finish_search(self, log: SearchLog, *, is_new: bool, error: str | None) -> Search:
        with self._tracking_failures():
            trials = [self._trial(key, counts=False) for key in log.trial_keys()]
            search = self._ledger.searches[log.name] = summarise_search(log, trials, error)
            if is_new and self._recorder:
                self._recorder.save_log(log)
        return search

    def horizon(self, log_id: LogId, *, test: str = "", may_ask: bool = False) -> Horizon:
        with self._tracking_failures(log_id, test):
            planned = self._ledger.plan.tests.get(test)
            unmarked = planned and planned.kind != "horizon"
            recorded = self._source.recording.log_path(log_id).exists()
            if not may_ask and (self._recorder or (unmarked and not recorded)):
                raise BadInput("A horizon is asked only by a test marked so, under -m horizon.")
            self._horizons.run_ahead(self._ledger.plan.horizons_to_prefetch())
            horizon = self._ledger.horizons[log_id] = self._horizons.result(log_id)
        for trial in horizon.trials:
            # Replayed errors come from the log, so the ledger has not seen them.
            if not trial.measured:
                self._ledger.add(trial, counts=False)
        return horizon

    def gate(self) -> Verdict | None:
        """The gate's verdict so far, or None if only the end of the run can give one."""
        self._ledger.plan.gate_was_called = True
        if (keys := self._ledger.plan.still_to_count()) is None:
            return None
        # Under xdist other workers may not be done, so their trials are waited for.
        pending, ledger = [], self._ledger
        with self._tracking_failures():
            for key in keys:
                try:
                    pending.append(self._trials.result(key))
                except ToolsUnsupported:
                    continue
                except (NotRecorded, RequestChanged, ArmRefused):
                    return None
        trials = ledger.trials(pending)
        if ledger.missing_trials or ledger.changed_requests or ledger.excess_errors(trials):
            return None
        return self._judge(results_of(self._source, ledger, trials))

    def _judge(self, results: Results) -> Verdict | None:
        """The gate's test and the end of the run share one judgement of the same results."""
        settings, has_gate_test = self.settings, self._ledger.plan.gate_was_called
        inputs = results.trials, results.searches, results.horizons, has_gate_test
        with self._judging:
            if self._judged[0] != inputs:
                baseline = _baseline_of(settings, results)
                verdict = judge(
                    settings,
                    results,
                    baseline=baseline,
                    base=self._base,
                    has_gate_test=has_gate_test,
                )
                self._judged = inputs, verdict
            return self._judged[1]

    @contextmanager
    def _tracking_failures(self, log_id: LogId | None = None, test: str = "") -> Iterator[None]:
        """Tell the ledger what keeps the run, an arm or a log from going on."""
        # Replies that are paid for are still delivered after a stop.
        if self._ledger.stop and not self.spent.requests:
            raise self._ledger.stop.with_traceback(None)
        try:
            yield
        except (Stop, BadInput) as stop:
            self._ledger.stop = self._ledger.stop or stop
            raise
        except ArmRefused as refusal:
            self._ledger.refusals.add(str(refusal))
            raise
        except NotRecorded:
            if log_id:
                self._ledger.missing_logs[log_id] = test
            raise

    def _find_horizon(self, log_id: LogId) -> Horizon:
        def ask(keys: list[TrialKey]) -> list[Trial]:
            self._trials.run_ahead(keys)
            if not all(map(self.can_ask, keys)):
                raise NotRecorded
            # Any tolerance but the default would pass the misses at large sizes.
            return [
                grade(key, self.settings.arms[key.arm], trial.conversation, Tolerance())
                if (trial := self._trial(key, counts=False)).measured
                else trial
                for key in keys
            ]

        return find_horizon(self._source, log_id, ask)

    def _trial(self, key: TrialKey, *, counts: bool) -> Trial:
        try:
            trial = self._trials.result(key)
        except NotRecorded:
            self._ledger.missing_trials.add(key)
            raise NotRecorded from None
        except RequestChanged as change:
            self._ledger.changed_requests[key] = str(change)
            raise
        if trial.problem is not key.problem:
            # Equal problems share one conversation, but may come from different places.
            trial = replace(trial, key=key)
        self._ledger.add(trial, counts=counts)
        return trial

    def _work(self, key: TrialKey) -> Trial:
        try:
            conversation = self._source.conversation(key)
        except NotRecorded:
            raise
        except TrialError as error:
            self._note_error(key, error)
            return Trial.errored(key, str(error))
        return grade(key, self.settings.arms[key.arm], conversation, self.settings.tolerance)

    def _note_error(self, key: TrialKey, error: TrialError) -> None:
        if not self._recorder:
            if isinstance(error, NeverRan) and self.settings.baseline:
                self._ledger.recorded_errors.add(key)
        elif self.settings.is_live and key in self._ledger.plan.expected:
            # Stop once errors exceed their limit, since the run can no longer pass.
            self._errors.add(key)
            if reason := too_many_errors(len(self._errors), len(self._ledger.plan.expected)):
                self._recorder.asker.throttle.halt(f"{reason} Last: {error}")


@contextmanager
def _ignoring_ctrl_c() -> Iterator[None]:
    """Ignore Ctrl-C while a run writes its files, which a break would leave in disagreement."""
    with ExitStack() as stack:
        # Only the main thread may set a handler, and only it is interrupted.
        if threading.current_thread() is threading.main_thread():
            handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
            stack.callback(signal.signal, signal.SIGINT, handler or signal.SIG_DFL)
        yield


def _baseline_of(settings: Settings, results: Results) -> Results | None:
    """What a live run is compared with: the accepted trials, and the logs that it ran too."""
    recording, manifest = Recording(settings.folder), settings.manifest
    # A horizon has no accepted outcome, so its recording is its baseline.
    has_horizons = results.horizons and recording.has_horizons()
    if not (settings.is_live and manifest and (settings.baseline or has_horizons)):
        return None
    logs = recording.read_logs() if results.searches or results.horizons else []
    recorded, _ = Run(of_recording(settings.folder)).measure([], logs)
    baseline = settings.baseline or Baseline.of(recorded.tolerance)
    return replace(
        recorded,
        arms=tuple(manifest.arms.values()),
        trials=accepted_trials(settings, baseline),
        searches=[each for each in recorded.searches if each.name in baseline.searches],
    )
