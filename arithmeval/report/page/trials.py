"""The data behind the table of trials. trials.js shows it."""

import sys
from typing import Any, Literal, NamedTuple

from arithmeval.core.formatting import numeral
from arithmeval.core.results import Results
from arithmeval.core.trial import Trial, TrialKey
from arithmeval.report import series, story
from arithmeval.report.document import visible
from arithmeval.report.page.text import readable
from arithmeval.stats import summary
from generators.problem import OPERATORS

Events = list[tuple[str, str]]
# What became of a trial comes next to its problem, where the narrowest screen shows it.
_COLUMNS = (
    *("problem", "outcome", "cause", "change", "run", "arm", "sample"),
    *("expected", "answer", "operator", "distribution", "tag"),
)


class Change(NamedTuple):
    kind: Literal["lost", "gained"]
    before: Trial


def table(runs: series.Series) -> dict[str, Any]:
    """A row is its cells, its conversation, and the baseline's if the outcome has changed."""
    found = named(runs)
    rows = []
    for name, run in found.items():
        changed = changes(run)
        sampled = any(trial.key.sample for trial in run.trials)
        for trial in run.trials:
            change = changed.get(trial.key)
            cells = _cells(trial, run) | {
                "run": name if len(found) > 1 else "",
                "sample": str(trial.key.sample) if sampled else "",
                "change": change.kind if change else "",
            }
            rows.append((cells, events(trial, run), change and events(change.before, run)))
    columns = [name for name in _COLUMNS if any(cells[name] for cells, _, _ in rows)]
    return {
        "columns": columns,
        "rows": [[[readable(cells[name]) for name in columns], *told] for cells, *told in rows],
        "meanings": {cause_name(cause): words for cause, words in story.CAUSES.items()},
    }


def named(runs: series.Series) -> dict[str, Results]:
    """Every night of every run, under the name that the `run` column gives it."""
    return {
        visible(f"{name}, {day}" if len(nights) > 1 else name): night
        for name, nights in runs.items()
        for day, night in series.dated(nights).items()
    }


def changes(run: Results) -> dict[TrialKey, Change]:
    """One trial for each problem that did better or worse, so the counts are the gate's."""
    baseline = run.verdict.baseline if run.verdict else ()
    before = summary.grouped(baseline, lambda trial: trial.key[:2])
    found = {}
    for pair, now in summary.grouped(run.trials, lambda trial: trial.key[:2]).items():
        if (old := before.get(pair)) and (rise := _share(now) - _share(old)):
            gained = rise > 0
            example = next(trial for trial in now if trial.correct == gained)
            opposite = next(trial for trial in old if trial.correct != gained)
            found[example.key] = Change("gained" if gained else "lost", opposite)
    return found


def cause_name(cause: str) -> str:
    return cause.replace("_", " ")


def events(trial: Trial, run: Results) -> Events:
    """The whole conversation, with the line breaks that a terminal's story writes out."""
    talk = trial.conversation
    told = [("asked", talk.question)]
    if not trial.measured:
        told.append(("error", trial.error or "unknown"))
    else:
        for step in talk.steps:
            told += [("said", step.said)] if step.said.strip() else []
            told += [("called", story.describe_call(call, sys.maxsize)) for call in step.calls]
        told += [("replied", trial.text), *story.verdict(trial, run.tolerance)]
    return [(label, readable(text)) for label, text in told]


def _share(trials: list[Trial]) -> float:
    return sum(trial.correct for trial in trials) / len(trials)


def _cells(trial: Trial, run: Results) -> dict[str, str]:
    problem = trial.problem
    return {
        "problem": str(problem),
        "outcome": trial.outcome.replace("_", " "),
        "cause": cause_name(trial.cause or ""),
        "arm": trial.arm,
        "expected": numeral(story.shown_result(problem, run.tolerance)),
        "answer": "" if trial.answer is None else numeral(trial.answer),
        "operator": OPERATORS.get(problem.operator or "", ""),
        "distribution": problem.distribution,
        "tag": problem.tag or "",
    }
