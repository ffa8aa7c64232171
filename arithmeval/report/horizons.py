"""Horizons in tables and in words, with warnings where one may be too low."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from arithmeval.core.formatting import count
from arithmeval.core.results import Horizon, Results
from arithmeval.core.trial import Trial
from arithmeval.grading.causes import rounded_by_server
from arithmeval.report.cells import listed
from arithmeval.report.document import Block, Grid
from generators.problem import OPERATORS
from generators.whole import MOST_DIGITS

NOUNS = {"+": "sums", "-": "differences", "*": "products", "/": "quotients"}
_TITLE = "Horizons: the digits that whole numbers can have before half of the answers are wrong."
_ONLY_WHOLE_NUMBERS = (
    "Horizons use only whole numbers, and divisions with no remainder, so they can look better "
    "or worse than the accuracy on other problems."
)
_NOT_ASKED = "not asked"
_NAMED_IN_A_WARNING = 4
_MISLEADING_SHARE_OF_MISSES = 0.25


class Confounder(NamedTuple):
    """A cause of misses that grows with size, and is not the model's arithmetic."""

    name: str
    source: str
    advice: str
    explains: Callable[[Trial], bool]

    def among(self, horizon: Horizon) -> list[Trial]:
        return [trial for trial in _misses(horizon) if self.explains(trial)]

    def may_lower(self, horizon: Horizon) -> bool:
        """Whether it accounts for enough of the misses to have moved the horizon."""
        enough = max(1, _MISLEADING_SHARE_OF_MISSES * len(_misses(horizon)))
        return horizon.beyond != "above" and len(self.among(horizon)) >= enough


CONFOUNDERS = (
    Confounder(
        "cut off",
        "a token limit",
        "The true horizon may be higher, so raise the limit.",
        lambda trial: trial.conversation.ending == "truncated",
    ),
    Confounder(
        "rounded",
        "the server's rounding of arguments to 16 digits",
        "The true horizon may be higher, so try another server.",
        rounded_by_server,
    ),
)


def cell(horizon: Horizon) -> str:
    """The horizon and its interval, for a table that gives each horizon one cell."""
    if bounds := _bounds(horizon):
        return f"{horizon.digits:.1f} [{', '.join(bounds)}]"
    if horizon.beyond:
        return f"above {MOST_DIGITS}" if horizon.beyond == "above" else "below 1"
    return "too few answers" if horizon.fits else "no horizon fits"


def table(results: Results) -> list[Block]:
    """One row for each horizon, with a column for each of its figures."""
    if not results.horizons:
        return []
    rows = [["arm", "operator", "right half of the time", "95% interval", "right 9 times in 10"]]
    for arm, found in by_arm(results).items():
        for operator, horizon in found.items():
            bounds = _bounds(horizon)
            half = f"{horizon.digits:.1f} digits" if bounds else cell(horizon)
            reliable = "" if horizon.digits_90 is None else f"{horizon.digits_90:.1f} digits"
            rows.append([arm, OPERATORS[operator], half, " to ".join(bounds), reliable])
    return [_TITLE, Grid(rows), *_warnings(results)]


def brief(results: Results) -> list[Block]:
    """One row for each arm, for a screen that has no room for the table."""
    if not results.horizons:
        return []
    operators = _operators(results.horizons)
    rows = [[arm, *_cells(found, operators)] for arm, found in by_arm(results).items()]
    header = ["arm", *(OPERATORS[operator] for operator in operators)]
    return [_TITLE, Grid([header, *rows]), *_warnings(results)]


def side_by_side(runs: dict[str, Results]) -> list[Block]:
    operators = _operators(each for run in runs.values() for each in run.horizons)
    if not operators:
        return []
    rows = [["model", "arm", *(OPERATORS[operator] for operator in operators)]]
    for name, run in runs.items():
        for arm, found in (by_arm(run) or {"": {}}).items():
            rows.append([name, arm, *_cells(found, operators)])
    warnings = [f"{name}: {line}" for name, run in runs.items() for line in _warnings(run)]
    return [_TITLE, Grid(rows), *warnings]


def findings(results: Results) -> list[str]:
    """A sentence for each arm, and one that says what the horizons do not cover."""
    sentences = [
        f"With whole numbers in the {arm} arm, {'; '.join(_clauses(list(found.values())))}."
        for arm, found in by_arm(results).items()
    ]
    return [*sentences, _ONLY_WHOLE_NUMBERS] if sentences and results.measured else sentences


