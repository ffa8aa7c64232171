"""Horizons in a table and in words, with whatever may pose as one."""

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
_KEY = "Digits at which half of the answers are right [95% interval]"
_NOT_ASKED = "not asked"
_NAMED_IN_A_WARNING = 4
_ENOUGH_TO_MISLEAD = 0.25
"""Of a horizon's misses."""


class Impostor(NamedTuple):
    """A cause of misses that grows with size, and is not the model's arithmetic."""

    name: str
    source: str
    explains: Callable[[Trial], bool]

    def among(self, horizon: Horizon) -> list[Trial]:
        return [trial for trial in _misses(horizon) if self.explains(trial)]


IMPOSTORS = (
    Impostor("cut off", "a token limit", lambda trial: trial.conversation.ending == "truncated"),
    Impostor("rounded", "a server that rounds arguments at 16 digits", rounded_by_server),
)


def cell(horizon: Horizon) -> str:
    if horizon.beyond:
        return f"above {MOST_DIGITS}" if horizon.beyond == "above" else "below 1"
    if horizon.digits is None or horizon.low is None or horizon.high is None:
        return "too few answers" if horizon.fits else "no horizon fits"
    low = "<1" if horizon.low < 1 else f"{horizon.low:.1f}"
    high = f">{MOST_DIGITS}" if horizon.high > MOST_DIGITS else f"{horizon.high:.1f}"
    return f"{horizon.digits:.1f} [{low}, {high}]"


def table(results: Results) -> list[Block]:
    if not results.horizons:
        return []
    arms = by_arm(results)
    rows = [["horizon", *arms]]
    for operator in _operators(results.horizons):
        cells = (_with_nine_in_ten(each.get(operator)) for each in arms.values())
        rows.append([OPERATORS[operator], *cells])
    return [Grid(rows), f"{_KEY}; then nine in ten.", *_warnings(results)]


def side_by_side(runs: dict[str, Results]) -> list[Block]:
    operators = _operators(each for run in runs.values() for each in run.horizons)
    if not operators:
        return []
    rows = [["horizon", "arm", *(OPERATORS[operator] for operator in operators)]]
    for name, run in runs.items():
        for arm, found in (by_arm(run) or {"": {}}).items():
            cells = (cell(found[each]) if each in found else _NOT_ASKED for each in operators)
            rows.append([name, arm, *cells])
    warnings = [f"{name}: {line}" for name, run in runs.items() for line in _warnings(run)]
    return [Grid(rows), f"{_KEY}.", *warnings]


def findings(results: Results) -> list[str]:
    """A sentence for each arm. A size holds if at least half of its answers are right."""
    return [
        f"In the {arm} arm, {'; '.join(_clauses(list(found.values())))}."
        for arm, found in by_arm(results).items()
    ]


def by_arm(results: Results) -> dict[str, dict[str, Horizon]]:
    """The arms that have horizons, in the run's order, and each one's by operator."""
    arms: dict[str, dict[str, Horizon]] = {arm.name: {} for arm in results.arms}
    for horizon in sorted(results.horizons, key=lambda each: list(OPERATORS).index(each.operator)):
        arms.setdefault(horizon.arm, {})[horizon.operator] = horizon
    return {arm: found for arm, found in arms.items() if found}


def _operators(horizons: Iterable[Horizon]) -> list[str]:
    asked = {horizon.operator for horizon in horizons}
    return [operator for operator in OPERATORS if operator in asked]


def _with_nine_in_ten(horizon: Horizon | None) -> str:
    if horizon is None:
        return _NOT_ASKED
    return cell(horizon) + ("" if horizon.digits_90 is None else f"; {horizon.digits_90:.1f}")


def _clauses(horizons: list[Horizon]) -> list[str]:
    def nouns(which: Callable[[Horizon], bool]) -> str:
        return listed([NOUNS[each.operator] + _doubt(each) for each in horizons if which(each)])

    sized = [(each, int(each.digits)) for each in horizons if each.digits is not None]
    held: list[str] = []
    for each, size in sized:
        reach = f"to {size}" if held else f"hold to {count(size, 'digit')}"
        held.append(f"{NOUNS[each.operator]} {reach}{_doubt(each)}")
    others = {
        f"{{}} hold beyond {MOST_DIGITS} digits": nouns(lambda each: each.beyond == "above"),
        "{} fail even at one digit": nouns(lambda each: each.beyond == "below"),
        "no horizon fits {}, whose misses do not clearly grow with size": nouns(
            lambda each: not each.fits
        ),
        "{} have too few answers to tell": nouns(
            lambda each: each.fits and not each.beyond and each.digits is None
        ),
    }
    said = [words.format(subject) for words, subject in others.items() if subject]
    return [listed(held), *said] if held else said


def _doubt(horizon: Horizon) -> str:
    age = f" (as recorded by {horizon.recorded_by})" if horizon.recorded_by else ""
    enough = max(1, _ENOUGH_TO_MISLEAD * len(_misses(horizon)))
    sources = [each.source for each in IMPOSTORS if len(each.among(horizon)) >= enough]
    if not sources or horizon.beyond == "above":
        return age
    return f" (perhaps because of {' or '.join(sources)}){age}"


def _warnings(results: Results) -> list[str]:
    horizons = [each for found in by_arm(results).values() for each in found.values()]
    lines = []
    for impostor in IMPOSTORS:
        shares = [(each, len(impostor.among(each)), len(_misses(each))) for each in horizons]
        if where := _where(shares):
            lines.append(
                f"Misses {impostor.name}: {where}. "
                f"{impostor.source.capitalize()} can pose as a horizon."
            )
    errors = [(each, sum(not t.measured for t in each.trials), each.asked) for each in horizons]
    if where := _where(errors):
        lines.append(f"Errors, left out of the horizons: {where}.")
    if older := [each for each in horizons if each.recorded_by]:
        names = [f"{each.arm} {OPERATORS[each.operator]}" for each in older]
        day = max(each.recorded_by for each in older)
        lines.append(
            f"Carried over from before this baseline, as recorded by {day}: "
            f"{'all' if older == horizons else listed(names)}. Only a live run asks again."
        )
    return lines


def _where(shares: list[tuple[Horizon, int, int]]) -> str:
    """The horizons with the most by name, and the rest as a sum."""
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
