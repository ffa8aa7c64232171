"""Why a trial was missed. In each function the first cause that fits is the one given."""

from decimal import ROUND_DOWN, ROUND_HALF_EVEN, ROUND_HALF_UP, Context, Decimal

from arithmeval.core.digits import ROUGH
from arithmeval.core.tolerance import Tolerance
from arithmeval.core.trial import Conversation
from arithmeval.grading import notation
from arithmeval.tools.calculate import asked_by
from generators.problem import Problem, significant_digits


def why_no_answer(conversation: Conversation) -> str:
    if conversation.ending != "finished":
        return conversation.ending
    text = notation.without_reasoning(conversation.text)
    if not text.strip():
        return "empty"
    return "leaked_call" if notation.holds_a_call(text) else "no_number"


def why_wrong_unaided(problem: Problem, answer: Decimal, tolerance: Tolerance) -> str:
    expected = problem.result
    passing = tolerance.around(expected)
    if answer.copy_negate() == passing:
        return "sign"
    if answer in (problem.first, problem.second) or (
        problem.operator == "-" and answer.copy_negate() == problem.second
    ):
        return "dropped_operand"
    places = expected.adjusted() - answer.adjusted()
    if answer and any(ROUGH.scaleb(answer, places + near) == passing for near in (-1, 0, 1)):
        return "magnitude"
    return "rounded" if is_rounding_of(expected, answer) else "digits"


def why_wrong_with_tool(problem: Problem, answer: Decimal, conversation: Conversation) -> str:
    if not conversation.calls:
        return "tool_not_called"
    if called_rightly(problem, conversation):
        return "result_rounded" if is_rounding_of(problem.result, answer) else "result_ignored"
    valid = [asked for call in conversation.calls if (asked := asked_by(call))]
    if not valid:
        return "bad_call"
    if valid[-1].operator != problem.operator:
        return "wrong_operator"
    swapped = (valid[-1].second, valid[-1].first) == (problem.first, problem.second)
    return "swapped_operands" if swapped else "wrong_operand"


def called_rightly(problem: Problem, conversation: Conversation) -> bool:
    """Any call with the question's own result is right, so `b + a` and `a + (-b)` are."""
    asked = (asked_by(call) for call in conversation.calls)
    return any(call is not None and call.result == problem.result for call in asked)


def is_rounding_of(exact: Decimal, answer: Decimal) -> bool:
    """Whether the answer is the exact value rounded or cut off at the answer's last digit."""
    if not answer:
        # "0.00" is a rounding of 0.0003, but a bare "0" is only a guess.
        return answer.adjusted() < 0 and exact.adjusted() < answer.adjusted()
    digits = significant_digits(answer)
    modes = (ROUND_HALF_EVEN, ROUND_HALF_UP, ROUND_DOWN)
    return any(Context(prec=digits, rounding=mode).plus(exact) == answer for mode in modes)
