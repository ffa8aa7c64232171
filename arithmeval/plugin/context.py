"""What a process that runs tests needs to know of the run."""

from dataclasses import dataclass

from arithmeval.core.arm import ArmSpec
from arithmeval.core.prompting import Prompting
from arithmeval.core.scope import Scope
from arithmeval.core.trial import TrialKey
from arithmeval.run.expectations import Expectations
from arithmeval.run.run import Run
from arithmeval.storage.recording import Recording
from generators.problem import OPERATORS


@dataclass(frozen=True, kw_only=True)
class Context:
    scope: Scope
    arms: dict[str, ArmSpec]
    prompting: Prompting
    expectations: Expectations
    search_budget: int
    horizon_arms: tuple[str, ...]
    """Those of the scope, and any other in which a horizon is recorded."""

    @classmethod
    def of(cls, run: Run) -> "Context":
        settings = run.settings
        return cls(
            scope=settings.scope,
            arms=settings.arms,
            prompting=settings.prompting,
            expectations=run.expectations,
            search_budget=settings.search_budget,
            horizon_arms=(*settings.scope.arms, *_other_arms_with_horizons(run)),
        )

    def most_requests(self, key: TrialKey) -> int:
        return 1 + self.prompting.rounds_for(key.problem) * bool(self.arms[key.arm].tools)


def _other_arms_with_horizons(run: Run) -> list[str]:
    settings, ladder_path = run.settings, Recording(run.settings.folder).ladder_path
    if settings.options.arms or not settings.manifest:
        return []
    others = (arm for arm in settings.manifest.arms if arm not in settings.scope.arms)
    return [arm for arm in others if any(ladder_path(arm, each).exists() for each in OPERATORS)]
