"""What a run would score under other tolerances."""

from bisect import bisect_left
from decimal import Decimal

from arithmeval.core.tolerance import Tolerance
from arithmeval.core.trial import Trial
from arithmeval.stats import summary
from generators import AnyProblem, Problem

LADDER = (*(Decimal(f"1e-{power}") for power in range(1, 13)), Decimal(0))
_TOLERANCES = [Tolerance(relative=relative) for relative in LADDER]


def curves(trials: list[Trial]) -> dict[str, list[float]]:
    """The share passed at each step of LADDER, by each arm and by two ways of guessing.

    The guess of the larger operand covers only the problems that have two.
    """
    problems = list({trial.problem: None for trial in trials})
    answers: dict[str, list[tuple[AnyProblem, Decimal | None]]] = {
        arm: [(trial.problem, trial.answer) for trial in members]
        for arm, members in summary.by_arm(trials).items()
    }
    answers["repeat the larger operand"] = [
        (each, max(each.first, each.second, key=Decimal.copy_abs))
        for each in problems
        if isinstance(each, Problem)
    ]
    answers["answer 0"] = [(each, Decimal(0)) for each in problems]
    return {name: _shares(pairs) for name, pairs in answers.items() if pairs}


def _shares(pairs: list[tuple[AnyProblem, Decimal | None]]) -> list[float]:
    passed = [_steps_passed(problem.result, answer) for problem, answer in pairs]
    return [sum(steps > step for steps in passed) / len(pairs) for step in range(len(LADDER))]


def _steps_passed(result: Decimal, answer: Decimal | None) -> int:
    return bisect_left(_TOLERANCES, True, key=lambda each: answer != each.around(result))
