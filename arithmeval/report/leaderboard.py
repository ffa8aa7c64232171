"""The ranking of every arm of one run or several, and the slices in which runs differ."""

from dataclasses import dataclass
from math import inf
from typing import NamedTuple

from arithmeval.core.formatting import count, percent
from arithmeval.core.results import Results
from arithmeval.core.trial import Trial
from arithmeval.report import cells, horizons, setups
from arithmeval.report.document import Block, Grid
from arithmeval.stats import summary, tool_use
from arithmeval.stats.effects import effects
from arithmeval.stats.intervals import Estimate
from arithmeval.stats.paired import SIGNIFICANT
from arithmeval.stats.ranking import Standing, standings
from arithmeval.stats.spending import Spending, spending
from arithmeval.stats.summary import Score
from generators.problem import OPERATORS

BRACKETS = "Brackets are 95% intervals."
_BEHIND = "▼"
_MOST_NAMED = 4
_CLEAR_MARGIN = 1.1
"""How many times the time or cost of the next entry must be, for one to be named as the least."""


@dataclass(frozen=True, kw_only=True)
class Entry:
    run: str
    arm: str
    score: Score
    spent: Spending
    standing: Standing

    @property
    def ties_with_best(self) -> bool:
        """True of the best itself too."""
        return self.standing != "behind"

    @property
    def accuracy(self) -> Estimate:
        return self.score.accuracy

    @property
    def cost_per_1000_right(self) -> float | None:
        return self.spent.cost_per_1000_right

    @property
    def median_seconds(self) -> float | None:
        return self.spent.median_seconds


class Ranking(NamedTuple):
    grid: Grid
    answer: str
    """A sentence that names the best, or says that there is no clear best."""
    grounds: list[str]


def entries(runs: dict[str, Results]) -> list[Entry]:
    """Each measured arm of each run, the most accurate first."""
    runs, _ = setups.graded_alike(runs)
    if not (contenders := _contenders(runs)):
        return []
    [standing] = standings([contenders], SIGNIFICANT)
    scores = {key: summary.score(trials) for key, trials in contenders.items()}
    order = sorted(scores, key=lambda key: scores[key].accuracy.value, reverse=True)
    if len(runs) == 1:
        # The best arm's effect tests the same pair again, and one pair must get one answer.
        name, best = order[0]
        for effect in effects(runs[name]):
            if effect.arm == best:
                standing[name, effect.against] = "behind" if effect.helps else "tied"
    return [
        Entry(
            run=name,
            arm=arm,
            score=scores[name, arm],
            spent=spending(contenders[name, arm], runs[name].about.price),
            standing=standing[name, arm],
        )
        for name, arm in order
    ]


def ranking(runs: dict[str, Results]) -> Ranking | None:
    """One row for each arm of each run, and the best in words. None if nothing can be ranked."""
    if not (found := entries(runs)):
        return None
    several = len(runs) > 1
    answer, *grounds = _name_the_best(found, several)
    if any(run.about.incomplete for run in runs.values()):
        grounds.append("Only the trials that finished are counted, so this may change.")
    return Ranking(_grid(found, runs), answer, grounds)


def table(runs: dict[str, Results]) -> list[Block]:
    """The ranking, followed by its notes."""
    found = ranking(runs)
    blocks: list[Block] = [found.grid, found.answer, *found.grounds] if found else []
    return [*blocks, *notes(runs)]


def notes(runs: dict[str, Results]) -> list[str]:
    """Whatever makes the rows of several runs less than comparable."""
    if len(runs) < 2:
        return []
    runs, regraded = setups.graded_alike(runs)
    return [BRACKETS, *regraded, *setups.differences(runs), *_gaps(runs)]


