"""Finding one horizon: each next size of operand is chosen from the answers so far."""

from collections.abc import Callable

from arithmeval.core.trial import Trial, TrialKey
from arithmeval.stats.horizon import next_sizes, observations
from generators import AnyProblem, Problem
from generators.distributions import MAX_INTEGER_DIGITS
from generators.whole import draw_whole

AT_A_TIME = 4
_TRIES_AT_ONE_SIZE = 50


def climb(
    arm: str,
    operator: str,
    trials: list[Trial],
    ask: Callable[[list[TrialKey]], list[Trial]],
    *,
    budget: int,
    seed: int,
) -> list[Trial]:
    """`trials` and as many more as the budget allows. The same answers give the same problems."""
    trials = list(trials)
    asked = {trial.problem for trial in trials}
    while len(trials) < budget:
        keys = []
        for digits in next_sizes(observations(trials), min(AT_A_TIME, budget - len(trials))):
            problem = _unasked(operator, digits, seed, asked)
            asked.add(problem)
            keys.append(TrialKey(arm, problem))
        trials += ask(keys)
    return trials


def _unasked(operator: str, digits: int, seed: int, asked: set[AnyProblem]) -> Problem:
    """One conversation counts once, so where small problems run out, the next size is asked."""
    for size in range(digits, MAX_INTEGER_DIGITS + 1):
        start = sum(each.distribution == f"integer{size}" for each in asked)
        for index in range(start, start + _TRIES_AT_ONE_SIZE):
            if (problem := draw_whole(operator, size, seed=seed, index=index)) not in asked:
                return problem
    raise AssertionError("problems of 50 digits cannot run out")
