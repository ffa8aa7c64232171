"""A run's horizons. Their ladders climb at the same time, and share the run's threads."""

from collections.abc import Callable
from dataclasses import replace

from arithmeval.core.results import Horizon
from arithmeval.core.trial import Trial, TrialKey
from arithmeval.grading.grade import grade
from arithmeval.run.scheduler import Scheduler
from arithmeval.run.sources import Source
from arithmeval.storage.ladder_log import LadderLog

Ladder = tuple[str, str]
"""An arm and an operator."""


class Horizons:
    def __init__(self, source: Source, ask: Callable[[list[TrialKey]], list[Trial]]) -> None:
        self._source = source
        self._ask = ask
        self._scheduler = Scheduler(self._find, threads=source.threads)

    def find(self, ladder: Ladder, ahead: list[Ladder]) -> Horizon:
        self._scheduler.run_ahead(ahead)
        return self._scheduler.result(ladder)

    def trials_to_pay_for(self, ladder: Ladder) -> int:
        log = self._source.ladder_log(*ladder) if self._source.asks else None
        return max(0, self._budget(log) - len(log.problems if log else ()))

    def _budget(self, log: LadderLog | None) -> int:
        """A recording's own budget beats the default."""
        settings = self._source.settings
        return (
            log.budget if log and not settings.options.horizon_budget else settings.horizon_budget
        )

    def _find(self, ladder: Ladder) -> Horizon:
        from arithmeval.run.ladder import climb
        from arithmeval.stats.horizon import horizon_of

        source, (arm, operator) = self._source, ladder
        log = source.ladder_log(arm, operator)
        budget, seed = self._budget(log), source.settings.scope.selection.seed
        trials = self._ask_exactly(log.trial_keys()[:budget]) if log else []
        if source.asks and len(trials) < budget:
            trials = climb(arm, operator, trials, self._ask_exactly, budget=budget, seed=seed)
            # An error has no cassette. Recording again asks others in its place.
            if problems := [trial.problem for trial in trials if trial.measured]:
                source.save_log(
                    LadderLog(
                        arm=arm, operator=operator, seed=seed, budget=budget, problems=problems
                    )
                )
        return horizon_of(arm, operator, trials)

    def _ask_exactly(self, keys: list[TrialKey]) -> list[Trial]:
        """Graded to the last digit, even in a recording whose own default checks only nine."""
        settings = self._source.settings
        tolerance = replace(settings.tolerance, every_digit=True)
        return [
            grade(each.key, settings.arms[each.arm], each.conversation, tolerance)
            if each.measured
            else each
            for each in self._ask(keys)
        ]
