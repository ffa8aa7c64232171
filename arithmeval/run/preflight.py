"""Before the first request: which tests are wanted, and what they will cost."""

from collections.abc import Callable

from arithmeval.core.errors import Stop
from arithmeval.core.formatting import count
from arithmeval.core.trial import TrialKey
from arithmeval.run.cost import describe_cost, describe_missing
from arithmeval.run.ledger import Ledger
from arithmeval.run.logs import horizon_budget, requests_to_record, require_own_seed
from arithmeval.run.plan import PlannedTest
from arithmeval.run.source import Source
from arithmeval.storage.ladder_log import LadderLog
from arithmeval.storage.log_id import LogId
from generators.problem import OPERATORS


class Preflight:
    """No request is sent before the user has been told that some will be."""

    def __init__(self, source: Source, ledger: Ledger, announce: Callable[[str], None]) -> None:
        self.notes: dict[str, str] = {}
        """For the end of the run: a sentence on each kind of test that was left out."""
        self._source = source
        self._ledger = ledger
        self._settings = source.settings
        self._announce = announce
        self._has_announced = False

    def unwanted(self, tests: list[PlannedTest], markers: frozenset[str]) -> set[str]:
        """The searches and horizons to deselect, given the markers that `-m` names."""
        searches = [test for test in tests if test.kind == "search" and "search" not in markers]
        horizons = [test for test in tests if test.kind == "horizon"]
        left_out = self._unwanted_searches(searches) + self._unwanted_horizons(horizons, markers)
        return {test.nodeid for test in left_out}

    def check(self) -> None:
        """Announce the cost, or stop a replay that has no recording at all."""
        source, ledger, plan = self._source, self._ledger, self._ledger.plan
        warnings = [*self._settings.warnings, *map(self._check_recorded_horizon, plan.logs)]
        for warning in filter(None, warnings):
            self._announce(f"Warning: {warning}")
        if source.recorder:
            logs = {log: requests_to_record(source, log) for log in plan.logs}
            costs = [describe_cost(self._settings, source.unrecorded(plan.known), logs)]
            if again := describe_cost(self._settings, list(filter(source.reruns, plan.known))):
                costs.append(f"up to {again.removeprefix('about ')} where your code has changed")
            if any(costs):
                self._announce_cost(", and ".join(filter(None, costs)))
        elif not source.recording.folder.exists():
            ledger.missing_trials.update(plan.known)
            ledger.missing_logs.update(plan.logs)
            if missing := describe_missing(source, ledger):
                raise Stop(missing)

    def before_asking(self, key: TrialKey, test: str) -> None:
        """Announce the cost of tests whose trials were not known in advance."""
        plan = self._ledger.plan
        if unrecorded := self._source.unrecorded(plan.guess_from(key, test)):
            self._announce_cost(f"{describe_cost(self._settings, unrecorded)} in the {key.arm} arm")
        elif not self._has_announced and self._source.unrecorded([key]):
            tests = count(len(plan.unfinished), "test")
            self._announce_cost(f"as many requests as {tests} call for")

    def _announce_cost(self, cost: str) -> None:
        self._announce(f"Asking {self._settings.prompting.model}: {cost}.")
        if self._settings.is_live and not self._has_announced:
            command = self._settings.commands.resume(self._source.recording.folder)
            self._announce(f"If it is stopped, to finish this run: {command}")
        self._has_announced = True

    def _check_recorded_horizon(self, log_id: LogId) -> str:
        """Warn of options that differ from the recorded ones. Recording refuses another seed."""
        options = self._settings.options
        if log_id.kind != "horizon" or (options.seed is None and not options.horizon_budget):
            return ""
        if not isinstance(log := self._source.readable_log(log_id), LadderLog):
            return ""
        name = f"the horizon of {log.arm} {OPERATORS[log.operator]}"
        require_own_seed(self._source, log)
        fits = log.suits(options.seed) and horizon_budget(self._settings, log) <= log.budget
        if fits or self._source.recorder:
            return ""
        return f"{name} replays as recorded, with seed {log.seed} and {count(log.budget, 'trial')}."

    def _unwanted_searches(self, searches: list[PlannedTest]) -> list[PlannedTest]:
        settings, baseline = self._settings, self._settings.baseline
        if not settings.scope.selection.drawn:
            # Searches draw problems of their own, which a user who brought a file did not ask for.
            return searches
        if self._source.recorder or settings.manifest is None:
            return []
        # An arm that was accepted, or added, without its searches does not fail the replay.
        accepted = baseline.searches if baseline else {}
        searched = {
            test.arm for test in searches if test.name in accepted or self._is_recorded(test)
        }
        left_out = [test for test in searches if test.arm not in (None, *searched)]
        if not (left_out and (baseline or searched)):
            return []
        arms = ", ".join(sorted({str(test.arm) for test in left_out}))
        self.notes["search"] = f"No search is recorded in {arms}, so those were left out."
        settings.commands = settings.commands.without_searches(
            [test.nodeid for test in left_out], every_one=left_out == searches
        )
        return left_out

    def _unwanted_horizons(
        self, horizons: list[PlannedTest], markers: frozenset[str]
    ) -> list[PlannedTest]:
        """Nobody pays for a horizon without naming it, and replay runs those that are recorded."""
        if self._source.recorder:
            return [] if "horizon" in markers else horizons
        unrecorded = [test for test in horizons if not self._is_recorded(test)]
        if "horizon" in markers and unrecorded == horizons:
            # The run then says how to record them.
            return []
        if "horizon" in markers and unrecorded:
            tests = count(len(unrecorded), "test was", "tests were")
            self.notes["horizon"] = f"{tests} left out, since no horizon is recorded for them."
        return unrecorded

    def _is_recorded(self, test: PlannedTest) -> bool:
        recording = self._source.recording
        return recording.log_path(test.log).exists() if test.log else recording.has_horizons()
