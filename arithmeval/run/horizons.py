"""A run's horizons. Their ladders climb at the same time, and share the run's threads."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from arithmeval.core.formatting import count
from arithmeval.core.results import Horizon
from arithmeval.core.tolerance import Tolerance
from arithmeval.core.trial import Trial, TrialKey
from arithmeval.grading.grade import grade
from arithmeval.run.scheduler import Scheduler
from arithmeval.run.sources import Source
from arithmeval.storage.ladder_log import LADDER_FILE, LadderLog
from arithmeval.storage.versioned import DamagedFile
from generators.problem import OPERATORS

Ladder = tuple[str, str]
"""An arm and an operator."""
_RECORDED_ERROR = "it failed when it was recorded. --arith-mode record -m horizon asks again."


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

    def lacking(self, ladder: Ladder) -> int:
        """The trials that recording would ask, for a ladder that replay could not finish."""
        log = self._recorded(ladder)
        if log is None or not log.suits(self._source.settings.options.seed):
            return self._budget(None)
        budget = self._budget(log)
        return budget - sum(map(self._source.recording.holds, log.trial_keys()[:budget]))

    def mismatch(self, ladder: Ladder) -> str:
        """What comes of options that the recorded ladder was not made with."""
        options = self._source.settings.options
        given = options.seed is not None or options.horizon_budget
        if not given or (log := self._recorded(ladder)) is None:
            return ""
        name = f"the horizon of {log.arm} {OPERATORS[log.operator]}"
        suits = log.suits(options.seed)
        if self._source.asks:
            return "" if suits else f"{name} replaces its recording of seed {log.seed}."
        if suits and self._budget(log) <= log.budget:
            return ""
        return f"{name} replays as recorded, with seed {log.seed} and {count(log.budget, 'trial')}."

    def _recorded(self, ladder: Ladder) -> LadderLog | None:
        with suppress(DamagedFile):
            return LADDER_FILE.read_if_present(self._source.recording.ladder_path(*ladder))
        return None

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
        budget, seed = self._budget(log), log.seed if log else source.settings.scope.selection.seed
        recorded_by = log.recorded_by if log else ""
        trials = self._ask_exactly(log.trial_keys()[:budget]) if log else []
        if source.asks and len(trials) < budget:
            trials = climb(arm, operator, trials, self._ask_exactly, budget=budget, seed=seed)
            # An error has no cassette. Recording again asks others in its place.
            if problems := [trial.problem for trial in trials if trial.measured]:
                climbed = LadderLog(
                    arm=arm,
                    operator=operator,
                    seed=seed,
                    budget=budget,
                    problems=problems,
                    errors=[trial.problem for trial in trials if not trial.measured],
                    recorded_by=recorded_by,
                )
                source.save_log(climbed)
        elif log:
            errors = log.errors[: budget - len(trials)]
            trials += (Trial.errored(TrialKey(arm, each), _RECORDED_ERROR) for each in errors)
        return replace(horizon_of(arm, operator, trials), recorded_by=recorded_by)

    def _ask_exactly(self, keys: list[TrialKey]) -> list[Trial]:
        """Graded to the last digit, since any other tolerance passes the misses at large sizes."""
        arms = self._source.settings.arms
        return [
            grade(each.key, arms[each.arm], each.conversation, Tolerance())
            if each.measured
            else each
            for each in self._ask(keys)
        ]
