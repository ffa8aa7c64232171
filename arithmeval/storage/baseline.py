"""`baseline.json`: the accepted outcome of each trial and search, under one way of grading."""

from collections.abc import Iterable
from dataclasses import dataclass

from arithmeval.core.results import Search
from arithmeval.core.tolerance import Tolerance
from arithmeval.core.tool import Json
from arithmeval.core.trial import Measured, Trial
from arithmeval.grading.grade import GRADING
from arithmeval.storage import format1
from arithmeval.storage.versioned import FileKind


@dataclass(frozen=True, kw_only=True)
class Baseline:
    grading: int = GRADING
    tolerance: Tolerance
    trials: dict[str, Measured]
    searches: dict[str, str | None]
    """The smallest miss of each search, or None where it found none."""
    stale: tuple[str, ...] = ()
    """Entries from an earlier grading or tolerance, which could not be graded again."""

    @classmethod
    def of(
        cls, tolerance: Tolerance, trials: Iterable[Trial] = (), searches: Iterable[Search] = ()
    ) -> "Baseline":
        """An error is never an accepted outcome."""
        return cls(
            tolerance=tolerance,
            trials={str(each.key): each.outcome for each in trials if each.outcome != "error"},
            searches={each.name: each.smallest_miss for each in searches if not each.error},
        )

    def graded_as_now(self, tolerance: Tolerance) -> bool:
        return self.grading == GRADING and self.tolerance == tolerance

    def over(self, older: "Baseline | None") -> "Baseline":
        """This one, with every other entry of the older one."""
        older = older or Baseline.of(self.tolerance)
        alike = older.graded_as_now(self.tolerance)
        stale = set(older.stale if alike else [*older.trials, *older.searches])
        return Baseline(
            tolerance=self.tolerance,
            trials=dict(sorted((older.trials | self.trials).items())),
            searches=dict(sorted((older.searches | self.searches).items())),
            stale=tuple(
                sorted(stale - self.trials.keys() - self.searches.keys() | set(self.stale))
            ),
        )


def _from_format_1(content: Json) -> Json:
    tolerance = format1.tolerance(content["tolerance"])
    return content | {"grading": format1.GRADING, "tolerance": tolerance}


BASELINE_FILE = FileKind(
    shape=Baseline,
    remedy="Restore it from version control, or write it anew with --arith-accept.",
    migrations={1: _from_format_1},
)
