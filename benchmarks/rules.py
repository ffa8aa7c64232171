"""Simulates rules of failure: how often a planted one is found, and how often a false one is.

Run as `python -m benchmarks.rules`.
"""

import argparse
import time
from collections.abc import Callable, Iterator, Sequence
from itertools import combinations, zip_longest
from random import Random
from typing import Any

from arithmeval.core.selection import Selection
from arithmeval.core.trial import Conversation, Trial, TrialKey
from arithmeval.report.document import Grid, as_markdown
from arithmeval.stats.rules import find_rules
from generators import AnyProblem

INSIDE, OUTSIDE = 0.8, 0.1
FEWEST, MOST = 20, 100
OVERLAP = 0.8
"""A rule is found if this share of the problems that it or the planted one covers are in both."""

Test = Callable[[Any], bool]


def _carries(problem: Any) -> bool:
    if problem.operator != "+" or (problem.first < 0) != (problem.second < 0):
        return False
    columns = (reversed(f"{abs(each):.12f}".replace(".", "")) for each in problem.operands)
    return any(int(a) + int(b) > 9 for a, b in zip_longest(*columns, fillvalue="0"))


# These are written apart from the product's table, so that a fault in it shows here.
CONDITIONS: dict[str, Test] = {
    "+": lambda p: p.operator == "+",
    "-": lambda p: p.operator == "-",
    "*": lambda p: p.operator == "*",
    "/": lambda p: p.operator == "/",
    "first negative": lambda p: p.first < 0,
    "second negative": lambda p: p.second < 0,
    "opposite signs": lambda p: (p.first < 0) != (p.second < 0),
    "first large": lambda p: abs(p.first) >= 100,
    "second small": lambda p: abs(p.second) < 1,
    "first has 5 decimals": lambda p: p.first.as_tuple().exponent <= -5,
    "second larger": lambda p: abs(p.second) > abs(p.first),
    "far apart": lambda p: abs(p.first.adjusted() - p.second.adjusted()) >= 3,
    "result negative": lambda p: p.result < 0,
    "result large": lambda p: abs(p.result) >= 1000,
    "carry": _carries,
}


def simulate(
    problems: Sequence[AnyProblem],
    chance: Callable[[AnyProblem], float],
    rng: Random,
    *,
    arm: str = "plain",
    samples: int = 1,
) -> list[Trial]:
    """`chance` gives a problem's chance of being missed, and is called once for each."""
    talk = Conversation(question="")
    return [
        Trial(
            key=TrialKey(arm, problem, sample),
            conversation=talk,
            outcome="wrong" if rng.random() < missed else "correct",
        )
        for problem, missed in zip(problems, map(chance, problems), strict=True)
        for sample in range(samples)
    ]


def planted(length: int, runs: int) -> Iterator[tuple[float, int]]:
    """For each run, how well the first rule overlaps the planted one, and the number of rules.

    Three other arms miss at random, and take their share of the allowed false findings.
    """
    rng = Random(f"planted {length}")
    choices = list(combinations(CONDITIONS.values(), length))
    for seed in range(runs):
        problems = Selection(seed=seed).draw()
        inside: set[AnyProblem] = set()
        while not FEWEST <= len(inside) <= MOST:
            tests = rng.choice(choices)
            inside = {each for each in problems if all(test(each) for test in tests)}
        chances = {each: INSIDE if each in inside else OUTSIDE for each in problems}
        trials = simulate(problems, chances.__getitem__, rng)
        for arm in "bcd":
            trials += simulate(problems, lambda _: OUTSIDE, rng, arm=arm)
        rules = [rule for rule in find_rules(trials) if rule.arm == "plain"]
        truth, found = set(map(str, inside)), set(rules[0].problems if rules else ())
        yield len(truth & found) / len(truth | found), len(rules)


def false_findings(runs: int, *, rate: float, arms: int, samples: int) -> int:
    """How many runs give any rule. With samples, some problems are harder, but for no reason."""
    rng = Random(f"random {rate} {arms} {samples}")

    def chance(_: AnyProblem) -> float:
        return rng.betavariate(rate, 1 - rate) if samples > 1 else rate

    found = 0
    for seed in range(runs):
        problems = Selection(seed=seed).draw()
        each = (simulate(problems, chance, rng, arm=str(n), samples=samples) for n in range(arms))
        found += bool(find_rules([trial for trials in each for trial in trials]))
    return found


def seconds(problems: int, arms: int) -> float:
    rng, drawn = Random(0), Selection(cases=problems // 8).draw()

    def chance(problem: Any) -> float:
        return INSIDE if problem.operator == "+" and problem.second < 0 else OUTSIDE

    trials = [each for n in range(arms) for each in simulate(drawn, chance, rng, arm=str(n))]
    started = time.process_time()
    find_rules(trials)
    return time.process_time() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=300)
    runs = parser.parse_args().runs
    power = [["planted conditions", "found", "found exactly", "with a further rule"]]
    for length in 1, 2:
        found = list(planted(length, runs))
        counts = (
            sum(overlap >= OVERLAP for overlap, _ in found),
            sum(overlap == 1 for overlap, _ in found),
            sum(rules > 1 for _, rules in found),
        )
        power.append([str(length), *(f"{each / runs:.1%}" for each in counts)])
    level = [["missed at random", "arms", "samples", "runs with a rule"]]
    for rate, arms, samples in (0.1, 1, 1), (0.5, 1, 1), (0.3, 4, 1), (0.3, 2, 5):
        share = false_findings(runs, rate=rate, arms=arms, samples=samples) / runs
        level.append([f"{rate:.0%}", str(arms), str(samples), f"{share:.1%}"])
    speed = [["problems", "arms", "CPU seconds"]]
    for problems, arms in (200, 4), (10_000, 2), (20_000, 1):
        speed.append([f"{problems:,}", str(arms), f"{seconds(problems, arms):.2f}"])
    print(as_markdown([Grid(power), Grid(level), Grid(speed)]))


if __name__ == "__main__":
    main()
