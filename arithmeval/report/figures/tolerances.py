"""Accuracy as the tolerance tightens, beside what no arithmetic at all would score."""

from functools import partial

from matplotlib.axes import Axes

from arithmeval.core.trial import Trial
from arithmeval.report.figures import canvas
from arithmeval.report.figures.canvas import COLOURS, GREY, MARKERS, Panel
from arithmeval.stats.strictness import LADDER, curves

_GUESSES = {"repeat the larger operand": "--", "answer 0": ":"}


def panel(trials: list[Trial]) -> Panel:
    return Panel("Accuracy against tolerance", partial(_draw, trials), height=3.7)


def _draw(trials: list[Trial], axes: Axes) -> None:
    for name, shares in curves(trials).items():
        if name in COLOURS:
            axes.plot(shares, marker=MARKERS[name], markersize=4, color=COLOURS[name], label=name)
        else:
            axes.plot(shares, linestyle=_GUESSES[name], color=GREY, label=name)
    names = [f"{each:e}" if each else "exact" for each in LADDER]
    axes.set_xticks(range(len(LADDER))[::2], names[::2])
    axes.set(xlabel="relative tolerance", ylabel="right answers")
    canvas.percent_axis(axes, "y")
    canvas.legend_below(axes)
