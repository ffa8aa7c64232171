"""The trials and searches of a run so far, and the results that they add up to."""

from collections.abc import Iterable

from arithmeval.config.settings import Settings
from arithmeval.core.results import About, Results, Search
from arithmeval.core.tolerance import Tolerance
from arithmeval.core.trial import Trial
from arithmeval.storage.baseline import Baseline, trial_key
from arithmeval.storage.manifest import Manifest
from generators.problem import OPERATORS, Problem

_OPERATOR_ORDER = {operator: place for place, operator in enumerate(OPERATORS)}


def outcomes(tolerance: Tolerance, trials: list[Trial], searches: Iterable[Search]) -> Baseline:
    """An error is never an accepted outcome."""
    return Baseline(
        tolerance=tolerance,
        trials={trial_key(t.problem, t.arm): t.outcome for t in trials if t.measured},
        searches={search.name: search.smallest_miss for search in searches if not search.error},
    )


class Ledger:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._trials: dict[tuple[str, int, Problem, str], Trial] = {}
        self.searches: dict[str, Search] = {}

    def add(self, trial: Trial) -> None:
        """A trial counts once, however many tests or workers ask for it."""
        problem = trial.problem
        self._trials[problem.distribution, problem.index, problem, trial.arm] = trial

    def __len__(self) -> int:
        return len(self._trials)

    def trials(self) -> list[Trial]:
        """In an order that does not depend on which test or worker came first."""
        sources = {name: place for place, name in enumerate(self._settings.selection.distributions)}

        def order(trial: Trial) -> tuple[object, ...]:
            problem = trial.problem
            source = sources.get(problem.distribution, len(sources)), problem.distribution
            operator = 0 if problem.distribution == "custom" else _OPERATOR_ORDER[problem.operator]
            return trial.arm, source, operator, problem.index, str(problem)

        return sorted(self._trials.copy().values(), key=order)

    def outcomes(self) -> Baseline:
        return outcomes(self._settings.tolerance, self.trials(), self.searches.values())

    def results(
        self, manifest: Manifest | None, *, replay_command: str, unsupported: str, incomplete: str
    ) -> Results:
        settings, prompting = self._settings, self._settings.prompting
        about = About(
            model=prompting.model,
            name=settings.folder.name,
            mode=settings.mode,
            recorded=manifest.recorded if manifest else "",
            last_recorded=manifest.last_recorded if manifest else "",
            api=prompting.api,
            params=prompting.params,
            question=prompting.question,
            instruction=prompting.instruction,
            problems=settings.selection.describe(),
            sigma=settings.selection.sigma,
            notes=manifest.notes if manifest else {},
            price=list(settings.price or ()),
            replay_command=replay_command,
            tools_unsupported=unsupported,
            incomplete=incomplete,
        )
        searches = [search for _, search in sorted(self.searches.items())]
        return Results(
            about=about, tolerance=settings.tolerance, trials=self.trials(), searches=searches
        )
