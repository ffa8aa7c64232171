"""What a recording has that the live run which replaces it has not: carried over, or lost."""

import shutil
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from arithmeval.config.settings import Settings
from arithmeval.core.formatting import count
from arithmeval.run.acceptance import accepted_keys
from arithmeval.storage.baseline import Baseline
from arithmeval.storage.ladder_log import LadderLog
from arithmeval.storage.manifest import Manifest
from arithmeval.storage.recording import Recording
from arithmeval.storage.search_log import SearchLog
from arithmeval.storage.versioned import DamagedFile


class Leftovers:
    """Searches, horizons and other tests' cassettes are carried over, if they were asked as the
    run asks. Trials of the old scope never are, since a score would then mix two nights.
    """

    def __init__(self, old: Recording, held: Manifest, new: Recording, run: Settings) -> None:
        self._old, self._held, self._new, self._run = old, held, new, run
        self._alike = {
            name
            for name, arm in held.arms.items()
            if held.prompting == run.prompting and run.arms.get(name, arm) == arm
        }
        self._old_logs: list[SearchLog | LadderLog] = [*old.read_searches(), *old.read_ladders()]
        self._logs = [log for log in self._old_logs if not new.log_path(log).exists()]

    def losses(self) -> list[str]:
        asked = set(self._run.scope.trial_keys())
        scope = (key for key in self._held.scope.trial_keys() if key not in asked)
        trials = sum(self._old.holds(key) and not self._new.holds(key) for key in scope)
        trials += sum(arm not in self._alike for arm, _ in self._other_cassettes())
        logs = [log for log in self._logs if not self._can_carry(log)]
        searches = sum(isinstance(log, SearchLog) for log in logs)
        budgets = {(log.arm, log.operator): log.budget for log in self._new.read_ladders()}
        shortened = sum(
            budgets.get((log.arm, log.operator), log.budget) < log.budget
            for log in self._old.read_ladders()
        )
        counts = (
            (trials, "trial", "trials"),
            (searches, "search", "searches"),
            (len(logs) - searches + shortened, "horizon", "horizons"),
        )
        return [count(*each) for each in counts if each[0]]

    def carry(self) -> Baseline | None:
        """Copy what can be kept into the new recording, and return its accepted outcomes."""
        logs = list(filter(self._can_carry, self._logs))
        cassettes = [each for each in self._other_cassettes() if each[0] in self._alike]
        for log in logs:
            self._new.write_log(self._dated(log))
            cassettes += [(key.arm, self._old.cassette_path(key)) for key in log.trial_keys()]
        for _, source in cassettes:
            if source.exists() and not (copy := self._twin(source)).exists():
                copy.parent.mkdir(exist_ok=True)
                shutil.copyfile(source, copy)
        arms = {arm: self._held.arms[arm] for arm, _ in cassettes}
        if ours := self._new.read_manifest():
            self._new.update_manifest(lambda _: replace(ours, arms=arms | ours.arms))
        return self._outcomes_of({log.name for log in logs if isinstance(log, SearchLog)})

    def _dated(self, log: SearchLog | LadderLog) -> SearchLog | LadderLog:
        """A horizon is a figure, which must not pass for one of the new baseline's."""
        if isinstance(log, SearchLog):
            return log
        return replace(log, recorded_by=log.recorded_by or self._held.last_recorded)

    def _outcomes_of(self, searches: set[str]) -> Baseline | None:
        with suppress(DamagedFile):
            if accepted := self._old.read_baseline():
                keys = accepted_keys(accepted, self._held.scope.problems)
                kept = (str(key) for key in keys if self._new.holds(key))
                return replace(
                    accepted,
                    trials={entry: accepted.trials[entry] for entry in kept},
                    searches={
                        name: miss for name, miss in accepted.searches.items() if name in searches
                    },
                )
        return None

    def _other_cassettes(self) -> list[tuple[str, Path]]:
        """Each with its arm: those of no scope and no log, which the run has not asked again."""
        keys = [*self._held.scope.trial_keys(), *self._run.scope.trial_keys()]
        keys += (key for log in self._old_logs for key in log.trial_keys())
        known = set(map(self._old.cassette_path, keys))
        return [
            (arm, path)
            for arm in self._held.arms
            for path in self._old.cassettes_of(arm)
            if path not in known and not self._twin(path).exists()
        ]

    def _can_carry(self, log: SearchLog | LadderLog) -> bool:
        return {key.arm for key in log.trial_keys()} <= self._alike

    def _twin(self, path: Path) -> Path:
        return self._new.folder / path.relative_to(self._old.folder)
