"""The causes of misses, and where an arm with tools loses its trials."""

from functools import partial

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from arithmeval.core.results import Results
from arithmeval.report.figures.canvas import Panel, arm_names, arm_style, label
from arithmeval.stats import summary, tool_use


def panels(results: Results) -> list[Panel]:
    causes = {arm: dict(summary.causes(each)) for arm, each in summary.arms(results).items()}
    views = {"causes of misses": causes, "trials left at each stage": tool_use.funnels(results)}
    arms = arm_names([results])
    return [
        Panel(
            f"{label(arm)}: {title}",
            partial(_bars, arm_style(arms.index(arm))[0], counts),
            height=1.0 + 0.26 * max(4, len(counts)),
        )
        for title, by_arm in views.items()
        for arm, counts in by_arm.items()
        if counts
    ]


def _bars(colour: str, counts: dict[str, int], axes: Axes) -> None:
    bars = axes.barh(range(len(counts)), list(counts.values()), color=colour, height=0.65)
    axes.bar_label(bars, fmt="{:,.0f}", padding=3)
    axes.set_yticks(range(len(counts)), [label(name.replace("_", " ")) for name in counts])
    axes.set(ylim=(max(4, len(counts)) - 0.5, -0.5), xlabel="trials")
    axes.margins(x=0.15)
    axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
