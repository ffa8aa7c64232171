"""What the selected tests will ask, as far as that can be known before they run."""

from collections import defaultdict
from typing import Literal, NamedTuple

from arithmeval.core.trial import TrialKey
from generators import AnyProblem


class PlannedTest(NamedTuple):
    """A selected test that takes the model, with those of its parameters that we know."""

    nodeid: str
    kind: Literal["accuracy", "search", "horizon", "other"]
    name: str
    """A search's own name. For the rest, what the tests that differ only in problem share."""
    arm: str | None = None
    problem: AnyProblem | None = None
    sample: int = 0
    operator: str | None = None
    may_be_skipped: bool = False

    @property
    def key(self) -> TrialKey | None:
        """The trial that it is all but sure to ask."""
        if self.kind != "accuracy" or self.may_be_skipped or not self.arm or not self.problem:
            return None
        return TrialKey(self.arm, self.problem, self.sample)


class Plan:
    """Says which trials to start ahead of their tests.

    A test that names its arm in its body declares no trial. Once it has asked its problem in
    some arm, its fellows are expected to do the same, until one of them does not.
    """

    def __init__(
        self,
        tests: list[PlannedTest],
        *,
        window: int,
        may_stop_early: bool,
        has_horizons: bool = False,
    ) -> None:
        self.tests = {test.nodeid: test for test in tests}
        self.declared = list(dict.fromkeys(key for test in tests if (key := test.key)))
        self.expected: set[TrialKey] = set(self.declared)
        """The trials that will count toward accuracy."""
        self.unfinished = set(self.tests)
        self.ladders = [
            (test.arm, test.operator)
            for test in tests
            if test.kind == "horizon" and test.arm and test.operator and not test.may_be_skipped
        ]
        self.has_horizons = has_horizons
        """Whether the suite has horizon tests, selected or not."""
        self.gate_demanded = False
        self._window = window
        self._may_stop_early = may_stop_early
        self._places = {key: place for place, key in enumerate(self.declared)}
        self._fellows: dict[str, list[PlannedTest]] = defaultdict(list)
        self._place_among_fellows: dict[str, int] = {}
        self._usual_arms: dict[str, set[str]] = defaultdict(set)
        self._arms_asked: dict[str, set[str]] = defaultdict(set)
        for test in tests:
            if test.problem and not test.key and test.kind in ("accuracy", "other"):
                self._place_among_fellows[test.nodeid] = len(self._fellows[test.name])
                self._fellows[test.name].append(test)

    def learn(self, key: TrialKey, nodeid: str) -> list[TrialKey]:
        """The trials that are now expected of a test's fellows, and were not before."""
        test = self.tests.get(nodeid)
        if nodeid not in self._place_among_fellows or not test or test.problem != key.problem:
            return []
        self._arms_asked[nodeid].add(key.arm)
        if key.arm in self._usual_arms[test.name]:
            return []
        self._usual_arms[test.name].add(key.arm)
        learned = _keys(self._fellows[test.name], key.arm)
        learned = [each for each in dict.fromkeys(learned) if each not in self.expected]
        if test.kind == "accuracy":
            self.expected.update(learned)
        return learned

    def ahead(self, key: TrialKey, nodeid: str) -> list[TrialKey]:
        """What to start, now that a test has asked for this."""
        if key.arm in self._arms_asked.get(nodeid, ()):
            # A guess runs only a little ahead, so that little is paid for if it is wrong.
            start = self._place_among_fellows[nodeid]
            fellows = self._fellows[self.tests[nodeid].name]
            return _keys(fellows[start : start + self._window], key.arm)
        if (place := self._places.get(key)) is None:
            return []
        if self._may_stop_early:
            return self.declared[place : place + self._window]
        self._places = {}
        return self.declared

    def ladders_ahead(self) -> list[tuple[str, str]]:
        return [] if self._may_stop_early else self.ladders

    def finish(self, nodeid: str) -> None:
        self.unfinished.discard(nodeid)
        if nodeid in self._place_among_fellows:
            name = self.tests[nodeid].name
            if self._arms_asked.pop(nodeid, set()) != self._usual_arms[name]:
                self._fellows[name] = []

    def still_to_count(self) -> list[TrialKey] | None:
        """The trials of the accuracy tests that have not finished, or None if they are unknown."""
        tests = (self.tests[nodeid] for nodeid in self.unfinished.copy())
        keys = [test.key for test in tests if test.kind == "accuracy"]
        return [key for key in keys if key] if all(keys) else None


def _keys(tests: list[PlannedTest], arm: str) -> list[TrialKey]:
    return [TrialKey(arm, test.problem, test.sample) for test in tests if test.problem]
