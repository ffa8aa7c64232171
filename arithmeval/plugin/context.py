"""What a process that runs tests needs to know of the run."""

from dataclasses import dataclass

from arithmeval.config.settings import Settings
from arithmeval.core.selection import Selection
from arithmeval.run.expectations import Expectations
from generators import Problem


@dataclass(frozen=True, kw_only=True)
class Context:
    problems: list[Problem]
    selection: Selection
    expectations: Expectations
    search_budget: int
    most_requests_for_a_trial: int

    @classmethod
    def of(cls, settings: Settings) -> "Context":
        return cls(
            problems=settings.problems,
            selection=settings.selection,
            expectations=Expectations.of(settings),
            search_budget=settings.budget,
            most_requests_for_a_trial=settings.prompting.max_rounds + 1,
        )
