"""The trials that a run or a recording covers."""

from dataclasses import dataclass, replace

from arithmeval.core.selection import Selection
from arithmeval.core.trial import TrialKey
from generators import AnyProblem


@dataclass(frozen=True, kw_only=True)
class Scope:
    """Each problem in each arm, `samples` times. `selection` says where the problems are from."""

    selection: Selection
    problems: list[AnyProblem]
    arms: tuple[str, ...]
    samples: int = 1

    def trial_keys(self) -> list[TrialKey]:
        problems, samples = dict.fromkeys(self.problems), range(self.samples)
        return [TrialKey(arm, each, n) for arm in self.arms for each in problems for n in samples]

    def widened_by(self, other: "Scope") -> "Scope":
        """This scope with what the other adds. Problems of another draw are left out."""
        ours, theirs = self.selection, other.selection
        selection, drawn = self._joined_draw(other)
        own = self._from_file()
        if theirs.file:
            listed = {str(each) for each in other.problems}
            older = [each for each in own if str(each) not in listed]
            # A file's new version replaces its old one, and another file joins it.
            own = [] if ours.file == theirs.file and older != own else older
            start = max((each.index + 1 for each in own), default=0)
            own += [replace(each, index=each.index + start) for each in other._from_file()]
        files = (name for each in (ours, theirs) if each.file for name in each.file.split(" + "))
        return Scope(
            selection=replace(selection, file=" + ".join(dict.fromkeys(files)) or None),
            problems=drawn + own,
            arms=tuple(dict.fromkeys(self.arms + other.arms)),
            samples=max(self.samples, other.samples),
        )

    def _joined_draw(self, other: "Scope") -> tuple[Selection, list[AnyProblem]]:
        ours, theirs = self.selection, other.selection
        if not ours.drawn:
            return theirs, other._drawn()
        sized_alike = replace(
            theirs, cases=ours.cases, distributions=ours.distributions, file=ours.file
        )
        if sized_alike != ours:
            return ours, self._drawn()
        if theirs.cases > ours.cases and set(theirs.distributions) >= set(ours.distributions):
            return theirs, other._drawn()
        new = [name for name in theirs.distributions if name not in ours.distributions]
        if theirs.cases != ours.cases:
            return ours, self._drawn()
        joined = replace(ours, distributions=(*ours.distributions, *new))
        return joined, self._drawn() + [each for each in other.problems if each.distribution in new]

    def _drawn(self) -> list[AnyProblem]:
        return [each for each in self.problems if each.distribution != "custom"]

    def _from_file(self) -> list[AnyProblem]:
        return [each for each in self.problems if each.distribution == "custom"]
