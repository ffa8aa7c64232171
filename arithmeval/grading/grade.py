"""From a conversation to its verdict."""

from dataclasses import replace
from decimal import Decimal

from arithmeval.core.arm import ArmSpec
from arithmeval.core.digits import ROUGH
from arithmeval.core.results import Results
from arithmeval.core.tolerance import Around, Tolerance
from arithmeval.core.trial import Conversation, Trial, TrialKey
from arithmeval.grading import causes, durations, units
from arithmeval.grading.answer import NO_QUESTION, read
from arithmeval.grading.location import NotFound, locate
from arithmeval.grading.ranking import Reading
from arithmeval.grading.request import request_in
from arithmeval.quantities.quantity import Quantity
from generators import AnyProblem, Question

GRADING = 3
"""Raise this with any change that can give a recorded reply another outcome."""


def grade(key: TrialKey, arm: ArmSpec, conversation: Conversation, tolerance: Tolerance) -> Trial:
    """Judge a conversation. It is correct just if `answer == tolerance.around(problem.result)`."""
    problem = key.problem
    if conversation.ending == "rejected_call":
        return Trial(key=key, conversation=conversation, outcome="wrong", cause="bad_call")
    try:
        reading = _read(problem, arm, conversation)
    except NotFound as missing:
        return Trial(key=key, conversation=conversation, outcome="no_answer", cause=missing.cause)
    if reading is None:
        cause = causes.why_no_answer(conversation, arm)
        return Trial(key=key, conversation=conversation, outcome="no_answer", cause=cause)
    passing = tolerance.around(problem.result)
    quantity = _as_asked(reading, problem, passing)
    answer = _value(quantity, problem, passing)
    conflict = units.conflict(quantity, problem) if isinstance(problem, Question) else None
    if answer == passing and not conflict:
        return Trial(key=key, conversation=conversation, outcome="correct", answer=answer)
    return Trial(
        key=key,
        conversation=conversation,
        outcome="wrong",
        # €790 is not a number of pounds, and as 790 it would pass the suite's own comparison.
        answer=None if conflict else answer,
        cause=conflict or causes.why_wrong(problem, quantity, answer, arm, conversation, tolerance),
        doubtful=_is_doubtful(reading, problem, passing),
    )


def _read(problem: AnyProblem, arm: ArmSpec, conversation: Conversation) -> Reading | None:
    # A reply that was cut off may end in half a number, so only a finished one is read.
    if conversation.ending != "finished" or not conversation.text.strip():
        return None
    request = request_in(problem.text) if isinstance(problem, Question) else NO_QUESTION
    return read(locate(conversation.text, arm), request)


def _as_asked(reading: Reading, problem: AnyProblem, passing: Around) -> Quantity:
    """The chosen number. A time is converted as asked, or else counts in each unit given."""
    if not isinstance(problem, Question):
        return reading.chosen.quantity
    if converted := durations.as_asked(reading.chosen, request_in(problem.text)):
        return converted
    fitting = (each for each in reading.restatements if each.amount == passing)
    return next(fitting, reading.chosen.quantity)


def _value(quantity: Quantity, problem: AnyProblem, passing: Around) -> Decimal:
    """The chosen number in the answer's terms. Where it has several values, the nearest counts."""
    if not isinstance(problem, Question):
        return quantity.value
    values = units.values(quantity, problem, request_in(problem.text))
    if passing in values:
        return next(each for each in values if each == passing)
    # A miss keeps its likeliest sign, and only its scale is matched to the answer's.
    alike = [each for each in values if each.is_signed() == values[0].is_signed()]
    size = passing.centre.copy_abs()
    return min(alike, key=lambda each: _distance(each.copy_abs(), size))


def _distance(one: Decimal, other: Decimal) -> Decimal:
    """The ratio of the larger size to the smaller, or 0 if either is zero."""
    return ROUGH.divide(max(one, other), min(one, other)) if one and other else Decimal(0)


def _is_doubtful(reading: Reading, problem: AnyProblem, passing: Around) -> bool:
    """Whether another fair reading of a missed reply would pass."""
    if not isinstance(problem, Question):
        return any(rival.value == passing for rival in reading.rivals)
    request = request_in(problem.text)
    return any(
        passing in units.generous_values(quantity, problem, request)
        for quantity in (reading.chosen.quantity, *reading.rivals)
        if not units.conflict(quantity, problem)
    )


def regrade(results: Results, tolerance: Tolerance) -> Results:
    """Grade the same conversations under another tolerance, and drop the run's verdict.

    Searches and horizons stay as they are: each of their outcomes chose what was asked next.
    """
    trials = [
        grade(trial.key, results.arm(trial.arm), trial.conversation, tolerance)
        if trial.measured
        else trial
        for trial in results.trials
    ]
    return replace(results, tolerance=tolerance, trials=trials, verdict=None)
