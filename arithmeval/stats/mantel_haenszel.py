"""Each problem's later nights against its own earlier ones."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property, lru_cache
from math import comb, sqrt

import numpy as np
from numpy.typing import NDArray

Scores = NDArray[np.float64]
"""Right answers, with a row for each night and a column for each problem. NaN is not asked."""

_NEGLIGIBLE = 1e-30


@dataclass(frozen=True)
class Contrast:
    """A problem is a stratum, and a night is one observation of it, however many samples it had."""

    earlier: Scores
    later: Scores

    @cached_property
    def _sums(self) -> tuple[Scores, Scores, Scores, Scores]:
        """Right answers and nights on each side, for the problems that both sides have."""
        before, after = (np.isfinite(side).sum(axis=0) for side in (self.earlier, self.later))
        shared = before * after > 0
        old, new = (np.fmax(side, 0).sum(axis=0)[shared] for side in (self.earlier, self.later))
        return old, before[shared], new, after[shared]

    @cached_property
    def _excess(self) -> Scores:
        """Each problem's later right answers, less those expected if nothing changed."""
        old, before, new, after = self._sums
        return (new * before - old * after) / (before + after)

    @property
    def problems(self) -> int:
        return len(self._excess)

    @property
    def means(self) -> tuple[float, float]:
        """Right answers for a problem on a night, earlier and later."""
        old, before, new, after = self._sums
        return float((old / before).mean()), float((new / after).mean())

    @cached_property
    def z(self) -> float:
        """The Mantel-Haenszel score with Liang's variance, taken across problems.

        It is negative for a drop. A problem that stays lost counts once, not once a night.
        """
        spread = sqrt(self._excess @ self._excess)
        return float(self._excess.sum()) / spread if spread else 0.0

    @property
    def fit(self) -> float:
        """How much of the scores' variation a drop at this split explains. It places a change."""
        _, before, _, after = self._sums
        excess = float(self._excess.sum())
        return excess**2 / float((before * after / (before + after)).sum()) if excess < 0 else 0.0

    @property
    def p_drop(self) -> float:
        """The exact chance of so few later right answers, if each problem's nights were shuffled.

        The usual normal approximation is far too small where few answers ever change.
        """
        nights = np.sort(np.vstack([self.earlier, self.later]), axis=0)
        varied = np.fmax.reduce(nights) > nights[0]
        nights, later = nights[:, varied], self.later[:, varied]
        columns = np.nan_to_num(nights).astype(int).T.tolist()
        asked, draws = (np.isfinite(each).sum(axis=0).tolist() for each in (nights, later))
        chances, lowest, seen = np.ones(1), 0, int(np.nansum(later))
        for column, size, drawn in zip(columns, asked, draws, strict=True):
            chances = np.convolve(chances, _sums_of_draws(tuple(column[:size]), drawn))
            # Without the far tails, the work grows slowly enough for a large file of problems.
            if chances[0] < _NEGLIGIBLE or chances[-1] < _NEGLIGIBLE:
                first, last = np.flatnonzero(chances >= _NEGLIGIBLE)[[0, -1]]
                chances, lowest = chances[first : last + 1], lowest + int(first)
        return min(1.0, float(chances[: max(0, seen - lowest + 1)].sum()))


@lru_cache(maxsize=4096)
def _sums_of_draws(scores: tuple[int, ...], draws: int) -> Scores:
    """The chance of each sum of `draws` scores, drawn without replacement."""
    ways = np.zeros((draws + 1, sum(scores) + 1))
    ways[0, 0] = 1
    for score, times in Counter(scores).items():
        without = ways.copy()
        for taken in range(1, min(times, draws) + 1):
            room = ways.shape[1] - taken * score
            ways[taken:, taken * score :] += float(comb(times, taken)) * without[:-taken, :room]
    return np.asarray(ways[draws] / ways[draws].sum())


def split_last(scores: Scores, nights: int) -> Contrast:
    """Each problem's last `nights`, against its earlier ones. Its first night is always earlier."""
    asked = np.isfinite(scores)
    if asked.all():
        cut = max(1, len(scores) - nights)
        return Contrast(scores[:cut], scores[cut:])
    place = asked.cumsum(axis=0)
    later = place > np.maximum(1, place[-1] - nights)
    return Contrast(np.where(later, np.nan, scores), np.where(later, scores, np.nan))
