"""One slice of one arm, followed night by night: when it fell, and when it came back."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from arithmeval.stats.mantel_haenszel import Contrast, Scores, split_last

State = Literal["lasting", "in doubt", "over", "accepted"]
WINDOWS = (1, 3, 7)
LONGEST_REFERENCE = 60
# Lower by a 95% interval across problems. One that flips for good is no drop, and four are.
_LOWER = -1.96
# Strict, since a false alarm comes with a reference that is high by chance.
_CONFIRMED = 0.002
# Chance must seldom end a drop, since each night of one is another try.
_RISE = 0.001
_NIGHTS_TO_DISMISS = 14


@dataclass(kw_only=True)
class Drop:
    """Nights are rows of the scores. `last` is the last night of the drop, so far."""

    began: int
    last: int
    failed: list[int] = field(default_factory=list)
    """The nights that it fails. The first is the one that found it."""
    state: State = "lasting"
    reference: list[int]


class Watch:
    """Nights of a drop never join the reference, so a drop cannot become the norm."""

    def __init__(self, scores: Scores) -> None:
        self.scores = scores
        self.drops: list[Drop] = []
        self._normal: list[int] = []
        self._dropped: list[int] = []

    def accept(self) -> None:
        """Start afresh, because the user has accepted the scores as they are."""
        if self._dropped:
            self.drops[-1].state = "accepted"
        self._normal, self._dropped = [], []

    def add(self, night: int, *, level: float) -> None:
        """`level` is this slice's share of the chance of a false alarm."""
        if self._dropped:
            self._follow(self.drops[-1], night, level)
            return
        nights = self._normal = [*self._normal[-LONGEST_REFERENCE:], night]
        scores = self._of(nights, asked_on=night)
        if _fell([split_last(scores, size) for size in WINDOWS], level):
            cuts = range(1, len(nights))
            cut = max(cuts, key=lambda at: Contrast(scores[:at], scores[at:]).fit)
            self._normal, self._dropped = nights[:cut], nights[cut:]
            drop = Drop(began=nights[cut], last=night, failed=[night], reference=nights[:cut])
            self.drops.append(drop)

    def contrast(self, drop: Drop) -> Contrast:
        return Contrast(self.scores[drop.reference], self.scores[drop.began : drop.last + 1])

    def _of(self, nights: list[int], *, asked_on: int) -> Scores:
        return self.scores[nights][:, np.isfinite(self.scores[asked_on])]

    def _follow(self, drop: Drop, night: int, level: float) -> None:
        nights = self._dropped = [*self._dropped[-LONGEST_REFERENCE:], night]
        # The nights that raised the alarm were picked for being low, so they cannot confirm it.
        fresh = [each for each in nights if each > drop.failed[0]]
        if back := self._nights_back(nights, fresh):
            drop.state, drop.last = "over", nights[-back - 1]
            self._normal, self._dropped = [*self._normal, *nights[-back:]], []
            return
        reference = self._of(self._normal, asked_on=night)

        def against_reference(rows: list[int]) -> Contrast:
            return Contrast(reference, self._of(rows, asked_on=night))

        windows = [against_reference(nights[-size:]) for size in WINDOWS]
        lasts = _is_drop(against_reference(fresh[-WINDOWS[-1] :]), _CONFIRMED)
        if lasts or _fell(windows, level):
            drop.state, drop.last = "lasting", night
            drop.failed.append(night)
        else:
            drop.state = "in doubt"

    def _nights_back(self, nights: list[int], fresh: list[int]) -> int:
        """For how many nights the slice has been back at its reference. 0 if that is not shown."""
        scores, reference = self.scores[nights], self.scores[self._normal]

        def rise(size: int) -> Contrast:
            return Contrast(scores[-size:], scores[:-size])

        for size in (*WINDOWS, _NIGHTS_TO_DISMISS):
            if size > len(fresh):
                break
            now = Contrast(reference, scores[-size:])
            shown = now.problems and now.z > _LOWER
            if shown and (size == _NIGHTS_TO_DISMISS or _is_drop(rise(size), _RISE)):
                return max(range(1, len(nights)), key=lambda back: rise(back).fit)
        return 0


def _fell(windows: list[Contrast], level: float) -> bool:
    """A night that is itself no lower does not fail for the nights before it."""
    return windows[0].z < 0 and any(_is_drop(each, level / len(WINDOWS)) for each in windows)


def _is_drop(contrast: Contrast, level: float) -> bool:
    return contrast.z <= _LOWER and contrast.p_drop <= level
