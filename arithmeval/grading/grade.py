"""From a conversation to its verdict."""

from dataclasses import replace
from decimal import Decimal

from arithmeval.core.arm import ArmSpec
from arithmeval.core.results import Results
from arithmeval.core.tolerance import Tolerance
from arithmeval.core.trial import Conversation, Outcome, Trial, TrialKey
from arithmeval.grading import causes
from arithmeval.grading.answer import read
from generators import AnyProblem, shift

GRADING = 2
"""Raise this with any change that can give a recorded reply another outcome."""


def grade(key: TrialKey, arm: ArmSpec, conversation: Conversation, tolerance: Tolerance) -> Trial:
    problem = key.problem
    # A reply that was cut off may end in half a number, so only a finished one is read.
    finished = conversation.ending == "finished"
    answer = _answer(problem, conversation.text, tolerance) if finished else None
    outcome: Outcome
    cause: str | None
    if conversation.ending == "rejected_call":
        outcome, cause = "wrong", "bad_call"
    elif answer is None:
        outcome, cause = "no_answer", causes.why_no_answer(conversation, arm)
    elif answer == tolerance.around(problem.result):
        outcome, cause = "correct", None
    elif arm.tools:
        outcome, cause = (
            "wrong",
            causes.why_wrong_with_tool(problem, answer, conversation, tolerance),
        )
    else:
        outcome, cause = "wrong", causes.why_wrong_unaided(problem, answer, tolerance)
    return Trial(
        key=key,
        conversation=conversation,
        outcome=outcome,
        answer=answer,
        cause=cause,
    )


def _answer(problem: AnyProblem, text: str, tolerance: Tolerance) -> Decimal | None:
    found = read(text)
    if found is None:
        return None
    # A question that asks "what percent" may have 25 for its answer, as well as 0.25.
    if found.percent and problem.terms is None:
        points = shift(found.value, 2)
        return points if points == tolerance.around(problem.result) else found.value
    return found.value


def regrade(results: Results, tolerance: Tolerance) -> Results:
    """The same conversations under another tolerance, with no verdict, since none judged them.

    Searches and horizons stay as they are: each of their outcomes chose what was asked next.
    """
    trials = [
        grade(trial.key, results.arm(trial.arm), trial.conversation, tolerance)
        if trial.measured
        else trial
        for trial in results.trials
    ]
    return replace(results, tolerance=tolerance, trials=trials, verdict=None)
