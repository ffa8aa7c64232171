"""Seeded problems. Each has a random stream of its own, so a larger run contains a smaller."""

from random import Random

from .distributions import Distribution
from .problem import OPERATORS, Problem

_TRIES_FOR_A_DIVISOR = 1000


def draw_problem(distribution: Distribution, operator: str, *, seed: int, index: int) -> Problem:
    rng = Random(f"{seed}/{distribution.name}/{operator}/{index}")
    first = distribution.draw(rng)
    for _ in range(_TRIES_FOR_A_DIVISOR):
        second = distribution.draw(rng)
        if second or operator != "/":
            return Problem(first, operator, second, distribution=distribution.name, index=index)
    raise ValueError(f"{distribution.name!r} gives only zero, which cannot be a divisor")


def draw_problems(distribution: Distribution, *, seed: int, cases: int) -> list[Problem]:
    """`cases` problems for each of the four operators."""
    return [
        draw_problem(distribution, operator, seed=seed, index=index)
        for operator in OPERATORS
        for index in range(cases)
    ]
