"""Hypothesis strategies for operands and problems."""

from decimal import Decimal

from hypothesis import strategies as st

from .distributions import Distribution
from .problem import OPERATORS, Problem, as_operand

__all__ = ["operands", "problems"]


def operands(distribution: Distribution | str = "linear") -> st.SearchStrategy[Decimal]:
    """Operands inside the distribution's range, never zero.

    They shrink to fewer significant digits, then an exponent nearer zero, then a positive
    sign, and so towards 1. `integer` operands shrink to fewer digits, then smaller ones.
    """
    if isinstance(distribution, str):
        distribution = Distribution(distribution)
    whole = distribution.family == "integer"
    return _operands(distribution.digits, distribution.exponents(), whole)


def problems(
    distribution: Distribution | str = "linear", *, operators: str = "+-*/"
) -> st.SearchStrategy[Problem]:
    """Problems over the given operators. They never divide by zero.

    Operands shrink as `operands` says, and the operator towards the first one given.
    """
    if not operators or not set(operators) <= set(OPERATORS):
        raise ValueError(f"operators={operators!r} must be one or more of + - * /")
    operand = operands(distribution)
    name = distribution if isinstance(distribution, str) else distribution.name
    return st.tuples(st.sampled_from(operators), operand, operand).map(
        lambda drawn: Problem(drawn[1], drawn[0], drawn[2], distribution=name)
    )


@st.composite
def _operands(draw: st.DrawFn, digits: int, exponents: range, whole: bool) -> Decimal:
    # Hypothesis shrinks earlier choices first, so their order is the order of simplicity.
    # Each has a small range: it mixes constants from the source code into larger ones.
    length = draw(st.integers(1, digits))
    exponent = length - 1 if whole else draw(st.integers(exponents[0], exponents[-1]))
    negative = not whole and draw(st.booleans())
    leading, last = draw(st.integers(1, 9)), draw(st.integers(0 if whole else 1, 9))
    # Digits that this length leaves unused are drawn too, so that shortening moves no choice.
    middle = [draw(st.integers(0, 9)) for _ in range(digits - 2)]
    figures = (leading, *middle[: length - 2], last) if length > 1 else (leading,)
    return as_operand(Decimal((negative, figures, exponent - length + 1)))
