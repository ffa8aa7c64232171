"""The trials that a run or a recording covers."""

from dataclasses import dataclass, replace

from arithmeval.core.selection import Selection
from arithmeval.core.trial import TrialKey
from generators import AnyProblem, DrawnQuestion
from generators.kinds import details_of

_SEVERAL_FILES = "several"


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

    def templates(self) -> list[DrawnQuestion]:
        """The first problem of each template, from which `Template.of` makes it again."""
        firsts: dict[str, DrawnQuestion] = {}
        for each in self.problems:
            if isinstance(each, DrawnQuestion):
                firsts.setdefault(each.template, each)
        return list(firsts.values())

    def widened_by(self, other: "Scope") -> "Scope":
        """This scope with what the other adds. Problems of another draw are left out."""
        selection, drawn = self._joined_draw(other)
        own = self._joined_files(other)
        ours, theirs = self.selection, other.selection
        if not selection.drawn and ours.has_templates and theirs.has_templates:
            same_draw = _is_seeded_alike(ours, theirs)
            selection = replace(ours, cases=max(ours.cases, theirs.cases)) if same_draw else ours
        elif not selection.drawn and ours.has_templates:
            selection = ours
        file: str | None
        if theirs.file and (not ours.file or self._has_an_older_version(other)):
            file, file_id = theirs.file, theirs.file_id
        else:
            names = (name for each in (ours, theirs) for name in (each.file or "").split(" + "))
            file = " + ".join(dict.fromkeys(filter(None, names))) or None
            file_id = _SEVERAL_FILES if theirs.file else ours.file_id
        has_templates = any(isinstance(each, DrawnQuestion) for each in own)
        return Scope(
            selection=replace(selection, file=file, file_id=file_id, has_templates=has_templates),
            problems=drawn + own,
            arms=tuple(dict.fromkeys(self.arms + other.arms)),
            samples=max(self.samples, other.samples),
        )

    def _joined_files(self, other: "Scope") -> list[AnyProblem]:
        """A file's new version replaces its old one, and another file joins it."""
        old, new = self._from_file(), other._from_file()
        if not other.selection.file:
            return old
        unchanged = set(map(_row_of, self.templates())) & set(map(_row_of, other.templates()))
        if not _is_seeded_alike(self.selection, other.selection):
            new = [each for each in new if _row_of(each) not in unchanged]
        listed = set(map(str, new))
        kept = [each for each in old if str(each) not in listed]
        if self._has_an_older_version(other):
            # A template that is as it was keeps all its problems, however few this run drew.
            kept = [each for each in kept if _row_of(each) in unchanged]
        if not kept:
            return new
        if _contents(kept + new) == _contents(old):
            return old
        start = max(each.index for each in kept) + 1
        return kept + [replace(each, index=each.index + start) for each in new]

    def _has_an_older_version(self, other: "Scope") -> bool:
        """Whether this scope's file is the other's, as it was when it was recorded."""
        ours, theirs = self.selection, other.selection
        if ours.file_id:
            return ours.file_id == theirs.file_id
        # An older format has only the bare name, which many files share. It is taken for the
        # same file if most of its problems are still there.
        old = set(map(str, self._from_file()))
        shared = old.intersection(map(str, other.problems))
        return ours.file == (theirs.file or "").rpartition("/")[2] and 2 * len(shared) > len(old)

    def _joined_draw(self, other: "Scope") -> tuple[Selection, list[AnyProblem]]:
        ours, theirs = self.selection, other.selection
        if not ours.drawn:
            return theirs, other._drawn()
        if not (theirs.drawn and theirs.terms == ours.terms and _is_seeded_alike(ours, theirs)):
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


def _is_seeded_alike(one: Selection, other: Selection) -> bool:
    return (one.seed, one.digits, one.sigma) == (other.seed, other.digits, other.sigma)


def _contents(problems: list[AnyProblem]) -> dict[AnyProblem, tuple[object, ...]]:
    """All that is known of these problems but their order."""
    return {each: (str(each.result), each.tag, details_of(each)) for each in problems}


def _row_of(problem: AnyProblem) -> tuple[str | None, ...]:
    """The cells of the template that a problem was drawn from, if it was drawn from one."""
    if not isinstance(problem, DrawnQuestion):
        return ()
    return problem.template, problem.formula, problem.tag, problem.tolerance
