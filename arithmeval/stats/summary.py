"""The figures of one run. Errors count in none of them."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from typing import NamedTuple, TypeVar

from arithmeval.core.trial import Trial
from arithmeval.grading.causes import called_rightly
from arithmeval.stats.intervals import Estimate, wilson
from arithmeval.stats.paired import Table
from generators.problem import OPERATORS

Key = TypeVar("Key", bound=Hashable)


class Score(NamedTuple):
    right: int
    total: int

    @property
    def accuracy(self) -> Estimate:
        return wilson(self.right, self.total)


def score(trials: Iterable[Trial]) -> Score:
    verdicts = [trial.correct for trial in trials if trial.measured]
    return Score(sum(verdicts), len(verdicts))


def arm_score(trials: Iterable[Trial], arm: str) -> Score:
    return score(trial for trial in trials if trial.arm == arm)


def grouped(trials: Iterable[Trial], key: Callable[[Trial], Key]) -> dict[Key, list[Trial]]:
    groups: dict[Key, list[Trial]] = {}
    for trial in trials:
        if trial.measured:
            groups.setdefault(key(trial), []).append(trial)
    return groups


def by_arm(trials: Iterable[Trial]) -> dict[str, list[Trial]]:
    return dict(sorted(grouped(trials, lambda trial: trial.arm).items()))


def by_distribution(trials: Iterable[Trial]) -> dict[str, list[Trial]]:
    return grouped(trials, lambda trial: trial.problem.distribution)


def by_operator(trials: Iterable[Trial]) -> dict[str, list[Trial]]:
    groups = grouped(trials, lambda trial: trial.problem.operator)
    return {word: groups[sign] for sign, word in OPERATORS.items() if sign in groups}


def by_digits(trials: Iterable[Trial]) -> dict[str, list[Trial]]:
    """The trials of the integer distributions, by the length of their operands."""
    whole = (
        trial for trial in trials if trial.problem.distribution.rstrip("0123456789") == "integer"
    )
    groups = grouped(whole, lambda trial: trial.problem.first.adjusted() + 1)
    return {f"{digits}-digit": groups[digits] for digits in sorted(groups)}


def slices(trials: list[Trial]) -> list[tuple[str, list[Trial]]]:
    """All the trials, then those of each distribution and of each operator."""
    return [("all", trials), *by_distribution(trials).items(), *by_operator(trials).items()]


def tool_effect(trials: list[Trial]) -> Table | None:
    """From the plain arm to the tool arm, over the distinct problems that both have."""
    arms = by_arm(trials)
    plain = {trial.problem: trial.correct for trial in arms.get("plain", [])}
    tool = {trial.problem: trial.correct for trial in arms.get("tool", [])}
    table = Table.of((plain[problem], tool[problem]) for problem in plain.keys() & tool.keys())
    return table if table.total else None


def tool_funnel(trials: list[Trial]) -> dict[str, int]:
    """How many of the tool arm's trials got through each stage, and all those before it."""
    offered = by_arm(trials).get("tool", [])
    called = [
        trial
        for trial in offered
        if trial.conversation.steps or trial.conversation.ending == "rejected_call"
    ]
    rightly = [trial for trial in called if called_rightly(trial.problem, trial.conversation)]
    return {
        "offered": len(offered),
        "called": len(called),
        "with the right arguments": len(rightly),
        "result reported faithfully": score(rightly).right,
    }


def causes(trials: Iterable[Trial]) -> list[tuple[str, int]]:
    counts = Counter(trial.cause for trial in trials if trial.cause)
    return sorted(counts.items(), key=lambda item: (-item[1], item[0]))


class Usage(NamedTuple):
    input_tokens: int
    output_tokens: int
    unknown: int
    """Trials whose server gave no count."""


def usage(trials: list[Trial]) -> Usage:
    counts = [(trial.usage.input_tokens, trial.usage.output_tokens) for trial in trials]
    known = [(read, made) for read, made in counts if read is not None and made is not None]
    return Usage(
        sum(read for read, _ in known), sum(made for _, made in known), len(counts) - len(known)
    )


def served_by(trials: Iterable[Trial]) -> list[str]:
    return sorted({name for trial in trials if (name := trial.conversation.served_by)})
