"""A rule of failure: conditions under which an arm misses far more often than elsewhere."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Rule:
    """The results file keeps these fields as they are."""

    arm: str
    rule: str
    problems: tuple[str, ...]
    """Every problem of the run that the rule covers."""
    missed: int
    """How many of those the arm missed, in one sample or more."""
