"""What a process that runs tests needs to know of the run."""

from dataclasses import dataclass

from arithmeval.core.arm import ArmSpec
from arithmeval.core.prompting import Prompting
from arithmeval.core.scope import Scope
from arithmeval.core.trial import TrialKey
from arithmeval.run.expectations import Expectations
from arithmeval.run.run import Run


@dataclass(frozen=True, kw_only=True)
class Context:
    scope: Scope
    arms: dict[str, ArmSpec]
    prompting: Prompting
    expectations: Expectations
    search_budget: int

    @classmethod
    def of(cls, run: Run) -> "Context":
        settings = run.settings
        return cls(
            scope=settings.scope,
            arms=settings.arms,
            prompting=settings.prompting,
            expectations=run.expectations,
            search_budget=settings.search_budget,
        )

    def most_requests(self, key: TrialKey) -> int:
        return 1 + self.prompting.rounds_for(key.problem) * bool(self.arms[key.arm].tools)
