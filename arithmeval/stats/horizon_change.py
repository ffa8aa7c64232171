"""Whether a horizon has fallen."""

from collections.abc import Sequence
from itertools import accumulate

from arithmeval.core.change import HorizonChange
from arithmeval.core.results import Horizon
from arithmeval.stats.horizon import FEWEST_TO_CLAIM, observations
from arithmeval.stats.horizon_curves import PLACES, place_of, posterior, tally
from arithmeval.stats.paired import holm
from generators.whole import MOST_DIGITS

Pair = tuple[Horizon, Horizon]


def is_placed(horizon: Horizon) -> bool:
    """Whether it has a size from which it could fall."""
    return horizon.digits is not None or horizon.beyond == "above"


def can_have_fallen(before: Horizon, after: Horizon) -> bool:
    """Whether the base placed this horizon, and the run has enough other answers to move it."""
    now = observations(after.trials)
    return is_placed(before) and len(now) >= FEWEST_TO_CLAIM and now != observations(before.trials)


def horizon_changes(pairs: Sequence[Pair], alpha: float) -> list[HorizonChange]:
    """The change in each pair of horizons. They share `alpha` by Holm's method."""
    tested = [at for at, pair in enumerate(pairs) if can_have_fallen(*pair)]
    chances = [
        chance_of_no_fall(*(likely_places(observations(side.trials)) for side in pairs[at]))
        for at in tested
    ]
    fallen = {at for at, chance in zip(tested, holm(chances), strict=True) if chance <= alpha}
    return [
        HorizonChange(
            operator=after.operator,
            before=before.beyond or before.digits,
            after=after.beyond or after.digits,
            fell=at in fallen,
        )
        for at, (before, after) in enumerate(pairs)
    ]


def likely_places(observed: Sequence[tuple[int, bool]]) -> list[float]:
    """The posterior chance of each place of the horizon, from the lowest to the highest.

    No size under 1 or over the largest is asked, so all places beyond either end count as one.
    """
    weights = list(map(sum, zip(*posterior(tally(observed)).weights, strict=True)))
    low, high = (place_of(size) - PLACES.start for size in (1, MOST_DIGITS))
    return [sum(weights[:low]), *weights[low:high], sum(weights[high:])]


def chance_of_no_fall(before: Sequence[float], after: Sequence[float]) -> float:
    """The posterior chance that the later horizon is at least as high as the earlier."""
    return sum(now * at_most for now, at_most in zip(after, accumulate(before), strict=True))