def differences(runs: dict[str, Results]) -> list[Block]:
    """Where, within one arm, a run is measurably behind another.

    Overall scores stay out of the grid. Its marks compare a run with the best of one arm, so
    they would seem to contradict those of the ranking, which compare it with the best of all.
    """
    runs, _ = setups.graded_alike(runs)
    by_arm: dict[str, dict[str, list[Trial]]] = {}
    for (name, arm), trials in _contenders(runs).items():
        by_arm.setdefault(arm, {})[name] = trials
    if not (shared := {arm: each for arm, each in by_arm.items() if len(each) > 1}):
        return ["The runs have no measured arm in common."]
    # The ranking has already compared the runs in the best row's arm.
    best = entries(runs)[0].arm
    wholes = {arm: each for arm, each in shared.items() if arm != best}
    rows = {
        f"{arm}, {label}": contest
        for arm, contenders in shared.items()
        for label, contest in _slices(contenders).items()
        if len(contest) > 1 and label != summary.WHOLE
    }
    contests = wholes | rows
    behind = {
        label: [name for name, standing in found.items() if standing == "behind"]
        for label, found in zip(
            contests, standings(list(contests.values()), SIGNIFICANT), strict=True
        )
    }
    overall = [_overall_gap(arm, wholes[arm], behind[arm]) for arm in wholes if behind[arm]]
    return [*overall, *_slice_grid(rows, behind, list(runs))]


def _grid(found: list[Entry], runs: dict[str, Results]) -> Grid:
    """A column is left out if it is unknown in every row."""
    top = "best" if sum(each.ties_with_best for each in found) == 1 else "tied for best"
    columns = {
        "model": [each.run for each in found],
        "arm": [each.arm for each in found],
        "rank": [top if each.ties_with_best else "behind" for each in found],
        "accuracy": [cells.share(each.score) for each in found],
        "median time": [cells.seconds(each.median_seconds) for each in found],
    }
    if any(each.spent.cost is not None for each in found):
        columns["cost for 1,000 right"] = [cells.cost_of_right_answers(e.spent) for e in found]
    else:
        columns["cost per trial"] = [cells.tokens_per_trial(e.spent, e.score.total) for e in found]
    if len(runs) > 1:
        columns["lowest horizon"] = [_horizon(runs[each.run], each.arm) for each in found]
    else:
        del columns["model"]
    unranked = _unranked(found, runs)
    if len(found) + len(unranked) == 1:
        del columns["rank"]
    known = {title: column for title, column in columns.items() if set(column) != {cells.UNKNOWN}}
    rows = [list(row) for row in zip(*known.values(), strict=True)]
    rows += [[row.get(title, "") for title in known] for row in unranked]
    return Grid([list(known), *rows])


def _unranked(found: list[Entry], runs: dict[str, Results]) -> list[dict[str, str]]:
    """A row for each arm that had only errors, or whose score measures the server."""
    ranked = {(each.run, each.arm) for each in found}
    return [
        {
            "model": name,
            "arm": arm,
            "rank": "not ranked",
            "accuracy": cells.share(summary.arm_score(run.trials, arm)),
        }
        for name, run in runs.items()
        for arm in dict.fromkeys(trial.arm for trial in run.trials)
        if (name, arm) not in ranked
    ]


def _name_the_best(found: list[Entry], several: bool) -> list[str]:
    """The answer, and then the sentences that support it."""
    best = found[0]
    score = percent(best.accuracy.value)
    if len(found) == 1:
        return [f"The model got {score} right in the {best.arm} arm."]
    if not best.score.right:
        return ["No arm got any answer right."]
    tied = [each for each in found if each.ties_with_best]
    if len(tied) == 1:
        return [
            f"Best: {_named([best], several)}, with {score} right.",
            "Those marked “behind” are measurably less accurate.",
        ]
    equal = [each for each in tied if each.accuracy.value == best.accuracy.value]
    verb = "share" if len(equal) > 1 else "has"
    sentences = [f"No clear best: {_named(equal, several)} {verb} the highest score, {score}."]
    if near := tied[len(equal) :]:
        sentences.append(f"The gap to {_named(near, several)} could be chance.")
    if borderline := [each for each in near if each.standing == "borderline"]:
        sentences.append(
            f"Tested alone, {_named(borderline, several)} would be behind, but the ranking "
            f"allows for making {len(found) - 1} comparisons."
        )
    return sentences + _tiebreaks(tied, several)


