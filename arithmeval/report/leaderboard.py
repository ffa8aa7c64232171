"""Several runs side by side: every model and arm in one table, and where they differ."""

from dataclasses import dataclass
from math import inf

from arithmeval.core.formatting import percent
from arithmeval.core.results import Results
from arithmeval.core.trial import Trial
from arithmeval.report import cells, horizons, setups
from arithmeval.report.document import Block, Grid
from arithmeval.stats import summary, tool_use
from arithmeval.stats.intervals import Estimate
from arithmeval.stats.paired import SIGNIFICANT
from arithmeval.stats.ranking import behind_the_best
from arithmeval.stats.spending import Spending, spending
from arithmeval.stats.summary import Score
from generators.problem import OPERATORS

_BEHIND = "▼"


@dataclass(frozen=True, kw_only=True)
class Entry:
    run: str
    arm: str
    score: Score
    spent: Spending
    ties_with_best: bool
    """True of the best itself too."""

    @property
    def accuracy(self) -> Estimate:
        return self.score.accuracy

    @property
    def cost_per_1000_right(self) -> float | None:
        return self.spent.cost_per_1000_right

    @property
    def median_seconds(self) -> float | None:
        return self.spent.median_seconds


def entries(runs: dict[str, Results]) -> list[Entry]:
    """Each measured arm of each run, the most accurate first."""
    runs, _ = setups.graded_alike(runs)
    if not (contenders := _contenders(runs)):
        return []
    [behind] = behind_the_best([contenders], SIGNIFICANT)
    found = [
        Entry(
            run=name,
            arm=arm,
            score=summary.score(trials),
            spent=spending(trials, runs[name].about.price),
            ties_with_best=(name, arm) not in behind,
        )
        for (name, arm), trials in contenders.items()
    ]
    return sorted(found, key=lambda entry: entry.accuracy, reverse=True)


def table(runs: dict[str, Results]) -> list[Block]:
    """The leaderboard, and whatever makes its rows less than comparable."""
    runs, regraded = setups.graded_alike(runs)
    notes = [*regraded, *setups.differences(runs), *_gaps(runs)]
    if not (found := entries(runs)):
        return list(notes)
    marks = ["best", *("tied" * each.ties_with_best for each in found[1:])]
    columns = {
        "model": [each.run for each in found],
        "arm": [each.arm for each in found],
        "accuracy": [cells.share(each.score) for each in found],
        "rank": [f"{place} {mark}".strip() for place, mark in enumerate(marks, 1)],
        "cost for 1,000 right": [cells.cost_of_right_answers(each.spent) for each in found],
        "median time": [cells.seconds(each.median_seconds) for each in found],
        "lowest horizon": [_horizon(runs[each.run], each.arm) for each in found],
    }
    known = {title: column for title, column in columns.items() if set(column) != {cells.UNKNOWN}}
    rows = [list(row) for row in zip(*known.values(), strict=True)]
    verdict = "Every other row is measurably below the best."
    if "tied" in marks:
        verdict = "The data cannot tell the rows marked “tied” from the best."
    return [Grid([list(known), *rows]), f"{verdict} Brackets are 95% intervals.", *notes]


def differences(runs: dict[str, Results]) -> list[Block]:
    """The slices of each arm in which some run is measurably behind another."""
    runs, _ = setups.graded_alike(runs)
    by_arm: dict[str, dict[str, list[Trial]]] = {}
    for (name, arm), trials in _contenders(runs).items():
        by_arm.setdefault(arm, {})[name] = trials
    rows = {
        f"{arm}, {label}": contest
        for arm, contenders in by_arm.items()
        for label, contest in _slices(contenders).items()
        if len(contest) > 1
    }
    if not rows:
        return ["The runs have no measured arm in common."]
    behind = dict(zip(rows, behind_the_best(list(rows.values()), SIGNIFICANT), strict=True))

    def cell(row: str, name: str) -> str:
        if name not in rows[row]:
            return "not measured"
        accuracy = percent(summary.score(rows[row][name]).accuracy.value)
        return f"{accuracy} {_BEHIND}" if name in behind[row] else accuracy

    grid = [[row, *(cell(row, name) for name in runs)] for row in rows if behind[row]]
    if not grid:
        return ["In no slice of any arm can the data tell the runs apart."]
    rest = " In the slices not shown, the data cannot tell them apart." * (len(grid) < len(rows))
    return [
        Grid([["where they differ", *runs], *grid]),
        f"{_BEHIND} is measurably below the best of its row.{rest}",
    ]


def _contenders(runs: dict[str, Results]) -> dict[tuple[str, str], list[Trial]]:
    found: dict[tuple[str, str], list[Trial]] = {}
    for name, run in runs.items():
        unparsed = tool_use.unparsed_arms(run)
        found |= {(name, a): each for a, each in summary.arms(run).items() if a not in unparsed}
    return found


def _slices(contenders: dict[str, list[Trial]]) -> dict[str, dict[str, list[Trial]]]:
    """Sliced together, so that a label means the same in every run."""
    found = {}
    for label, members in summary.slices([t for each in contenders.values() for t in each]):
        problems = {trial.problem for trial in members}
        parts = {
            name: [t for t in each if t.problem in problems] for name, each in contenders.items()
        }
        found[label] = {name: trials for name, trials in parts.items() if trials}
    return found


def _horizon(run: Results, arm: str) -> str:
    """The lowest of the arm's horizons."""
    sizes = {"below": 0.0, "above": inf}
    found = [each for each in run.horizons if each.arm == arm and (each.digits or each.beyond)]
    if not found:
        return cells.UNKNOWN
    lowest = min(found, key=lambda each: each.digits or sizes[str(each.beyond)])
    return f"{OPERATORS[lowest.operator]} {horizons.cell(lowest)}"


def _gaps(runs: dict[str, Results]) -> list[str]:
    told = []
    asked = {
        frozenset(trial.problem for trial in run.trials) for run in runs.values() if run.trials
    }
    if len(asked) > 1:
        told.append(
            "The runs did not all get the same problems. Two that share most of theirs are "
            "compared on those, and others as independent samples."
        )
    if len({run.tolerance for run in runs.values()}) > 1:
        told.append("Scores under different tolerances do not compare.")
    for name, run in runs.items():
        if run.about.incomplete:
            told.append(f"{name} is incomplete.")
        if run.about.tools_unsupported:
            told.append(f"The server of {name} takes no tools.")
        if unparsed := tool_use.unparsed_arms(run):
            told.append(
                f"Left out: {cells.named_arms(unparsed)} of {name}, "
                "whose server has no parser for its calls."
            )
    return told
