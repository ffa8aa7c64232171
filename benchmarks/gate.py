"""Simulates nights of a wavering model, and counts how often the real gate fires."""

import argparse
from collections.abc import Callable
from random import Random

from arithmeval.core.results import DEFAULT_ALPHA
from arithmeval.core.selection import Selection
from arithmeval.core.trial import Conversation, Trial, TrialKey
from arithmeval.report.document import Grid, as_markdown
from arithmeval.stats.comparison import compare

ACCURACY = 0.7
FLIPS = 0.2
DROP = 0.2
# The chance that a right answer is lost anew, by what has gone wrong.
FAULTS: dict[str, Callable[[Trial], float]] = {
    "false alarms": lambda _: 0,
    "20-point drop in one arm": lambda trial: DROP / ACCURACY * (trial.arm == "tool"),
    "one dead operator": lambda trial: trial.arm == "tool" and trial.problem.operator == "/",
}


def share_of_nights_fired(cases: int, fault: str, nights: int) -> float:
    """Each night has a baseline of its own, so the result hangs on no lucky one."""
    rng = Random(f"{cases}/{fault}")
    talk = Conversation(question="")
    versions = [
        [
            Trial(key=TrialKey(arm, problem), conversation=talk, outcome=o)
            for o in ("wrong", "correct")
        ]
        for arm in ("plain", "tool")
        for problem in Selection(cases=cases).draw()
    ]
    # As many flip each way, so that noise alone leaves the accuracy where it was.
    stays_right = {True: 1 - FLIPS / 2 / ACCURACY, False: FLIPS / 2 / (1 - ACCURACY)}
    survives = [1 - FAULTS[fault](pair[0]) for pair in versions]
    fired = 0
    for _ in range(nights):
        before = [pair[rng.random() < ACCURACY] for pair in versions]
        after = [
            pair[rng.random() < stays_right[old.correct] * chance]
            for pair, old, chance in zip(versions, before, survives, strict=True)
        ]
        fired += bool(compare(before, after, alpha=DEFAULT_ALPHA).drops)
    return fired / nights


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nights", type=int, default=2000)
    parser.add_argument("--cases", type=int, nargs="+", default=[12, 25, 50])
    arguments = parser.parse_args()
    rows = [["problems", *FAULTS]]
    for cases in arguments.cases:
        shares = (share_of_nights_fired(cases, fault, arguments.nights) for fault in FAULTS)
        rows.append([str(8 * cases), *(f"{share:.2%}" for share in shares)])
    print(as_markdown([Grid(rows)]))


if __name__ == "__main__":
    main()