def _tiebreaks(tied: list[Entry], several: bool) -> list[str]:
    """Which of the tied entries is clearly the fastest or cheapest, where all are known."""
    measures = {
        "fastest": [each.median_seconds for each in tied],
        "cheapest": [each.cost_per_1000_right for each in tied],
    }
    wins: dict[str, list[str]] = {}
    for word, values in measures.items():
        known = sorted(value for value in values if value is not None)
        if len(known) == len(tied) and _CLEAR_MARGIN * known[0] < known[1]:
            winner = tied[values.index(known[0])]
            wins.setdefault(_named([winner], several), []).append(f"the {word}")
    clauses = [f"{name} is {cells.listed(words)}" for name, words in wins.items()]
    return [f"Of those tied, {' and '.join(clauses)}."] if clauses else []


def _named(found: list[Entry], several: bool) -> str:
    if len(found) > _MOST_NAMED:
        return count(len(found), "row" if several else "arm")
    if several:
        return cells.listed([f"{each.run} ({each.arm})" for each in found])
    return cells.named_arms([each.arm for each in found])


def _overall_gap(arm: str, contest: dict[str, list[Trial]], behind: list[str]) -> str:
    best = max(contest, key=lambda name: summary.score(contest[name]).accuracy.value)
    return f"In the {arm} arm, {best} is measurably more accurate than {cells.listed(behind)}."


def _slice_grid(
    rows: dict[str, dict[str, list[Trial]]], behind: dict[str, list[str]], names: list[str]
) -> list[Block]:
    def cell(row: str, name: str) -> str:
        if name not in rows[row]:
            return "not measured"
        accuracy = percent(summary.score(rows[row][name]).accuracy.value)
        return f"{accuracy} {_BEHIND}" if name in behind[row] else accuracy

    why = "A slice has fewer problems than a whole arm, so it takes a larger gap to show there."
    grid = [[row, *(cell(row, name) for name in names)] for row in rows if behind[row]]
    if not grid:
        return [f"No single slice tells the runs apart. {why}"] if rows else []
    return [
        Grid([["where they differ", *names], *grid]),
        f"{_BEHIND} marks a run that is measurably below the best of its row. "
        "Slices with no such run are not shown.",
        why,
    ]


def _contenders(runs: dict[str, Results]) -> dict[tuple[str, str], list[Trial]]:
    found: dict[tuple[str, str], list[Trial]] = {}
    for name, run in runs.items():
        unparsed = tool_use.unparsed_arms(run)
        found |= {(name, a): each for a, each in summary.arms(run).items() if a not in unparsed}
    return found


def _slices(contenders: dict[str, list[Trial]]) -> dict[str, dict[str, list[Trial]]]:
    """Each run's trials in each slice. Slicing all together gives a label one meaning."""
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
    sentences = []
    asked = {
        frozenset(trial.problem for trial in run.trials) for run in runs.values() if run.trials
    }
    if len(asked) > 1:
        sentences.append(
            "The runs did not all get the same problems. Two runs that share most of their "
            "problems are compared on those, and any others as independent samples."
        )
    if len({run.tolerance for run in runs.values()}) > 1:
        sentences.append("The runs have different tolerances, so their scores are not comparable.")
    for name, run in runs.items():
        if run.about.incomplete:
            sentences.append(f"The run of {name} is incomplete.")
        if run.about.tools_unsupported:
            sentences.append(f"The server of {name} does not accept tools.")
        if unparsed := tool_use.unparsed_arms(run):
            sentences.append(
                f"Not ranked: {cells.named_arms(unparsed)} of {name}, "
                "whose server has no parser for the model's tool calls."
            )
    return sentences
