"""The data behind the table of trials. trials.js shows it."""

import sys
from collections.abc import Iterator
from typing import Any, NamedTuple

from arithmeval.core.formatting import numeral
from arithmeval.core.results import Results
from arithmeval.core.rule import Rule
from arithmeval.core.tolerance import Tolerance
from arithmeval.core.trial import Trial, TrialKey
from arithmeval.report import series, story, verdict
from arithmeval.report.document import visible
from arithmeval.report.page.text import readable
from generators.problem import OPERATORS

Events = list[tuple[str, str]]
# What became of a trial comes next to its problem, where the narrowest screen shows it.
_COLUMNS = (
    *("problem", "outcome", "cause", "doubtful", "change", "run", "arm", "test", "sample"),
    *("expected", "answer", "operator", "distribution", "tag"),
)


class Change(NamedTuple):
    kind: str
    """Either "lost" or "gained"."""
    before: Trial


def table(runs: series.Series) -> dict[str, Any]:
    """A row is its cells, its conversation, and the base's if the outcome has changed.

    Each rule of failure comes with the places of the rows that it covers.
    """
    found = named(runs)
    rows: list[tuple[dict[str, str], Events, Events | None]] = []
    rules: dict[str, list[int]] = {}
    several_tests = any(run.searches or run.horizons for run in found.values())
    for name, run in found.items():
        changed = changes(run)
        sampled = any(trial.key.sample for trial in run.trials)
        for rule in run.rules:
            places = [len(rows) + place for place in covered(rule, run)]
            rules.setdefault(rule_name(rule), []).extend(places)
        for test, trial, tolerance in every_trial(run):
            change = changed.get(trial.key) if test == "accuracy" else None
            cells = _cells(trial, tolerance) | {
                "run": name if len(found) > 1 else "",
                "test": test if several_tests else "",
                "sample": str(trial.key.sample) if sampled else "",
                "change": change.kind if change else "",
            }
            before = events(change.before, tolerance) if change else None
            rows.append((cells, events(trial, tolerance), before))
    columns = [name for name in _COLUMNS if any(cells[name] for cells, _, _ in rows)]
    return {
        "columns": columns,
        "rows": [[[readable(cells[name]) for name in columns], *talks] for cells, *talks in rows],
        "meanings": {cause_name(cause): words for cause, words in story.CAUSES.items()},
        "rules": list(rules.items()),
    }


def every_trial(run: Results) -> Iterator[tuple[str, Trial, Tolerance]]:
    """Each trial, with the kind of test that asked it and the tolerance that graded it.

    The trials that count toward accuracy come first. Several searches may end on one trial.
    """
    for trial in run.trials:
        yield "accuracy", trial, run.tolerance
    examples = (trial for each in run.searches for trial in (*each.smallest, *each.first))
    for trial in {trial.key: trial for trial in examples}.values():
        yield "search", trial, run.tolerance
    for horizon in run.horizons:
        for trial in horizon.trials:
            yield "horizon", trial, Tolerance()


def covered(rule: Rule, run: Results) -> list[int]:
    """The places, among the run's trials, of those that the rule covers."""
    problems = set(rule.problems)
    return [
        place
        for place, trial in enumerate(run.trials)
        if trial.measured and trial.arm == rule.arm and str(trial.problem) in problems
    ]


def rule_name(rule: Rule) -> str:
    return visible(f"{rule.arm}: {rule.rule}")


def named(runs: series.Series) -> dict[str, Results]:
    """Every night of every run, under the name that the `run` column gives it."""
    return {
        visible(f"{name}, {day}" if len(nights) > 1 else name): night
        for name, nights in runs.items()
        for day, night in series.dated(nights).items()
    }


def changes(run: Results) -> dict[TrialKey, Change]:
    """One trial for each problem that did better or worse than in the verdict's base."""
    return {
        flip.after.key: Change(kind, flip.before)
        for change in verdict.changes(run)[:1]
        for kind, flips in (("lost", change.lost), ("gained", change.gained))
        for flip in flips
    }


def cause_name(cause: str) -> str:
    return cause.replace("_", " ")


def events(trial: Trial, tolerance: Tolerance) -> Events:
    """The whole conversation, with the line breaks that a terminal's story writes out."""
    talk = trial.conversation
    found = [("asked", talk.question)]
    if not trial.measured:
        found.append(("error", trial.error or "unknown"))
    else:
        for step in talk.steps:
            if step.said.strip():
                found.append(("said", step.said))
            found += [("called", story.describe_call(call, sys.maxsize)) for call in step.calls]
        found += [("replied", trial.text), *story.verdict(trial, tolerance)]
    return [(label, readable(text)) for label, text in found]


def _cells(trial: Trial, tolerance: Tolerance) -> dict[str, str]:
    problem = trial.problem
    return {
        "problem": str(problem),
        "outcome": trial.outcome.replace("_", " "),
        "cause": cause_name(trial.cause or ""),
        "doubtful": "yes" if trial.doubtful else "",
        "arm": trial.arm,
        "expected": numeral(story.shown_result(problem, tolerance)),
        "answer": "" if trial.answer is None else numeral(trial.answer),
        "operator": OPERATORS.get(problem.operator or "", ""),
        "distribution": problem.distribution,
        "tag": problem.tag or "",
    }
