"""What a process that runs tests needs to know of the run."""

from dataclasses import dataclass

from arithmeval.config.settings import Settings
from arithmeval.core.arm import ArmSpec
from arithmeval.core.prompting import Prompting
from arithmeval.core.scope import Scope
from arithmeval.core.trial import TrialKey
from arithmeval.run.asker import usual_requests
from arithmeval.run.expectations import Expectations
from arithmeval.storage.log_id import LogId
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
    def of(cls, settings: Settings) -> "Context":
        return cls(
            scope=settings.scope,
            arms=settings.arms,
            prompting=settings.prompting,
            expectations=Expectations.of(settings),
            search_budget=settings.search_budget,
            horizon_arms=(*settings.scope.arms, *_other_arms_with_horizons(settings)),
        )

    def most_requests(self, key: TrialKey) -> int:
        """What a search sets aside for a trial. An agent is taken to ask as a tool loop does."""
        calls_tools = usual_requests(self.arms[key.arm]) > 1
        return 1 + self.prompting.rounds_for(key.problem) if calls_tools else 1


def _other_arms_with_horizons(settings: Settings) -> list[str]:
    if settings.options.arms or not settings.manifest:
        return []
    path = Recording(settings.folder).log_path
    return [
        arm
        for arm in settings.manifest.arms
        if arm not in settings.scope.arms
        and any(path(LogId("horizon", operator, arm)).exists() for operator in OPERATORS)
    ]
