"""Accuracy as the tolerance tightens, beside what no arithmetic at all would score."""

from functools import partial
from itertools import cycle

from matplotlib.axes import Axes

from arithmeval.core.results import Results
from arithmeval.report.figures import canvas
from arithmeval.report.figures.canvas import GREY, Panel
from arithmeval.stats.strictness import LADDER, curves


def panel(results: Results) -> Panel:
    found = curves(results.measured)
    draw = partial(_draw, found, canvas.arm_names([results]))
    return Panel("Accuracy against tolerance", draw, height=3.2 + canvas.legend_height(found))


def _draw(found: dict[str, list[float]], arms: list[str], axes: Axes) -> None:
    for place, arm in enumerate(arms):
        if arm in found:
            colour, marker = canvas.arm_style(place)
            axes.plot(found[arm], marker=marker, markersize=4, color=colour, label=arm)
    guesses = (name for name in found if name not in arms)
    for name, dashes in zip(guesses, cycle(("--", ":"))):
        axes.plot(found[name], linestyle=dashes, color=GREY, label=name)
    names = [f"{each:e}" if each else "exact" for each in LADDER]
    axes.set_xticks(range(len(LADDER))[::2], names[::2])
    axes.set(xlabel="relative tolerance", ylabel="right answers")
    canvas.percent_axis(axes, "y")
    canvas.legend_below(axes)
