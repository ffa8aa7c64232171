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
        drawn = self if ours.drawn else other
        if ours.drawn and theirs.drawn and _is_larger_draw(theirs, ours):
            drawn = other
        own = self._from_file()
        if theirs.file:
            # A file's new version replaces its old one, and another file joins it.
            older = [] if ours.file == theirs.file else own
            listed = {str(each) for each in other.problems}
            own = [each for each in older if str(each) not in listed]
            start = max((each.index + 1 for each in own), default=0)
            own += [replace(each, index=each.index + start) for each in other._from_file()]
        files = (name for each in (ours, theirs) if each.file for name in each.file.split(" + "))
        return Scope(
            selection=replace(drawn.selection, file=" + ".join(dict.fromkeys(files)) or None),
            problems=[each for each in drawn.problems if each.distribution != "custom"] + own,
            arms=tuple(dict.fromkeys(self.arms + other.arms)),
            samples=max(self.samples, other.samples),
        )

    def _from_file(self) -> list[AnyProblem]:
        return [each for each in self.problems if each.distribution == "custom"]


def _is_larger_draw(one: Selection, other: Selection) -> bool:
    alike = replace(one, cases=other.cases, distributions=other.distributions, file=other.file)
    wider = set(one.distributions) >= set(other.distributions)
    return alike == other and wider and one.cases >= other.cases
