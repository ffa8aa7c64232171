"""What a run really asked and found, and what kept it from more."""

from arithmeval.core.errors import BadInput, Stop
from arithmeval.core.results import Horizon, Search
from arithmeval.core.scope import Scope
from arithmeval.core.trial import Trial, TrialKey
from generators.problem import OPERATORS

_OPERATOR_ORDER = {operator: place for place, operator in enumerate(OPERATORS)}


class Ledger:
    def __init__(self, scope: Scope) -> None:
        self.searches: dict[str, Search] = {}
        self.horizons: dict[tuple[str, str], Horizon] = {}
        self.uncounted: dict[TrialKey, Trial] = {}
        """The trials of searches, horizons and other tests that are no part of the accuracy."""
        self.excused: set[TrialKey] = set()
        """Errors that an earlier release recorded as replies."""
        self.tests_with_errors: set[str] = set()
        self.missing_trials: set[TrialKey] = set()
        self.missing_searches: set[str] = set()
        self.missing_horizons: dict[tuple[str, str], int] = {}
        """The trials that each lacks."""
        self.tests_lacking_horizons: set[str] = set()
        self.selection_pays_for_horizons = False
        """Whether recording under the same selection would ask those horizons, and no others."""
        self.horizon_tests_left_out = 0
        """Of those that `-m` named."""
        self.unsearched_arms: list[str] = []
        self.refusals: dict[str, str] = {}
        self.stop: Stop | BadInput | None = None
        self._counted: dict[TrialKey, Trial] = {}
        self._arms = {name: place for place, name in enumerate(scope.arms)}
        self._sources = {name: place for place, name in enumerate(scope.selection.distributions)}

    def add(self, trial: Trial, *, counts: bool) -> None:
        """One conversation counts once, however many tests or workers ask for it."""
        if not counts:
            self.uncounted[trial.key] = trial
        elif (held := self._counted.setdefault(trial.key, trial)) is not trial:
            # A problem that is listed twice belongs where it is listed first.
            self._counted[trial.key] = min(held, trial, key=self._order)

    def trials(self) -> list[Trial]:
        """Those that count, in an order that does not depend on which test came first."""
        return sorted(self._counted.copy().values(), key=self._order)

    def is_in_use(self) -> bool:
        """Whether any test has tried to ask the model."""
        missing = self.missing_trials or self.missing_horizons
        return any((self._counted, self.uncounted, missing, self.refusals, self.stop))

    def measured_something(self) -> bool:
        return any(each.measured for each in (*self._counted.values(), *self.uncounted.values()))

    def sorted_horizons(self) -> list[Horizon]:
        def order(key: tuple[str, str]) -> tuple[object, ...]:
            return self._arms.get(key[0], len(self._arms)), key[0], _OPERATOR_ORDER[key[1]]

        return [self.horizons[key] for key in sorted(self.horizons, key=order)]

    def _order(self, trial: Trial) -> tuple[object, ...]:
        arm, problem, sample = trial.key
        name = problem.distribution
        source = self._sources.get(name, len(self._sources)), name
        operator = 0 if name == "custom" else _OPERATOR_ORDER.get(problem.operator or "", 0)
        return (
            self._arms.get(arm, len(self._arms)),
            arm,
            source,
            operator,
            problem.index,
            str(problem),
            sample,
        )
