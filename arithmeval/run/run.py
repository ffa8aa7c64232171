"""A run: every request, cassette and result passes through this one object.

Under xdist it lives in the controller and the workers call it there. That is why limits hold
for the whole run, no request is paid twice, and workers need neither a key nor a shared disk.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from arithmeval.config.settings import Settings
from arithmeval.conversation.types import USUAL_REQUESTS
from arithmeval.core.errors import BadInput, NotRecorded, Stop, ToolsUnsupported, TrialError
from arithmeval.core.formatting import count, shown
from arithmeval.core.results import Results, Search
from arithmeval.core.trial import Trial
from arithmeval.grading.grade import errored, grade
from arithmeval.run import regression
from arithmeval.run.ledger import Ledger
from arithmeval.run.scheduler import Scheduler
from arithmeval.run.search_result import summarise
from arithmeval.run.source import Source
from arithmeval.stats.gate import MAX_ERROR_SHARE, Verdict
from arithmeval.storage.search_log import SearchLog
from arithmeval.storage.versioned import DamagedFile
from generators import Problem

Key = tuple[Problem, str]


class Run:
    def __init__(self, settings: Settings, announce: Callable[[str], None]) -> None:
        self.settings = settings
        self.source = Source(settings)
        self.ledger = Ledger(settings)
        self.planned: list[Key] = []
        self.stopped: Stop | BadInput | None = None
        self.verdict: Verdict | None = None
        self._announce = announce
        self._has_plan = False
        self._places: dict[Key, int] = {}
        self._window = 0
        self._failed: set[Key] = set()
        self._missing: set[Key] = set()
        self._missing_searches: set[str] = set()
        self._threads = 0 if settings.mode == "replay" else settings.concurrency
        self._scheduler = Scheduler(self._work, threads=self._threads)

    def plan(self, trials: list[Key], searches: list[str], *, may_stop_early: bool) -> None:
        """Take note of the selected tests. Every xdist worker sends the same plan."""
        if self._has_plan:
            return
        self._has_plan = True
        self.planned = trials
        self._places = {key: place for place, key in enumerate(trials)}
        # Under -x, little is paid for that the first failure would leave unused.
        self._window = self._threads if may_stop_early else len(trials)
        recording = self.source.recording
        if self.settings.mode == "replay" and recording.folder.exists():
            return
        lacking = [
            key
            for key in self._places
            if not (key[1] == "tool" and self.source.tools_unsupported)
            and not recording.cassette_path(*key).exists()
        ]
        unsearched = [name for name in searches if not recording.search_path(name).exists()]
        if self.settings.mode != "replay":
            if lacking or unsearched:
                model = self.settings.prompting.model
                self._announce(f"Asking {model}: {self._cost(lacking, len(unsearched))}.")
        elif lacking or unsearched:
            self._missing, self._missing_searches = set(lacking), set(unsearched)
            self.stopped = Stop(self.missing_message())

    def ask(self, problem: Problem, arm: str, *, counts: bool) -> Trial:
        """The trial, which may be an error. Only one that `counts` is part of the accuracy."""
        if self.stopped and not self.source.throttle.sent:
            raise self.stopped.with_traceback(None)
        key = problem, arm
        if self._window and (place := self._places.get(key)) is not None:
            whole_plan = self._window == len(self.planned)
            start = 0 if whole_plan else place
            self._scheduler.run_ahead(self.planned[start : start + self._window])
            self._window = 0 if whole_plan else self._window
        try:
            trial = self._scheduler.result(key)
        except (Stop, BadInput) as stop:
            self.stopped = self.stopped or stop
            raise
        except NotRecorded:
            self._missing.add(key)
            if counts:
                self.ledger.add(errored(*key, "not recorded"))
            raise NotRecorded from None
        # Equal problems share one conversation, but each keeps its own place in the results.
        trial = trial if trial.problem is problem else replace(trial, problem=problem)
        if counts:
            self.ledger.add(trial)
        return trial

    def _work(self, key: Key) -> Trial:
        try:
            return grade(*key, self.source.conversation(*key), self.settings.tolerance)
        except NotRecorded:
            raise
        except TrialError as error:
            if key in self._places:
                self._failed.add(key)
                if self.settings.mode == "live" and self._too_many_errors():
                    self.source.throttle.halt(f"{self._errors_message()} Last: {error}")
            return errored(*key, str(error))

    def recorded_search(self, name: str, drawn_with: dict[str, Any]) -> SearchLog | None:
        """The examples to run again, or None if Hypothesis is to draw new ones."""
        if self.stopped:
            raise self.stopped.with_traceback(None)
        replaying = self.settings.mode == "replay"
        try:
            log = self.source.recording.read_search(name)
        except DamagedFile as damage:
            if replaying:
                raise TrialError(str(damage)) from None
            return None
        except BadInput as refusal:
            self.stopped = refusal
            raise
        if not replaying:
            if log and self.settings.search_budget is None:
                # A recording's own budget beats the default.
                drawn_with = drawn_with | {"budget": log.drawn_with.get("budget")}
            return log if log and log.drawn_with == drawn_with else None
        if log is None:
            if self.source.tools_unsupported and "tool" in name.rpartition("[")[2]:
                raise ToolsUnsupported(self.source.tools_unsupported)
            self._missing_searches.add(name)
            raise NotRecorded
        return log

    def finish_search(self, log: SearchLog, *, keep: bool, error: str | None) -> Search:
        search = summarise(log, lambda problem, arm: self.ask(problem, arm, counts=False), error)
        self.ledger.searches[log.name] = search
        if keep and self.settings.mode != "replay":
            try:
                self.source.keep_search(log)
            except Stop as stop:
                self.stopped = self.stopped or stop
                raise
        return search

    def gate(self) -> Verdict | None:
        """Judge the run. Under xdist other workers may not be done, so wait for their trials."""
        for problem, arm in self.planned:
            with suppress(NotRecorded, ToolsUnsupported):
                self.ask(problem, arm, counts=True)
        if self._too_many_errors():
            self.stopped = self.stopped or Stop(self._errors_message())
            raise self.stopped
        unsupported = self.source.tools_unsupported is not None
        self.verdict = regression.judge(
            self.settings, self.ledger.trials(), tools_unsupported=unsupported
        )
        return self.verdict

    def close(self, *, promptly: bool) -> None:
        """Trials in flight are paid for, so they finish unless the user cannot wait."""
        try:
            if not promptly:
                self._scheduler.finish_what_is_running()
            self.source.close()
            outcomes = self.ledger.outcomes()
            # A live run is a whole recording, and its baseline is its own outcomes.
            writes = self.settings.accept or self.settings.mode == "live"
            if writes and (outcomes.trials or outcomes.searches):
                self.source.recording.accept(outcomes)
        except (Stop, BadInput) as stop:
            self.stopped = self.stopped or stop
        self.stopped = self.stopped or self._shortfall()

    def _shortfall(self) -> Stop | None:
        if self._missing or self._missing_searches:
            return Stop(self.missing_message())
        if self._too_many_errors():
            return Stop(self._errors_message())
        if self.source.tools_unsupported and self.planned and not self.ledger.outcomes().trials:
            return Stop("Nothing was measured: only the tool arm was selected.")
        return None

    def results(self) -> Results:
        settings, recording = self.settings, self.source.recording
        command = settings.command(leaving_out=("base_url", "concurrency", "timeout", "note"))
        if settings.mode == "live":
            command = settings.command(
                f"--arith-cassettes={shown(recording.folder.parent)}",
                name=recording.folder.name,
                leaving_out=tuple(settings.flags),
            )
        cut_short = len(self.ledger) < len(self._places) and not self.source.tools_unsupported
        manifest = settings.manifest
        if settings.mode != "replay":
            with suppress(BadInput):
                manifest = recording.read_manifest()
        return self.ledger.results(
            manifest,
            replay_command=command,
            unsupported=self.source.tools_unsupported or "",
            incomplete=str(self.stopped or "It was stopped early.")
            if cut_short or self.stopped
            else "",
        )

    def _too_many_errors(self) -> bool:
        return len(self._failed) > MAX_ERROR_SHARE * len(self._places)

    def _errors_message(self) -> str:
        return (
            f"More than {MAX_ERROR_SHARE:.0%} of the {count(len(self._places), 'trial')} ended in "
            "errors, so this run says nothing reliable about the model."
        )

    def _cost(self, trials: list[Key], searches: int) -> str:
        parts = []
        if trials:
            parts.append(f"about {count(sum(USUAL_REQUESTS[arm] for _, arm in trials), 'request')}")
        if searches:
            most = count(searches * self.settings.budget, "request")
            parts.append(f"at most {most} for {count(searches, 'search', 'searches')}")
        return ", and ".join(parts)

    def missing_message(self) -> str:
        trials, searches = list(self._missing), len(self._missing_searches)
        what = count(len(trials), "trial") if trials else count(searches, "search", "searches")
        return (
            f"No recording of {self.settings.prompting.model} for {what}. "
            f"To make one ({self._cost(trials, searches)}):\n"
            f"  {self.settings.command('--arith-mode', 'record')}"
        )
