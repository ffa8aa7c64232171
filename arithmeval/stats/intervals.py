"""95% intervals for a share and for differences of shares."""

from math import hypot, sqrt
from statistics import NormalDist
from typing import NamedTuple

_Z = NormalDist().inv_cdf(0.975)


class Estimate(NamedTuple):
    value: float
    low: float
    high: float

    @property
    def excludes_zero(self) -> bool:
        return self.low > 0 or self.high < 0


def wilson(right: int, total: int) -> Estimate:
    share = right / total
    centre = (right + _Z**2 / 2) / (total + _Z**2)
    reach = _Z * sqrt(total * share * (1 - share) + _Z**2 / 4) / (total + _Z**2)
    low = centre - reach if right else 0.0
    high = centre + reach if right < total else 1.0
    return Estimate(share, low, high)


def independent_difference(after: Estimate, before: Estimate) -> Estimate:
    """Newcombe's hybrid score interval, from two Wilson intervals."""
    difference = after.value - before.value
    return Estimate(
        difference,
        difference - hypot(after.value - after.low, before.high - before.value),
        difference + hypot(after.high - after.value, before.value - before.low),
    )


def paired_difference(*, both: int, gained: int, lost: int, neither: int) -> Estimate:
    """Newcombe's score interval for paired shares (1998, method 10)."""
    total = both + gained + lost + neither
    after, before = wilson(both + gained, total), wilson(both + lost, total)
    margins = (both + gained) * (lost + neither) * (both + lost) * (gained + neither)
    agreement: float = both * neither - gained * lost
    if agreement > 0:
        agreement = max(agreement - total / 2, 0)
    correlation = agreement / sqrt(margins) if margins else 0.0

    def reach(one: float, other: float) -> float:
        return sqrt(max(0.0, one**2 - 2 * correlation * one * other + other**2))

    difference = (gained - lost) / total
    return Estimate(
        difference,
        difference - reach(after.value - after.low, before.high - before.value),
        difference + reach(after.high - after.value, before.value - before.low),
    )
