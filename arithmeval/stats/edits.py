"""What was edited between a base and a run, and the base's trials under the run's rules."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import fields
from decimal import Decimal

from arithmeval.core.arm import ArmSpec
from arithmeval.core.change import Edits, SettingChange
from arithmeval.core.results import Results
from arithmeval.core.tolerance import Tolerance
from arithmeval.core.trial import Trial
from arithmeval.grading.grade import grade
from arithmeval.stats import summary
from generators import AnyProblem, Question

Problems = Mapping[str, AnyProblem]
"""Problems by their text, which is what pairs them."""

TOLERANCE = "the tolerance"
MODEL_VERSION = "the model version"
_PROMPTING = {
    "model": "the model",
    "params": "the parameters",
    "system": "the system prompt",
    "instruction": "the instruction",
    "division_note": "the note on divisions",
}
# An older results file may not say.
_IF_KNOWN = {"api": "the API", "question": "the wording of problems"}
_ARM_FIELDS = {"system": "system prompt", "params": "parameters"}


def by_text(problems: Iterable[AnyProblem]) -> dict[str, AnyProblem]:
    return {str(problem): problem for problem in problems}


def graded_by(run: Results, tolerance: Tolerance, problems: Problems) -> list[Trial]:
    """The run's measured trials under this tolerance, and these versions of its problems."""
    found = []
    for trial in run.measured:
        problem = problems.get(str(trial.problem), trial.problem)
        if tolerance == run.tolerance and _grading_of(problem) == _grading_of(trial.problem):
            found.append(trial)
        else:
            key = trial.key._replace(problem=problem)
            found.append(grade(key, run.arm(trial.arm), trial.conversation, tolerance))
    return found


def edits(base: Results, run: Results, suite: Problems) -> Edits:
    """What differs between the two but their replies.

    `suite` has every problem that the run could have asked, had all its tests been selected.
    """
    settings = tuple(_changed_settings(base, run)) if base.arms else ()
    if not (base.trials and run.trials):
        return Edits(settings=settings)
    earlier = by_text(trial.problem for trial in base.trials)
    added = [problem for text, problem in suite.items() if text not in earlier]
    removed = [problem for text, problem in earlier.items() if text not in suite]
    reworded = _count_reworded(removed, added)
    were_right = {str(trial.problem) for trial in base.trials if trial.correct}
    corrected = {text: old for text, old in earlier.items() if _is_corrected(old, suite.get(text))}
    as_before = graded_by(run, base.tolerance, corrected)
    return Edits(
        settings=settings,
        added=len(added) - reworded,
        removed=len(removed) - reworded,
        reworded=reworded,
        corrected=len(corrected),
        removed_right=len(were_right - suite.keys()),
        newly_passing=sum(
            now.correct and not then.correct
            for now, then in zip(run.measured, as_before, strict=True)
        ),
    )


def _grading_of(problem: AnyProblem) -> object:
    """What decides a question's grade. The text alone decides that of any other problem."""
    return (str(problem.answer), problem.details) if isinstance(problem, Question) else None


def _is_corrected(old: AnyProblem, new: AnyProblem | None) -> bool:
    """Other details are no sign of an edit, since an earlier release did not keep them."""
    if not (isinstance(old, Question) and isinstance(new, Question)):
        return False
    return (str(old.answer), old.tolerance) != (str(new.answer), new.tolerance)


def _count_reworded(removed: list[AnyProblem], added: list[AnyProblem]) -> int:
    """How many removed questions came back with the same answer and half of their words."""
    candidates: dict[Decimal, list[set[str]]] = defaultdict(list)
    for problem in added:
        if isinstance(problem, Question):
            candidates[problem.answer].append(set(problem.text.lower().split()))
    found = 0
    for problem in removed:
        if isinstance(problem, Question):
            words, others = set(problem.text.lower().split()), candidates[problem.answer]
            if match := next(
                (each for each in others if 2 * len(words & each) >= len(words)), None
            ):
                others.remove(match)
                found += 1
    return found


def _changed_settings(base: Results, run: Results) -> Iterator[SettingChange]:
    for name, before, after in _settings(base, run):
        if (before := _as_text(before)) != (after := _as_text(after)):
            yield SettingChange(name=name, before=before, after=after)


def _settings(base: Results, run: Results) -> Iterator[tuple[str, object, object]]:
    """The name of each setting that both sides state, and its value on each."""
    yield TOLERANCE, base.tolerance.describe(), run.tolerance.describe()
    for key, name in (_PROMPTING | _IF_KNOWN).items():
        before, after = getattr(base.about, key), getattr(run.about, key)
        if key in _PROMPTING or (before and after):
            yield name, before, after
    if base.about.server and run.about.server:
        # A local server may get another port each time that it starts.
        before, after = (re.sub(r":\d+$", "", side.about.server) for side in (base, run))
        yield "the server", before, after
    if base.trials and run.trials:
        yield "the number of samples", _samples(base), _samples(run)
    versions = [", ".join(summary.served_by(side.trials)) for side in (base, run)]
    if all(versions) and base.about.model == run.about.model:
        yield MODEL_VERSION, versions[0], versions[1]
    earlier = {arm.name: arm for arm in base.arms}
    for arm in run.arms:
        for key in (each.name for each in fields(ArmSpec)):
            name = f"the {arm.name} arm's {_ARM_FIELDS.get(key, key.replace('_', ' '))}"
            yield name, getattr(earlier.get(arm.name, arm), key), getattr(arm, key)


def _samples(run: Results) -> int:
    return 1 + max(trial.key.sample for trial in run.trials)


def _as_text(value: object) -> str:
    if isinstance(value, str):
        return value
    return json.dumps(value, sort_keys=True, ensure_ascii=False, default=str)
