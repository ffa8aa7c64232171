"""`baseline.json`: the accepted outcome of each trial and search, under one tolerance."""

from dataclasses import dataclass
from typing import Any

from arithmeval.core.tolerance import Tolerance
from arithmeval.grading.grade import MEASURED_OUTCOMES
from arithmeval.storage.atomic import typed
from generators import Problem


def trial_key(problem: Problem, arm: str) -> str:
    return f"{arm}: {problem}"


@dataclass(frozen=True, kw_only=True)
class Baseline:
    tolerance: Tolerance
    trials: dict[str, str]
    searches: dict[str, str | None]
    """The smallest miss of each search, or None where it found none."""

    def outcome(self, problem: Problem, arm: str) -> str | None:
        return self.trials.get(trial_key(problem, arm))

    def over(self, older: "Baseline | None") -> "Baseline":
        """This one, with the older one's other entries if their tolerance is the same."""
        if older is None or older.tolerance != self.tolerance:
            return self
        return Baseline(
            tolerance=self.tolerance,
            trials=older.trials | self.trials,
            searches=older.searches | self.searches,
        )

    def to_json(self) -> dict[str, Any]:
        return {
            "tolerance": self.tolerance.to_json(),
            "trials": dict(sorted(self.trials.items())),
            "searches": dict(sorted(self.searches.items())),
        }

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> "Baseline":
        trials = typed(fields["trials"], dict)
        if unknown := set(trials.values()) - set(MEASURED_OUTCOMES):
            raise ValueError(f"{unknown.pop()!r} is not an outcome")
        return cls(
            tolerance=Tolerance.from_json(fields["tolerance"]),
            trials=trials,
            searches=typed(fields["searches"], dict),
        )
