"""The ways in which accuracy may depend on size, and how likely the trials make each of them.

This is plain Python, because replay fits every horizon again and numpy is slow to import.
"""

from bisect import bisect
from collections import Counter
from collections.abc import Iterable
from functools import cache
from math import exp, lgamma, log, tanh
from typing import NamedTuple

from generators.whole import MOST_DIGITS

SIZES = range(1, MOST_DIGITS + 1)
STEP = 0.02
"""Horizons lie on a grid in log(digits). This is fine enough to part 49 digits from 50."""
PLACES = range(-46, 242)
"""The grid's cells, from 0.4 to 125 digits. Cell `n` runs from `n` to `n + 1` steps."""

Tally = dict[int, tuple[int, int]]
"""How many trials were right and how many wrong, at each size."""


class Shape(NamedTuple):
    """A logistic curve in log(digits), which falls from `ceiling` to `floor`."""

    slope: float
    ceiling: float
    floor: float
    prior: float

    def chance(self, past: float) -> float:
        """The chance of a right answer, `past` the horizon in log(digits). It is a half at 0."""
        fall = tanh((self.slope * past - self._logit(0.5)) / 2)
        return self.floor + (self.ceiling - self.floor) * (1 - fall) / 2

    def reaches(self, chance: float) -> float:
        """The inverse of `chance`, for a chance between the floor and the ceiling."""
        return (self._logit(0.5) - self._logit(chance)) / self.slope

    def _logit(self, chance: float) -> float:
        return log((chance - self.floor) / (self.ceiling - chance))


class Rival(NamedTuple):
    """An account of the trials that has no horizon: the chance of a right answer at each size."""

    chances: tuple[float, ...]
    prior: float


_SLOPES = {1.5: 0.06, 2.5: 0.14, 4: 0.2, 6.5: 0.2, 10: 0.15, 18: 0.1, 40: 0.07, 1000: 0.08}
_LIMITS = {
    (0.995, 0.003): 0.5,
    (0.95, 0.01): 0.27,
    (0.86, 0.01): 0.12,
    (0.74, 0.01): 0.06,
    (0.95, 0.2): 0.05,
}
SHAPES = [
    Shape(slope, ceiling, floor, one * other)
    for slope, one in _SLOPES.items()
    for (ceiling, floor), other in _LIMITS.items()
]
# The priors of the rivals are odds against all the curves together.
RIVALS = [
    *(Rival((rate / 20,) * len(SIZES), 0.02) for rate in range(4, 19)),
    *(
        Rival(tuple(before if size < rise else after for size in SIZES), 0.002)
        for rise in (2, 3, 5, 8, 13, 21, 34)
        for before, after in ((0.05, 0.95), (0.05, 0.5), (0.5, 0.95))
    ),
]
_ERRATIC_PRIOR = 0.002


class Posterior(NamedTuple):
    weights: list[list[float]]
    """For each shape and each place of the horizon, given that there is one. They sum to 1."""
    log_odds: float
    """That accuracy falls with size, against its being level, rising or erratic."""


def tally(observed: Iterable[tuple[int, bool]]) -> Tally:
    counts = Counter(observed)
    sizes = sorted({size for size, _ in counts})
    return {size: (counts[size, True], counts[size, False]) for size in sizes}


def place_of(size: int) -> int:
    """The edge between cells that is nearest to a size."""
    return round(log(size) / STEP)


def size_at(place: float) -> float:
    """The inverse of `place_of`. It undoes the rounding, so a step stays between its two sizes."""
    size = max(1, bisect(SIZES, place, key=place_of))
    start = place_of(size)
    if not 0 < place < place_of(MOST_DIGITS):
        return size * exp((place - start) * STEP)
    return size + (place - start) / (place_of(size + 1) - start)


def chances(shape: Shape, place: int) -> list[float]:
    """The chance of a right answer at the place of a size, for each place of the horizon."""
    return _tables(shape)[0][_window(place)]


def posterior(counts: Tally) -> Posterior:
    rows = [_log_weights(shape, counts) for shape in SHAPES]
    peak = max(map(max, rows))
    weights = [[exp(each - peak) for each in row] for row in rows]
    total = sum(map(sum, weights))
    log_odds = peak + log(total) - _log_evidence_of_rivals(counts)
    return Posterior([[each / total for each in row] for row in weights], log_odds)


def _log_weights(shape: Shape, counts: Tally) -> list[float]:
    _, hits, misses = _tables(shape)
    terms = [[log(shape.prior / len(PLACES))] * len(PLACES)]
    for size, (right, wrong) in counts.items():
        for table, times in (hits, right), (misses, wrong):
            if times:
                logs = table[_window(place_of(size))]
                terms.append(logs if times == 1 else [times * each for each in logs])
    return list(map(sum, zip(*terms, strict=True)))


@cache
def _tables(shape: Shape) -> tuple[list[float], list[float], list[float]]:
    """A chance depends only on the distance from the horizon, so one table serves every size."""
    distances = range(PLACES.start - place_of(MOST_DIGITS), PLACES.stop)
    table = [shape.chance(-(distance + 0.5) * STEP) for distance in distances]
    return table, [log(each) for each in table], [log(1 - each) for each in table]


def _window(place: int) -> slice:
    start = place_of(MOST_DIGITS) - place
    return slice(start, start + len(PLACES))


def _log_evidence_of_rivals(counts: Tally) -> float:
    logs = [
        log(prior)
        + sum(
            right * log(each[size - 1]) + wrong * log(1 - each[size - 1])
            for size, (right, wrong) in counts.items()
        )
        for each, prior in RIVALS
    ]
    # Erratic: each size has a chance of its own, with Jeffreys's prior.
    logs.append(
        log(_ERRATIC_PRIOR)
        + sum(
            lgamma(right + 0.5) + lgamma(wrong + 0.5) - lgamma(right + wrong + 1) - 2 * lgamma(0.5)
            for right, wrong in counts.values()
        )
    )
    peak = max(logs)
    return peak + log(sum(exp(each - peak) for each in logs))
