"""Exact tests on paired outcomes."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import exp, lgamma, log, sqrt
from statistics import NormalDist

from arithmeval.stats.intervals import Estimate, paired_difference

POWER = 0.8
SIGNIFICANT = 0.05


@dataclass(frozen=True, kw_only=True)
class Table:
    """How many problems were right both times, only the second, only the first, or never."""

    both: int
    gained: int
    lost: int
    neither: int

    @classmethod
    def of(cls, pairs: Iterable[tuple[bool, bool]]) -> "Table":
        seen = Counter(pairs)
        return cls(
            both=seen[True, True],
            gained=seen[False, True],
            lost=seen[True, False],
            neither=seen[False, False],
        )

    @property
    def total(self) -> int:
        return self.both + self.gained + self.lost + self.neither

    @property
    def before(self) -> float:
        return (self.both + self.lost) / self.total

    @property
    def after(self) -> float:
        return (self.both + self.gained) / self.total

    @property
    def change(self) -> Estimate:
        return paired_difference(**vars(self))

    @property
    def p_drop(self) -> float:
        return mcnemar_one_sided(self.lost, self.gained)

    @property
    def p_rise(self) -> float:
        return mcnemar_one_sided(self.gained, self.lost)

    @property
    def p_two_sided(self) -> float:
        return min(1.0, 2 * min(self.p_drop, self.p_rise))


def mcnemar_one_sided(lost: int, gained: int) -> float:
    """The chance of this many losses or more, if each flip were a fair coin's."""
    flips = lost + gained
    if not lost:
        return 1.0
    if 2 * lost <= flips:
        return 1 - mcnemar_one_sided(gained + 1, lost - 1)
    term = exp(lgamma(flips + 1) - lgamma(lost + 1) - lgamma(gained + 1) - flips * log(2))
    total = 0.0
    for losses in range(lost, flips + 1):
        total += term
        term *= (flips - losses) / (losses + 1)
        if term <= total * 1e-17:
            break
    return total


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's adjusted p-values, in the order given."""
    adjusted = [0.0] * len(p_values)
    highest = 0.0
    for rank, at in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        highest = max(highest, min(1.0, (len(p_values) - rank) * p_values[at]))
        adjusted[at] = highest
    return adjusted


def detectable_drop(table: Table, alpha: float) -> float | None:
    """About the smallest drop caught four times in five, amid the flips seen in this table.

    None if even the loss of every right answer might go unnoticed.
    """
    noise = min(table.lost, table.gained)
    shortfall = NormalDist().inv_cdf(POWER)
    for extra in range(1, table.both + table.lost + 1):
        unlucky = round(noise + extra - shortfall * sqrt(2 * noise + extra))
        if unlucky > noise and mcnemar_one_sided(unlucky, noise) <= alpha:
            return extra / table.total
    return None
