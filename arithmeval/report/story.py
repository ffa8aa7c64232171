"""One trial or one search, told whole."""

import json
import sys
from decimal import Context, Decimal

from arithmeval.core.formatting import numeral
from arithmeval.core.results import Search
from arithmeval.core.tolerance import Tolerance
from arithmeval.core.tool import Call
from arithmeval.core.trial import Trial
from arithmeval.grading.causes import first_wrong_call
from arithmeval.quantities.quantity import SYMBOLS
from arithmeval.report.document import LONGEST_QUOTE, quoted, visible
from arithmeval.tools.calculate import asked_by
from arithmeval.tools.calls import parse_arguments
from generators import AnyProblem, Problem, Question

CAUSES = {
    "rounded": "rounded: the leading digits are right, but too few",
    "sign": "sign: the right digits with the wrong sign",
    "magnitude": "magnitude: off by a power of ten",
    "dropped_operand": "dropped operand: the answer is one of the operands",
    "digits": "digits: the number is wrong, and not only in its sign, size or rounding",
    "unrounded": "unrounded: it rounds to the expected whole number, which must be given exactly",
    "scale": "scale: the right digits in the wrong scale, such as billions for millions",
    "currency": "currency: the answer is in another currency",
    "unit": "unit: a percentage was given for an amount of money, or the reverse",
    "tool_not_called": "tool not called: the model worked it out unaided",
    "bad_call": "bad call: every call ended in an error",
    "wrong_operator": "wrong operator",
    "wrong_operand": "wrong operand: the call changed a number",
    "swapped_operands": "swapped operands: the call reversed their order",
    "wrong_step": "wrong step",
    "wrong_result": "wrong result: no call gave the right one",
    "result_rounded": "result rounded: the tool's output was right, and the model rounded it",
    "result_ignored": "result ignored: the tool's output was right, the answer is not",
    "empty": "empty: the reply has no text",
    "refused": "refused: the model declined",
    "truncated": "truncated: a token limit or the server cut the reply off",
    "leaked_call": "leaked call: the call was written as text",
    "too_many_calls": "too many calls: the model never stopped calling",
    "no_number": "no number: the reply states none",
    "no_field": "no field: the reply has no JSON with a value at the arm's answer_field",
    "no_match": "no match: nothing in the reply matches the arm's answer_pattern",
}
_NOT_COMPARABLE = {"currency": "another currency", "unit": "another unit"}


def tell(trial: Trial, tolerance: Tolerance, *, whole: bool = False) -> str:
    rows = (f"  {label:<9} {text}" for label, text in events(trial, tolerance, whole=whole))
    question = quoted(trial.conversation.question, sys.maxsize if whole else LONGEST_QUOTE)
    return "\n".join([question[1:-1], *rows])


def events(trial: Trial, tolerance: Tolerance, *, whole: bool = False) -> list[tuple[str, str]]:
    if not trial.measured:
        return [("error", visible(trial.error or "unknown"))]
    rows = []
    longest = sys.maxsize if whole else LONGEST_QUOTE
    for step in trial.conversation.steps:
        if step.said.strip():
            rows.append(("said", quoted(step.said, longest)))
        rows += [("called", describe_call(call, longest)) for call in step.calls]
    rows.append(("replied", quoted(trial.text, longest)))
    return rows + verdict(trial, tolerance)


def shown_result(problem: AnyProblem, tolerance: Tolerance) -> Decimal:
    """Under the default tolerance, ten digits of a quotient suffice, unless it is whole."""
    result = problem.result
    if result.divides and not result.stated and tolerance.relative is None:
        whole_digits = result.adjusted() + 1
        return Context(prec=max(10, whole_digits + 1)).plus(result)
    return result


def verdict(trial: Trial, tolerance: Tolerance) -> list[tuple[str, str]]:
    problem = trial.problem
    expected = shown_result(problem, tolerance)
    unit = problem.unit if isinstance(problem, Question) else ""
    got = _NOT_COMPARABLE.get(trial.cause or "", "no answer")
    if trial.answer is not None:
        got = _with_unit(quoted(numeral(trial.answer), 80)[1:-1], unit)
    within = tolerance.describe_for(problem.result)
    rows = [("expected", f"{_with_unit(numeral(expected), unit)} within {within}, got {got}")]
    rows.append(("verdict", "correct") if trial.correct else ("cause", explain(trial)))
    if trial.doubtful:
        rows.append(("doubtful", "another fair reading of this reply would pass"))
    return rows


def _with_unit(number: str, unit: str) -> str:
    if unit and unit in SYMBOLS:
        return f"-{unit}{number[1:]}" if number.startswith("-") else f"{unit}{number}"
    return f"{number} {unit}" if unit.isalpha() else f"{number}{unit}"


def explain(trial: Trial) -> str:
    words = CAUSES.get(trial.cause or "", visible(trial.cause or trial.outcome))
    if isinstance(trial.problem, Problem):
        asked = [problem for call in trial.conversation.calls if (problem := asked_by(call))]
        if trial.cause == "wrong_operator" and asked:
            return f"{words}: asked for {trial.problem.operator}, called {asked[-1].operator}"
    elif call := first_wrong_call(trial.problem, trial.conversation):
        return f"{words}; the first wrong call is {describe_call(call, LONGEST_QUOTE)}"
    return words


def describe_call(call: Call, longest: int) -> str:
    arguments = call.arguments
    values = list((parse_arguments(arguments) or {}).values())
    if asked := asked_by(call):
        arguments = f'{asked.first:f}, {asked.second:f}, "{asked.operator}"'
    elif len(values) == 1 and isinstance(values[0], str) and not call.failed:
        arguments = json.dumps(values[0], ensure_ascii=False)
    return quoted(f"{call.name}({arguments}) → {call.output}", longest)[1:-1]


def tell_search(search: Search, tolerance: Tolerance, *, whole: bool = False) -> str:
    misses = {"Smallest miss:": search.smallest, "First miss:": search.first}
    if search.first == search.smallest:
        misses = {"First and smallest miss:": search.first}
    parts = []
    for title, trials in misses.items():
        if trials:
            parts += [title, *(tell(trial, tolerance, whole=whole) for trial in trials)]
    return "\n".join(parts)


def example(trials: tuple[Trial, ...]) -> str:
    """The problems that one example of a search asked."""
    return " against ".join(str(trial.problem) for trial in trials)
