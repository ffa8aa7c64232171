"""The sizes whose answers would tell the most (Kontsevich and Tyler's psi method)."""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from arithmeval.stats.horizon_curves import PLACES, RIVALS, SHAPES, SIZES, Tally, chances, place_of

Array = NDArray[np.float64]
_NEGLIGIBLE = 1e-3
"""Accounts this much less likely than the best are left out of the choice, for speed."""
_PLANNED_TOGETHER = 4
_SURVEY = range(12, 16)
"""These trials go where few have gone, so that no model is judged on one stretch of sizes."""
_FOREGONE = 0.96
"""So does any trial once even the most telling answer is this sure, as beside a sharp step."""
_NEAR = 0.15
"""How far apart two sizes may be in log(digits), and still count as one stretch."""


class _Accounts(NamedTuple):
    """Each curve and each rival is a column. Where there are rows, each is a size."""

    chance: Array
    log_right: Array
    log_wrong: Array
    entropy: Array
    log_prior: Array


def choose(counts: Tally, count: int) -> list[int]:
    """Each size is the best addition to those before it, whatever their answers will be."""
    table, log_right, log_wrong, entropies, log_prior = _accounts()
    logs = log_prior.copy()
    for size, (right, wrong) in counts.items():
        logs += right * log_right[size - 1] + wrong * log_wrong[size - 1]
    weights = np.exp(logs - logs.max())
    kept = weights > _NEGLIGIBLE
    table, weights = table[:, kept], weights[kept] / weights[kept].sum()
    # Not `@`, whose BLAS would start threads of its own under every ladder's thread.
    noise = np.einsum("sa,a->s", entropies[:, kept], weights)
    # One row for each way in which the sizes chosen so far may be answered.
    branches = weights[np.newaxis]
    asked = np.array([sum(counts.get(size, ())) for size in SIZES])
    # One digit has as few as six problems. Then a call for it is answered at two, which piles up.
    usable = np.array([not 4 <= asked[0] <= asked[1] / 2] + [True] * (len(SIZES) - 1))
    chosen = []
    for _ in range(min(count, _PLANNED_TOGETHER)):
        reached = branches.sum(axis=1, keepdims=True)
        expected = np.einsum("ba,sa->bs", branches, table) / reached
        information = ((reached * _entropy(expected)).sum(axis=0) - noise) * usable
        # Rounded, so that machines agree. A tie goes to the larger size, which proves more.
        best = len(SIZES) - 1 - int(information.round(9)[::-1].argmax())
        chance = (table[best] * weights).sum()
        if int(asked.sum()) in _SURVEY or max(chance, 1 - chance) > _FOREGONE:
            best = _least_asked(asked, usable)
        chosen.append(SIZES[best])
        asked[best] += 1
        branches = np.concatenate([branches * table[best], branches * (1 - table[best])])
    return [chosen[turn % len(chosen)] for turn in range(count)]


def _least_asked(asked: NDArray[np.int_], usable: NDArray[np.bool_]) -> int:
    logs = np.log(SIZES)
    crowding = (np.exp(-abs(logs[:, np.newaxis] - logs) / _NEAR) * asked).sum(axis=1)
    return int(np.where(usable, crowding.round(9), np.inf).argmin())


@cache
def _accounts() -> _Accounts:
    curves = [np.array([chances(shape, place_of(size)) for size in SIZES]) for shape in SHAPES]
    table = np.hstack([*curves, np.array([rival.chances for rival in RIVALS]).T])
    priors = [shape.prior / len(PLACES) for shape in SHAPES for _ in PLACES]
    priors += [rival.prior for rival in RIVALS]
    return _Accounts(table, np.log(table), np.log1p(-table), _entropy(table), np.log(priors))


def _entropy(chance: Array) -> Array:
    return -chance * np.log(chance) - (1 - chance) * np.log1p(-chance)