def by_arm(results: Results) -> dict[str, dict[str, Horizon]]:
    """The arms that have horizons, in the run's order, and each one's by operator."""
    arms: dict[str, dict[str, Horizon]] = {arm.name: {} for arm in results.arms}
    for horizon in sorted(results.horizons, key=lambda each: list(OPERATORS).index(each.operator)):
        arms.setdefault(horizon.arm, {})[horizon.operator] = horizon
    return {arm: found for arm, found in arms.items() if found}


def _operators(horizons: Iterable[Horizon]) -> list[str]:
    asked = {horizon.operator for horizon in horizons}
    return [operator for operator in OPERATORS if operator in asked]


def _cells(found: dict[str, Horizon], operators: list[str]) -> list[str]:
    return [cell(found[each]) if each in found else _NOT_ASKED for each in operators]


def _bounds(horizon: Horizon) -> list[str]:
    """The two ends of the interval, or nothing where the horizon is not a number."""
    if horizon.beyond or horizon.digits is None or horizon.low is None or horizon.high is None:
        return []
    return [
        "<1" if horizon.low < 1 else f"{horizon.low:.1f}",
        f">{MOST_DIGITS}" if horizon.high > MOST_DIGITS else f"{horizon.high:.1f}",
    ]


def _clauses(horizons: list[Horizon]) -> list[str]:
    def nouns(which: Callable[[Horizon], bool]) -> str:
        return listed([NOUNS[each.operator] + _doubt(each) for each in horizons if which(each)])

    sized = [
        f"{NOUNS[each.operator]} up to {count(int(each.digits), 'digit')}{_doubt(each)}"
        for each in horizons
        if each.digits is not None
    ]
    subjects = {
        "the model is right at least half of the time for {}": listed(sized),
        f"{{}} are right more than half of the time even at {MOST_DIGITS} digits": nouns(
            lambda each: each.beyond == "above"
        ),
        "{} are wrong more than half of the time even at one digit": nouns(
            lambda each: each.beyond == "below"
        ),
        "no horizon fits {}, whose misses do not clearly grow with size": nouns(
            lambda each: not each.fits
        ),
        "{} have too few answers to tell": nouns(
            lambda each: each.fits and not each.beyond and each.digits is None
        ),
    }
    return [words.format(subject) for words, subject in subjects.items() if subject]


def _doubt(horizon: Horizon) -> str:
    age = f" (as recorded by {horizon.recorded_by})" if horizon.recorded_by else ""
    sources = [each.source for each in CONFOUNDERS if each.may_lower(horizon)]
    return f" (perhaps because of {' or '.join(sources)}){age}" if sources else age


def _warnings(results: Results) -> list[str]:
    horizons = [each for found in by_arm(results).values() for each in found.values()]
    lines = []
    for cause in CONFOUNDERS:
        shares = [(each, len(cause.among(each)), len(_misses(each))) for each in horizons]
        if where := _where(shares):
            advice = f" {cause.advice}" if any(map(cause.may_lower, horizons)) else ""
            lines.append(f"Misses that ran into {cause.source}: {where}.{advice}")
    errors = [(each, sum(not t.measured for t in each.trials), each.asked) for each in horizons]
    if where := _where(errors):
        lines.append(f"Errors, left out of the horizons: {where}.")
    if older := [each for each in horizons if each.recorded_by]:
        names = [f"{each.arm} {OPERATORS[each.operator]}" for each in older]
        day = max(each.recorded_by for each in older)
        lines.append(
            f"Carried over from before this baseline, as recorded by {day}: "
            f"{'all' if older == horizons else listed(names)}. A live run measures them again."
        )
    return lines


def _where(shares: list[tuple[Horizon, int, int]]) -> str:
    """Names the horizons that are most affected, and adds up the rest."""
    shares = sorted((share for share in shares if share[1]), key=lambda share: -share[1])
    parts = [
        f"{part} of {whole} in {horizon.arm} {OPERATORS[horizon.operator]}"
        for horizon, part, whole in shares[:_NAMED_IN_A_WARNING]
    ]
    if rest := shares[_NAMED_IN_A_WARNING:]:
        parts.append(f"{sum(part for _, part, _ in rest)} in {count(len(rest), 'other')}")
    return listed(parts)


def _misses(horizon: Horizon) -> list[Trial]:
    return [trial for trial in horizon.trials if trial.measured and not trial.correct]
