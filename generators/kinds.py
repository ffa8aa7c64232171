"""The kinds of problem, and each one again from the text that a file keeps of it."""

from .problem import Problem, as_operand

AnyProblem = Problem


def restore(
    text: str,
    answer: str | None = None,
    *,
    distribution: str = "custom",
    index: int = 0,
    tag: str | None = None,
) -> AnyProblem:
    """The inverse of `str(problem)`."""
    first, operator, second = text.split(" ")
    operands = as_operand(first), operator, as_operand(second.strip("()"))
    return Problem(*operands, distribution=distribution, index=index, tag=tag)
