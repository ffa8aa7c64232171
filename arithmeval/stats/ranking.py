"""Which of several contenders the data can tell from the best."""

from collections import Counter
from collections.abc import Hashable
from typing import Literal, TypeVar

from arithmeval.core.trial import Trial
from arithmeval.stats import summary
from arithmeval.stats.intervals import independent_p, mean_share
from arithmeval.stats.paired import holm

Name = TypeVar("Name", bound=Hashable)
Standing = Literal["tied", "borderline", "behind"]
"""A borderline contender is tied, though it would be behind if no other were tested."""


def standings(contests: list[dict[Name, list[Trial]]], alpha: float) -> list[dict[Name, Standing]]:
    """How each contender stands against its contest's best, with Holm's correction over all.

    The best is tied with itself.
    """
    tests = [
        (at, *test) for at, each in enumerate(contests) for test in _against_best(each).items()
    ]
    found: list[dict[Name, Standing]] = [dict.fromkeys(each, "tied") for each in contests]
    for (at, name, p), adjusted in zip(tests, holm([p for _, _, p in tests]), strict=True):
        if p < alpha:
            found[at][name] = "behind" if adjusted < alpha else "borderline"
    return found


def _against_best(contenders: dict[Name, list[Trial]]) -> dict[Name, float]:
    """Each p-value is two-sided, since the data chose the best, and paired where it can be."""
    tallies = {name: summary.tallies(trials) for name, trials in contenders.items()}
    accuracy = {name: mean_share(Counter(each.values())) for name, each in tallies.items()}
    best = max(accuracy, key=accuracy.__getitem__)
    found = {}
    for name, own in tallies.items():
        if name == best:
            continue
        table = summary.paired(tallies[best], own)
        if 2 * table.total > min(len(own), len(tallies[best])):
            found[name] = min(1.0, 2 * table.p_drop)
        else:
            found[name] = independent_p(accuracy[best], accuracy[name])
    return found
