"""Which of an arm's falling slices account for the others, since slices overlap."""

from arithmeval.stats.comparison import Slice
from arithmeval.stats.paired import SIGNIFICANT, Table

_MOST_CAUSES = 3
_SLIGHT = 0.25
"""A fall that is this share of another is small beside it."""
_STANDS_OUT = 2
"""A slice that fell this many times as far as its arm has a fall of its own."""


def main_falls(whole: Slice, fallen: list[Slice]) -> list[Slice]:
    """The few of one arm's `fallen` slices that a reader needs. This decides no verdict.

    If the arm is steady outside a few slices, those are given. Otherwise its fall is general,
    and the whole arm is given, with any slice that fell much further.
    """
    parts = [each for each in fallen if each is not whole]
    parts.sort(key=lambda each: (_fall(each.table), each.table.lost), reverse=True)
    causes: list[Slice] = []
    for each in parts:
        if not causes or _falls_outside(each, causes):
            causes.append(each)
    if len(parts) == len(fallen):
        return causes
    covered = {problem for each in causes for problem in each.pairs}
    few = 0 < len(causes) <= _MOST_CAUSES and len(covered) < whole.table.total
    if few and not _falls_outside(whole, causes):
        return causes
    far = _STANDS_OUT * _fall(whole.table)
    return [whole, *(each for each in causes if _fall(each.table) >= far)]


def _fall(table: Table) -> float:
    return round(table.before - table.after, 9)


def _falls_outside(fallen: Slice, causes: list[Slice]) -> bool:
    """Whether a slice still falls without the problems of these others, the steepest first."""
    rest = Table.of(
        pair
        for problem, pair in fallen.pairs.items()
        if not any(problem in each.pairs for each in causes)
    )
    if not rest.total:
        return False
    return rest.p_drop <= SIGNIFICANT or _fall(rest) > _SLIGHT * _fall(causes[0].table)
