"""The kinds of problem, and each one again from the text that a file keeps of it."""

from decimal import Decimal
from typing import Any

from .expression import Expression
from .problem import Problem
from .question import Question
from .syntax import NotArithmetic, Postfix, parse, write

AnyProblem = Problem | Expression | Question


def from_postfix(postfix: Postfix, **origin: Any) -> Problem | Expression:
    """`origin` may hold the distribution, the index and the tag."""
    match postfix:
        case [Decimal()]:
            raise NotArithmetic("it is a number with no operator")
        case [Decimal() as first, Decimal() as second, str(operator)]:
            return Problem(first, operator, second, **origin)
    return Expression(write(postfix), **origin)


def details_of(problem: AnyProblem) -> dict[str, Any]:
    return problem.details if isinstance(problem, Question) else {}


def restore(
    text: str,
    answer: str | None = None,
    details: dict[str, Any] | None = None,
    *,
    distribution: str = "custom",
    index: int = 0,
    tag: str | None = None,
) -> AnyProblem:
    """The inverse of `str(problem)`. A question also needs its answer as text, and its details."""
    origin: dict[str, Any] = {"distribution": distribution, "index": index, "tag": tag}
    # The constructors read numbers from text.
    parts: list[Any] = text.split(" ") if answer is None else [text, answer]
    if answer is not None:
        return Question(parts[0], parts[1], **origin, **(details or {}))
    if len(parts) == 3 and "(" not in parts[0]:
        return Problem(parts[0], parts[1], parts[2].strip("()"), **origin)
    return from_postfix(parse(text), **origin)
