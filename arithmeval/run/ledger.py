"""What a run planned, asked and found, and what kept it from more."""

from collections.abc import Iterable

from arithmeval.core.errors import BadInput, Stop
from arithmeval.core.formatting import count
from arithmeval.core.results import Horizon, Search
from arithmeval.core.scope import Scope
from arithmeval.core.trial import Trial, TrialKey
from arithmeval.run.plan import Plan
from arithmeval.stats import summary
from arithmeval.storage.log_id import LogId
from generators.problem import OPERATORS

MAX_ERROR_SHARE = 0.02
_OPERATOR_ORDER = {operator: place for place, operator in enumerate(OPERATORS)}


class Ledger:
    def __init__(self, scope: Scope) -> None:
        self.plan = Plan([])
        self.searches: dict[str, Search] = {}
        self.horizons: dict[LogId, Horizon] = {}
        self.uncounted: dict[TrialKey, Trial] = {}
        """The trials of searches, horizons and other tests that are no part of the accuracy."""
        self.recorded_errors: set[TrialKey] = set()
        """Errors that an earlier release recorded as replies."""
        self.tests_with_errors: set[str] = set()
        self.missing_trials: set[TrialKey] = set()
        self.missing_logs: dict[LogId, str] = {}
        """Each search and horizon that replay lacks, with a test that asked for it."""
        self.changed_requests: dict[TrialKey, str] = {}
        """What `--arith-rerun` found to differ from the recording."""
        self.refusals: set[str] = set()
        self.stop: Stop | BadInput | None = None
        self._counted: dict[TrialKey, Trial] = {}
        self._arms = {name: place for place, name in enumerate(scope.arms)}
        self._sources = {name: place for place, name in enumerate(scope.selection.distributions)}

    def add(self, trial: Trial, *, counts: bool) -> None:
        """Enter a trial. One conversation counts once, however many tests ask for it."""
        if not counts:
            self.uncounted[trial.key] = trial
        elif (earlier := self._counted.setdefault(trial.key, trial)) is not trial:
            # A problem that is listed twice belongs where it is listed first.
            self._counted[trial.key] = min(earlier, trial, key=self._order)

    def mark_as_error(self, key: TrialKey, error: str) -> None:
        """Make an error of a trial that was entered as measured."""
        for trials in self._counted, self.uncounted:
            if key in trials:
                trials[key] = Trial.errored(trials[key].key, error)

    def trials(self, pending: Iterable[Trial] = ()) -> list[Trial]:
        """Those that count, in an order that does not depend on which test came first."""
        trials = {trial.key: trial for trial in pending} | self._counted.copy()
        return sorted(trials.values(), key=self._order)

    def sorted_horizons(self) -> list[Horizon]:
        horizons = self.horizons.copy().values()
        return sorted(horizons, key=lambda h: (self._arm_order(h.arm), _OPERATOR_ORDER[h.operator]))

    def is_in_use(self) -> bool:
        """Whether any test was to ask the model, or has tried to."""
        missing = self.missing_trials or self.missing_logs or self.changed_requests
        asked = self._counted or self.uncounted
        return any((self.plan.tests, asked, missing, self.refusals, self.stop))

    def measured_something(self) -> bool:
        return any(each.measured for each in (*self._counted.values(), *self.uncounted.values()))

    def last_error(self) -> str:
        trials = *self.trials(), *self.uncounted.copy().values()
        return next((str(each.error) for each in reversed(trials) if not each.measured), "")

    def excess_errors(self, counted: list[Trial]) -> str:
        """Why the errors spoil the run, or "" if they do not."""
        every_trial = list(({each.key: each for each in counted} | self.uncounted).values())
        # The counted trials have the limit to themselves too, so that no search can dilute it.
        for trials in counted, every_trial:
            errors = list(filter(self._is_new_error, trials))
            if reason := too_many_errors(len(errors), len(trials)):
                return f"{reason} Last: {errors[-1].error}"
        if reason := self._unmeasured_slice(counted):
            return reason
        searches = list(self.searches.values())
        if searches and not counted and all(each.error for each in searches):
            return f"Every search ended in an error. Last: {searches[-1].error}"
        return ""

    def _is_new_error(self, trial: Trial) -> bool:
        return not trial.measured and trial.key not in self.recorded_errors

    def _unmeasured_slice(self, counted: list[Trial]) -> str:
        """Describe a slice whose trials are all errors, which would pass every other check."""
        errors = {each.key: each.error for each in counted if self._is_new_error(each)}
        for arm in dict.fromkeys(key.arm for key in errors):
            trials = [each for each in counted if each.arm == arm]
            for label, members in summary.slices(trials):
                if all(each.key in errors for each in members):
                    where = "" if label == summary.WHOLE else f"{label!r} in "
                    return (
                        f"Every trial of {where}the {arm} arm ended in an error, so this run says "
                        f"nothing of it. Last: {errors[members[-1].key]}"
                    )
        return ""

    def _arm_order(self, arm: str) -> tuple[int, str]:
        return self._arms.get(arm, len(self._arms)), arm

    def _order(self, trial: Trial) -> tuple[object, ...]:
        arm, problem, sample = trial.key
        name = problem.distribution
        source = self._sources.get(name, len(self._sources)), name
        operator = 0 if name == "custom" else _OPERATOR_ORDER.get(problem.operator or "", 0)
        return self._arm_order(arm), source, operator, problem.index, str(problem), sample


def too_many_errors(errors: int, trials: int) -> str:
    if errors <= MAX_ERROR_SHARE * trials:
        return ""
    return (
        f"More than {MAX_ERROR_SHARE:.0%} of the {count(trials, 'trial')} ended in errors, "
        "so this run says nothing reliable about the model."
    )
