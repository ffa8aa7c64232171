"""The horizon: which sizes to ask, and what their answers allow us to say."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import accumulate
from math import ceil, floor, log

from arithmeval.core.results import Horizon
from arithmeval.core.trial import Trial
from arithmeval.stats.horizon_curves import (
    PLACES,
    SHAPES,
    STEP,
    place_of,
    posterior,
    size_at,
    tally,
)
from generators.whole import MOST_DIGITS, size_of

_OPENING = (2, 6, 17, MOST_DIGITS)
_ODDS_OF_A_HORIZON = 50
_SURELY_BEYOND = 0.95
FEWEST_TO_CLAIM = 8
FEWEST_TO_REFUSE = 24


def next_sizes(observed: Sequence[tuple[int, bool]], count: int) -> list[int]:
    """The `count` sizes to ask next, from the size and verdict of each trial so far."""
    sizes = list(_OPENING[len(observed) :][:count])
    if len(sizes) < count:
        from arithmeval.stats.horizon_sizes import choose

        sizes += choose(tally(observed), count - len(sizes))
    return sizes


def observations(trials: Iterable[Trial]) -> list[tuple[int, bool]]:
    """The size and verdict of each trial that is not an error."""
    return [(size_of(t.problem.distribution), t.correct) for t in trials if t.measured]


def horizon_of(arm: str, operator: str, trials: Sequence[Trial]) -> Horizon:
    found = estimate(observations(trials))
    return replace(found, arm=arm, operator=operator, asked=len(trials), trials=tuple(trials))


def estimate(observed: Sequence[tuple[int, bool]]) -> Horizon:
    """What these sizes and verdicts show, as a horizon of no arm or operator.

    Where they are too few to tell, it `fits`, and has neither `digits` nor `beyond`.
    """
    unknown = Horizon(arm="", operator="", asked=len(observed))
    if len(observed) < FEWEST_TO_CLAIM:
        return unknown
    counts = tally(observed)
    weights, log_odds = posterior(counts)
    below = [0.0, *accumulate(map(sum, zip(*weights, strict=True)))]
    under, over = below[place_of(1) - PLACES.start], 1 - below[place_of(MOST_DIGITS) - PLACES.start]
    # Level accuracy near 0% or 100% bears out these two claims, so they need only even odds.
    if log_odds > 0 and under >= _SURELY_BEYOND and 1 in counts:
        return replace(unknown, beyond="below")
    if log_odds > 0 and over >= _SURELY_BEYOND and MOST_DIGITS in counts:
        return replace(unknown, beyond="above", digits_90=_nine_in_ten(weights))
    if len({right for _, right in observed}) == 1:
        return unknown
    if log_odds < log(_ODDS_OF_A_HORIZON):
        return replace(unknown, fits=len(observed) < FEWEST_TO_REFUSE)
    low, median, high = (_quantile(below, share) for share in (0.025, 0.5, 0.975))
    digits = round(min(max(median, 1.0), float(MOST_DIGITS)), 1)
    return replace(
        unknown,
        digits=digits,
        low=min(floor(10 * low) / 10, digits),
        high=max(ceil(10 * high) / 10, digits),
        digits_90=_nine_in_ten(weights),
    )


def _quantile(below: list[float], share: float) -> float:
    """In digits. `below` is the posterior's mass below each edge of the grid."""
    cell = bisect_left(below, share) - 1
    within = (share - below[cell]) / (below[cell + 1] - below[cell])
    return size_at(PLACES[cell] + within)


def _nine_in_ten(weights: list[list[float]]) -> float | None:
    """The median size at which the curves pass 90%, or None where it is outside those asked."""
    passes = [
        (place + 0.5 + reach, weight)
        for shape, row in zip(SHAPES, weights, strict=True)
        if shape.ceiling > 0.9
        for reach in [shape.reaches(0.9) / STEP]
        for place, weight in zip(PLACES, row, strict=True)
        if weight > 1e-7
    ]
    above = 0.0
    for passed, weight in sorted(passes, reverse=True):
        above += weight
        if above >= 0.5:
            size = round(size_at(passed), 1)
            return size if 1 <= size <= MOST_DIGITS else None
    return None
