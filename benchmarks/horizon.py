"""How well ladders find known horizons, in a seeded simulation.

python benchmarks/horizon.py [RUNS]
"""

import sys
from collections import Counter
from collections.abc import Callable
from functools import partial
from math import exp, inf, log
from random import Random
from statistics import NormalDist, median

from arithmeval.core.results import Horizon
from arithmeval.report.document import Grid, as_markdown
from arithmeval.stats.horizon import estimate, next_sizes
from generators.whole import MOST_DIGITS

BUDGET, AT_A_TIME = 60, 4
HORIZONS = (3, 6, 12, 24, 40)
Model = Callable[[int], float]
"""The chance of a right answer at each size."""

# Each takes the horizon and a size, and gives a half where they are equal.
CURVES: dict[str, Callable[[float, int], float]] = {
    "logistic, steep": lambda at, size: 1 / (1 + (size / at) ** 10),
    "logistic, gentle": lambda at, size: 1 / (1 + (size / at) ** 4),
    "logistic, 80% at best": lambda at, size: 0.8 / (1 + 0.6 * (size / at) ** 8),
    "normal, in digits": lambda at, size: 1 - NormalDist(at, at / 5).cdf(size),
    "straight ramp": lambda at, size: min(1, max(0, 1.5 - size / at)),
    "a slip in any pair of digits": lambda at, size: exp(-log(2) * (size / at) ** 2),
}
WITHOUT_A_HORIZON: dict[str, Model] = {
    "always right": lambda size: 1,
    "right 97% of the time": lambda size: 0.97,
    "right 80% of the time": lambda size: 0.8,
    "right 65% of the time": lambda size: 0.65,
    "right 50% of the time": lambda size: 0.5,
    "right 25% of the time": lambda size: 0.25,
    "right 10% of the time": lambda size: 0.1,
    "never right": lambda size: 0,
    "better at large sizes": lambda size: 1 / (1 + (10 / size) ** 3),
    "right at odd sizes only": lambda size: size % 2,
}


def climb(model: Model, rng: Random, budget: int = BUDGET) -> list[tuple[int, bool]]:
    """The size and verdict of each trial of one ladder."""
    observed: list[tuple[int, bool]] = []
    while left := budget - len(observed):
        sizes = next_sizes(observed, min(AT_A_TIME, left))
        observed += [(size, rng.random() < model(size)) for size in sizes]
    return observed


def ladder(model: Model, rng: Random, budget: int = BUDGET) -> Horizon:
    return estimate(climb(model, rng, budget))


def even_grid(model: Model, rng: Random, budget: int = BUDGET) -> Horizon:
    sizes = [1 + turn * MOST_DIGITS // budget for turn in range(budget)]
    return estimate([(size, rng.random() < model(size)) for size in sizes])


METHODS: dict[str, Callable[[Model, Random], Horizon]] = {
    f"ladder, {BUDGET}": ladder,
    f"even grid, {BUDGET}": even_grid,
    f"even grid, {10 * BUDGET}": partial(even_grid, budget=10 * BUDGET),
}


def error(found: Horizon, truth: float) -> float:
    """Relative. To give no horizon is the worst error."""
    return inf if found.digits is None else abs(found.digits / truth - 1)


def holds(found: Horizon, truth: float) -> bool:
    return found.low is not None and found.high is not None and found.low <= truth <= found.high


def with_a_horizon(runs: int) -> Grid:
    groups = [*CURVES, *(f"at {at} digits" for at in HORIZONS), "all"]
    rows = {group: [group] for group in groups}
    refusals = ["given no horizon"]
    for method in METHODS.values():
        found: dict[str, list[tuple[Horizon, float]]] = {group: [] for group in groups}
        for name, curve in CURVES.items():
            for at in HORIZONS:
                rng = Random(f"{name}/{at}")
                for _ in range(runs):
                    # A horizon seldom falls on a whole size, or on the estimator's grid.
                    truth = at * rng.uniform(0.9, 1.1)
                    pair = method(partial(curve, truth), rng), truth
                    for group in name, f"at {at} digits", "all":
                        found[group].append(pair)
        for group, pairs in found.items():
            typical = median(error(*pair) for pair in pairs)
            covered = sum(holds(*pair) for pair in pairs) / len(pairs)
            rows[group].append(f"{typical:.1%}, {covered:.0%}")
        refused = [horizon.digits is None for horizon, _ in found["all"]]
        refusals.append(f"{sum(refused)} of {len(refused)}")
    return Grid([["median error, intervals that hold", *METHODS], *rows.values(), refusals])


def without_a_horizon(runs: int) -> Grid:
    claims = ["a horizon", "above 50", "below 1", "none"]
    rows = [[f"of {runs} ladders", *claims]]
    for name, model in WITHOUT_A_HORIZON.items():
        rng = Random(name)
        made = Counter(_claim(ladder(model, rng)) for _ in range(runs))
        rows.append([name, *(str(made[claim]) for claim in claims)])
    return Grid(rows)


def _claim(found: Horizon) -> str:
    if found.digits is not None:
        return "a horizon"
    return {"above": "above 50", "below": "below 1", None: "none"}[found.beyond]


if __name__ == "__main__":
    each = int(sys.argv[1]) if len(sys.argv) > 1 else 10
    print(as_markdown([with_a_horizon(each), without_a_horizon(5 * each)]), end="")
