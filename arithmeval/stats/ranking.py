"""Which of several contenders the data can tell from the best."""

from collections import Counter
from collections.abc import Hashable
from typing import TypeVar

from arithmeval.core.trial import Trial
from arithmeval.stats import summary
from arithmeval.stats.intervals import independent_p, mean_share
from arithmeval.stats.paired import holm

Name = TypeVar("Name", bound=Hashable)


def behind_the_best(contests: list[dict[Name, list[Trial]]], alpha: float) -> list[set[Name]]:
    """In each contest, those measurably below its best, with Holm's correction over all."""
    tests = [
        (at, *test) for at, each in enumerate(contests) for test in _against_best(each).items()
    ]
    behind: list[set[Name]] = [set() for _ in contests]
    for (at, name, _), p in zip(tests, holm([p for _, _, p in tests]), strict=True):
        if p < alpha:
            behind[at].add(name)
    return behind


def _against_best(contenders: dict[Name, list[Trial]]) -> dict[Name, float]:
    """Two-sided, since the data chose the best. Paired, unless most problems differ."""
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
