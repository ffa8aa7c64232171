"""The causes of misses, and where the tool arm loses its trials."""

from functools import partial

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from arithmeval.core.trial import Trial
from arithmeval.report.figures.canvas import COLOURS, Panel, label
from arithmeval.stats import summary


def panels(trials: list[Trial]) -> list[Panel]:
    views = [
        (f"{arm} arm: causes of misses", arm, dict(summary.causes(members)))
        for arm, members in summary.by_arm(trials).items()
    ]
    if (funnel := summary.tool_funnel(trials))["offered"]:
        views.append(("tool arm: trials left at each stage", "tool", funnel))
    height = 1.0 + 0.26 * max(4, *(len(counts) for _, _, counts in views))
    return [
        Panel(title, partial(_bars, arm, counts), height) for title, arm, counts in views if counts
    ]


def _bars(arm: str, counts: dict[str, int], axes: Axes) -> None:
    bars = axes.barh(range(len(counts)), list(counts.values()), color=COLOURS[arm], height=0.65)
    axes.bar_label(bars, fmt="{:,.0f}", padding=3)
    axes.set_yticks(range(len(counts)), [label(name.replace("_", " ")) for name in counts])
    axes.set(ylim=(max(4, len(counts)) - 0.5, -0.5), xlabel="trials")
    axes.margins(x=0.15)
    axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
