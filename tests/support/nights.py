"""Nights made up for tests of the history."""

from dataclasses import replace
from datetime import date, timedelta

from arithmeval.core.night import History, Night
from arithmeval.core.results import Verdict
from arithmeval.core.selection import Selection
from arithmeval.core.trial import Conversation, Trial, TrialKey
from tests.support.trials import results

PROBLEMS = Selection(cases=6).draw()
DIVISIONS = [problem for problem in PROBLEMS if problem.operator == "/"]


def answers(missed=(), problems=PROBLEMS, samples=1, text="", version="v1"):
    """The plain arm is always right, and the tool arm is right but for `missed`."""
    talk, missed = Conversation(question="", text=text, served_by=version), set(missed)
    return [
        Trial(
            key=TrialKey(arm, problem, sample),
            conversation=talk,
            outcome="wrong" if arm == "tool" and problem in missed else "correct",
        )
        for arm in ("plain", "tool")
        for problem in problems
        for sample in range(samples)
    ]


def run(day, trials, *, status=0, baseline=(), **about):
    """A live run's results, on that day of January 2027."""
    recorded = f"{date(2027, 1, 1) + timedelta(day - 1)}T03:17:00Z"
    verdict = Verdict(status=status, baseline=tuple(baseline))
    return replace(results(trials, recorded=recorded, **about), verdict=verdict)


def month(*nights):
    """Each night is its trials, or else the keyword arguments of `run`."""
    given = (each if isinstance(each, dict) else {"trials": each} for each in nights)
    return History(nights=[Night.of(run(day, **each)) for day, each in enumerate(given, 1)])
