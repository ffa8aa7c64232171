"""A trial: one problem put to one model in one arm, with its verdict."""

from dataclasses import dataclass
from decimal import Decimal

from arithmeval.conversation.types import Conversation
from arithmeval.core.tolerance import Tolerance
from arithmeval.grading import causes
from arithmeval.grading.answer import extract_answer
from generators import Problem

MEASURED_OUTCOMES = ("correct", "wrong", "no_answer")


@dataclass(frozen=True, slots=True, kw_only=True)
class Trial:
    """What `model.ask` returns."""

    problem: Problem
    arm: str
    conversation: Conversation
    outcome: str
    answer: Decimal | None = None
    cause: str | None = None
    error: str | None = None

    @property
    def text(self) -> str:
        return self.conversation.text

    @property
    def correct(self) -> bool:
        return self.outcome == "correct"

    @property
    def measured(self) -> bool:
        return self.outcome != "error"

    @property
    def correct_digits(self) -> int | None:
        if self.answer is None:
            return None
        return causes.correct_digits(self.problem.result, self.answer)


def grade(problem: Problem, arm: str, conversation: Conversation, tolerance: Tolerance) -> Trial:
    # A reply that was cut off may end in half a number, so only a finished one is read.
    answer = extract_answer(conversation.text) if conversation.ending == "finished" else None
    cause: str | None
    if conversation.ending == "rejected_call":
        outcome, cause = "wrong", "bad_call"
    elif answer is None:
        outcome, cause = "no_answer", causes.why_no_answer(conversation)
    elif answer == tolerance.around(problem.result):
        outcome, cause = "correct", None
    elif arm == "tool":
        outcome, cause = "wrong", causes.why_wrong_with_tool(problem, answer, conversation)
    else:
        outcome, cause = "wrong", causes.why_wrong_unaided(problem, answer, tolerance)
    return Trial(
        problem=problem,
        arm=arm,
        conversation=conversation,
        outcome=outcome,
        answer=answer,
        cause=cause,
    )


def errored(problem: Problem, arm: str, error: str) -> Trial:
    nothing = Conversation(question=str(problem))
    return Trial(problem=problem, arm=arm, conversation=nothing, outcome="error", error=error)
