"""Seeded problems in whole numbers of a given size, whose results are whole numbers too."""

from decimal import Decimal
from random import Random

from .problem import OPERATORS, Problem

MOST_DIGITS = 50
_NAME = "integer"


def draw_whole(operator: str, digits: int, *, seed: int, index: int) -> Problem:
    """A problem whose longer operand has `digits` digits.

    A divisor has half as many, rounded up; any other second operand has as many. No operand is 1
    or ends in 0, and no difference is 0 or quotient 1: such problems are easier than their size.
    """
    if operator not in OPERATORS:
        raise ValueError(f"operator={operator!r} must be one of + - * /")
    if not 1 <= digits <= MOST_DIGITS:
        raise ValueError(f"digits={digits!r} must be from 1 to {MOST_DIGITS}")
    rng = Random(f"{seed}/whole/{digits}/{operator}/{index}")
    while True:
        first, second = _operands(rng, operator, digits)
        cancels = first == second and operator in "-/"
        if second > 1 and first > 1 and first % 10 and second % 10 and not cancels:
            name = f"{_NAME}{digits}"
            return Problem(
                Decimal(first), operator, Decimal(second), distribution=name, index=index
            )


def size_of(distribution: str) -> int:
    """The `digits` that a problem was drawn with, from the name of its distribution."""
    return int(distribution.removeprefix(_NAME))


def _operands(rng: Random, operator: str, digits: int) -> tuple[int, int]:
    least, bound = 10 ** (digits - 1), 10**digits
    if operator == "/":
        half = (digits + 1) // 2
        divisor = rng.randrange(10 ** (half - 1), 10**half)
        quotient = rng.randint((least - 1) // divisor + 1, (bound - 1) // divisor)
        return quotient * divisor, divisor
    first, second = rng.randrange(least, bound), rng.randrange(least, bound)
    return (second, first) if operator == "-" and first < second else (first, second)
