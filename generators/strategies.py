"""Hypothesis strategies for operands and problems."""

from decimal import Decimal
from random import Random

from hypothesis import assume, reject
from hypothesis import strategies as st

from .distributions import Distribution, is_searchable
from .draws import check_terms
from .expression import Expression
from .kinds import from_postfix
from .problem import OPERATORS, Problem, as_operand, significant_digits
from .syntax import DivisionByZero, Postfix, work_out
from .template import DrawnQuestion, Range, Template

__all__ = ["expressions", "operands", "problems", "questions"]

_DRAWS_SAMPLED = 200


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
    _check(operators)
    operand = operands(distribution)
    name = distribution if isinstance(distribution, str) else distribution.name
    return st.tuples(st.sampled_from(operators), operand, operand).map(
        lambda drawn: Problem(drawn[1], drawn[0], drawn[2], distribution=name)
    )


def expressions(
    distribution: Distribution | str = "linear", *, operators: str = "+-*/", terms: int = 5
) -> st.SearchStrategy[Problem | Expression]:
    """Expressions of at most `terms` operands. They never divide by zero.

    One shrinks to the smallest of its parts that still fails, which is a `Problem` if it has
    two operands. Operands and operators then shrink as `problems` says.
    """
    _check(operators)
    check_terms(terms)
    name = distribution if isinstance(distribution, str) else distribution.name
    return _whole_or_part(operands(distribution), operators, terms).map(
        lambda postfix: from_postfix(postfix, distribution=name)
    )


def questions(template: Template) -> st.SearchStrategy[DrawnQuestion]:
    """A template's problems. They never divide by zero.

    A number from a range shrinks towards zero, or the end of the range that is nearest to it.
    One from a distribution shrinks as `operands` says.
    """
    values = st.tuples(*map(_values_of, template.sources.values()))
    return values.map(lambda drawn: _filled(template, drawn))


def _values_of(source: Range | Distribution) -> st.SearchStrategy[Decimal]:
    if isinstance(source, Range):
        return st.integers(source.low, source.high).map(source.number)
    if source.family == "integer":
        # Unlike an operand, this keeps its number of digits, as the template says it does.
        return st.integers(10 ** (source.digits - 1), 10**source.digits - 1).map(Decimal)
    if is_searchable(source.name):
        return operands(source)
    # The range of a registered distribution is not known, so some of its draws stand for it.
    rng = Random(source.name)
    drawn = sorted({source.draw(rng) for _ in range(_DRAWS_SAMPLED)})
    drawn.sort(key=lambda value: (significant_digits(value), abs(value.adjusted()), value < 0))
    return st.sampled_from(drawn)


def _filled(template: Template, values: tuple[Decimal, ...]) -> DrawnQuestion:
    try:
        return template.fill(dict(zip(template.sources, values, strict=True)))
    except DivisionByZero:
        reject()


def _check(operators: str) -> None:
    if not operators or not set(operators) <= set(OPERATORS):
        raise ValueError(f"operators={operators!r} must be one or more of + - * /")


@st.composite
def _whole_or_part(
    draw: st.DrawFn, operand: st.SearchStrategy[Decimal], operators: str, terms: int
) -> Postfix:
    # Each shrink costs a request, and Hypothesis lowers the first choices first. A zero here
    # puts one part in the place of the whole, so the parts are tried at once, smallest first.
    choices = [draw(st.integers(0, 9)) for _ in range(terms - 2)]
    parts: list[Postfix] = []

    def operation(spare: int) -> Postfix:
        operator = draw(st.sampled_from(operators))
        sides: list[Postfix] = []
        for _ in range(2):
            sides.append(
                operation(spare - 1) if draw(st.booleans()) and spare else (draw(operand),)
            )
            spare -= len(sides[-1]) // 2
        assume(operator != "/" or work_out(sides[1])[0])
        parts.append((*sides[0], *sides[1], operator))
        return parts[-1]

    whole = operation(terms - 2)
    smallest_first = zip(sorted(parts, key=len), choices, strict=False)
    return next((part for part, choice in smallest_first if not choice), whole)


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
