"""Accuracy over the magnitudes of the two operands."""

import math
from functools import partial

from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from arithmeval.core.trial import Trial
from arithmeval.report.figures.canvas import Panel, power_of_ten
from arithmeval.stats import summary

THIN = 10
_MOST_BINS = 7


def panels(trials: list[Trial]) -> list[Panel]:
    powers = [each.adjusted() for t in trials for each in (t.problem.first, t.problem.second)]
    low, high = min(powers), max(powers) + 1
    step = math.ceil((high - low) / _MOST_BINS)
    edges = range(low, high + step, step)
    return [
        Panel(f"{arm} arm: accuracy by magnitude", partial(_heatmap, members, edges), height=3.9)
        for arm, members in summary.by_arm(trials).items()
    ]


def _heatmap(trials: list[Trial], edges: range, axes: Axes) -> None:
    def cell(trial: Trial) -> tuple[int, ...]:
        operands = trial.problem.first, trial.problem.second
        return tuple((each.adjusted() - edges.start) // edges.step for each in operands)

    shares = [[math.nan] * (len(edges) - 1) for _ in edges[1:]]
    for (column, row), members in summary.grouped(trials, cell).items():
        right, total = summary.score(members)
        share = shares[row][column] = right / total
        text = f"{right}/{total}" if total < THIN else f"{share:.0%}"
        ink = "white" if share < 0.55 else "black"
        axes.text(column + 0.5, row + 0.5, text, ha="center", va="center", color=ink, size=8)
    mesh = axes.pcolormesh(shares, cmap="cividis", vmin=0, vmax=1, edgecolors="white", linewidth=1)
    axes.figure.colorbar(mesh, ax=axes, format=PercentFormatter(1))
    ticks = range(len(edges)), [power_of_ten(edge) for edge in edges]
    axes.set_xticks(*ticks)
    axes.set_yticks(*ticks)
    axes.set(xlabel="first operand", ylabel="second operand")
