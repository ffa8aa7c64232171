"""Accuracy over the magnitudes of the two operands."""

import math
from dataclasses import replace
from functools import partial

from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.ticker import PercentFormatter

from arithmeval.core.results import Results
from arithmeval.core.trial import Trial
from arithmeval.report.figures.canvas import Panel, label, power_of_ten
from arithmeval.stats import summary
from generators import Problem

THIN = 10
_MOST_BINS = 7
# One hue that no arm has, which still reads when a dark theme turns light and dark around.
_SHADES = LinearSegmentedColormap.from_list("accuracy", ["#e6e1f4", "#3f1d8c"])


def panels(results: Results) -> list[Panel]:
    """Only problems of two operands have a place here."""
    trials = [trial for trial in results.measured if _powers(trial)]
    if not (powers := [power for trial in trials for power in _powers(trial)]):
        return []
    low, high = min(powers), max(powers) + 1
    step = math.ceil((high - low) / _MOST_BINS)
    edges = range(low, high + step, step)
    return [
        Panel(f"{label(arm)}: accuracy by magnitude", partial(_heatmap, members, edges), height=3.9)
        for arm, members in summary.arms(replace(results, trials=trials)).items()
    ]


def _powers(trial: Trial) -> tuple[int, ...]:
    if not isinstance(problem := trial.problem, Problem):
        return ()
    return problem.first.adjusted(), problem.second.adjusted()


def _heatmap(trials: list[Trial], edges: range, axes: Axes) -> None:
    def cell(trial: Trial) -> tuple[int, ...]:
        return tuple((power - edges.start) // edges.step for power in _powers(trial))

    shares = [[math.nan] * (len(edges) - 1) for _ in edges[1:]]
    for (column, row), members in summary.grouped(trials, cell).items():
        score = summary.score(members)
        share = shares[row][column] = score.accuracy.value
        text = f"{score.right}/{score.total}" if score.total < THIN else f"{share:.0%}"
        ink = "white" if share > 0.55 else "black"
        axes.text(column + 0.5, row + 0.5, text, ha="center", va="center", color=ink, size=8)
    mesh = axes.pcolormesh(shares, cmap=_SHADES, vmin=0, vmax=1, edgecolors="white", linewidth=1)
    axes.figure.colorbar(mesh, ax=axes, format=PercentFormatter(1))
    ticks = range(len(edges)), [power_of_ten(edge) for edge in edges]
    axes.set_xticks(*ticks)
    axes.set_yticks(*ticks)
    axes.set(xlabel="first operand", ylabel="second operand")
