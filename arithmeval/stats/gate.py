"""The regression gate's verdict. It passes only when it had something to judge."""

from dataclasses import dataclass

from arithmeval.core.formatting import count, percent
from arithmeval.grading.grade import Trial
from arithmeval.stats import summary
from arithmeval.stats.comparison import Comparison

DEFAULT_ALPHA = 0.01
MAX_ERROR_SHARE = 0.02


@dataclass(frozen=True, kw_only=True)
class Verdict:
    comparison: Comparison | None
    objections: list[str]
    """Reasons not to pass, other than a drop."""
    remarks: list[str]

    @property
    def passed(self) -> bool:
        return not self.objections and not (self.comparison and self.comparison.drops)


def floor_objections(trials: list[Trial], floors: dict[str, float]) -> list[str]:
    objections = []
    for arm, floor in sorted(floors.items()):
        right, total = summary.arm_score(trials, arm)
        if not total:
            objections.append(f"The {arm} arm has a floor of {percent(floor)}, but no trial.")
        elif right / total < floor:
            objections.append(
                f"The {arm} arm scored {percent(right / total)} ({right}/{total}), "
                f"below its floor of {percent(floor)}."
            )
    return objections


def pairing_objections(comparison: Comparison) -> list[str]:
    if comparison.only_after:
        return [
            f"The baseline lacks {count(comparison.only_after, 'trial')} of this run: it was made "
            "with other problems. Ask the baseline's own, or accept a baseline for these."
        ]
    return [] if comparison.slices else ["There is nothing to compare: no trial was measured."]
