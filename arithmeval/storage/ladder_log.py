"""`horizons/*.json`: every problem that was asked to find one horizon, in order."""

from dataclasses import dataclass, field
from typing import Annotated

from pydantic import Field

from arithmeval.core.trial import TrialKey
from arithmeval.storage.log_id import LogId
from arithmeval.storage.stored import StoredProblem
from arithmeval.storage.versioned import FileKind


@dataclass(frozen=True, kw_only=True)
class LadderLog:
    arm: str
    operator: Annotated[str, Field(pattern=r"^[-+*/]$")]
    seed: int
    budget: int
    problems: Annotated[list[StoredProblem], Field(min_length=1)]
    errors: list[StoredProblem] = field(default_factory=list)
    """These spent the budget too, but have no cassette."""
    recorded_by: str = ""
    """Once it is carried into a newer baseline, the last day on which it may have been asked."""

    def suits(self, seed: int | None) -> bool:
        """A recording's own seed stands unless another is given."""
        return seed in (None, self.seed)

    @property
    def id(self) -> LogId:
        return LogId("horizon", self.operator, self.arm)

    def trial_keys(self) -> list[TrialKey]:
        return [TrialKey(self.arm, problem) for problem in self.problems]


LADDER_FILE = FileKind(
    shape=LadderLog, remedy="--arith-mode record -m horizon mends it.", rows=("problems", "errors")
)
