"""Seeded problems. Each has a random stream of its own, so a larger run contains a smaller."""

import math
from decimal import Decimal
from random import Random

from .distributions import Distribution
from .expression import Expression
from .kinds import from_postfix
from .problem import OPERATORS, Problem
from .syntax import Postfix, work_out

MAX_TERMS = 12
_TRIES_FOR_A_DIVISOR = 1000
# Sums of floats are off by about this much, which is no part of what a function meant to give.
_FLOAT_NOISE = 1e-14


class _Stream:
    """The draws of one problem."""

    def __init__(self, distribution: Distribution, seed: str) -> None:
        self._distribution = distribution
        self._rng = Random(seed)
        self.rounded: list[tuple[float | Decimal, Decimal]] = []

    def operation(self, operator: str, terms: int) -> Postfix:
        # Two terms spend no draw on their shape, so they stay the problems that were recorded.
        on_the_left = 1 if terms == 2 else 1 + int(self._rng.random() * (terms - 1))
        left = self._part(on_the_left)
        for _ in range(_TRIES_FOR_A_DIVISOR):
            right = self._part(terms - on_the_left)
            if operator != "/" or work_out(right)[0]:
                return *left, *right, operator
        raise ValueError(f"{self._distribution.name!r} gives only zero, which cannot be a divisor")

    def _part(self, terms: int) -> Postfix:
        if terms > 1:
            return self.operation(list(OPERATORS)[int(self._rng.random() * len(OPERATORS))], terms)
        value = self._distribution.draw_unrounded(self._rng)
        operand = self._distribution.round(value)
        noisy = isinstance(value, float) and math.isclose(value, operand, rel_tol=_FLOAT_NOISE)
        if not noisy and operand != Decimal(value):
            self.rounded.append((value, operand))
        return (operand,)


def check_terms(terms: int) -> None:
    if not 2 <= terms <= MAX_TERMS:
        raise ValueError(f"terms={terms!r} must be from 2 to {MAX_TERMS}")


def _stream(
    distribution: Distribution, operator: str, seed: int, index: int, terms: int
) -> _Stream:
    check_terms(terms)
    name = f"{seed}/{distribution.name}/{operator}/{index}"
    return _Stream(distribution, name if terms == 2 else f"{name}/{terms}")


def draw_problem(
    distribution: Distribution, operator: str, *, seed: int, index: int, terms: int = 2
) -> Problem | Expression:
    postfix = _stream(distribution, operator, seed, index, terms).operation(operator, terms)
    return from_postfix(postfix, distribution=distribution.name, index=index)


def draw_problems(
    distribution: Distribution, *, seed: int, cases: int, terms: int = 2
) -> list[Problem | Expression]:
    """`cases` problems of `terms` operands for each outermost operator."""
    return [
        draw_problem(distribution, operator, seed=seed, index=index, terms=terms)
        for operator in OPERATORS
        for index in range(cases)
    ]


def first_rounded(
    distribution: Distribution, *, seed: int, cases: int, terms: int = 2
) -> tuple[float | Decimal, Decimal] | None:
    """The first drawn value that rounding changes, and what it becomes."""
    for operator in OPERATORS:
        for index in range(cases):
            stream = _stream(distribution, operator, seed, index, terms)
            stream.operation(operator, terms)
            if stream.rounded:
                return stream.rounded[0]
    return None
