"""Accuracy with its intervals: by slice, by model and by night."""

from functools import partial

from matplotlib.axes import Axes

from arithmeval.core.trial import Trial
from arithmeval.report.figures import canvas
from arithmeval.report.figures.canvas import COLOURS, MARKERS, Panel
from arithmeval.stats import summary

Groups = dict[str, list[Trial]]
_MOST_DATES = 6


def by_slice(trials: list[Trial]) -> list[Panel]:
    """Overall, by digits where there are whole numbers, and each distribution by operator."""
    sources = summary.by_distribution(trials)
    digits = summary.by_digits(trials)
    views = {
        "Accuracy by distribution": {"all": trials, **sources},
        "Accuracy by operator": summary.by_operator(trials),
    }
    if len(sources) > 1:
        views |= {
            f"{name}, by operator": summary.by_operator(each) for name, each in sources.items()
        }
    if digits:
        views["Whole numbers, by digits"] = digits
    return [side_by_side(canvas.label(title, 44), groups) for title, groups in views.items()]


def side_by_side(title: str, groups: Groups) -> Panel:
    return Panel(title, partial(_rows, groups), height=max(2.5, 1.0 + 0.38 * len(groups)))


def trend(title: str, nights: Groups) -> Panel:
    return Panel(title, partial(_line, nights))


def _points(groups: Groups, arm: str) -> tuple[list[int], list[float], list[list[float]]]:
    scores = [summary.arm_score(trials, arm) for trials in groups.values()]
    found = {place: score.accuracy for place, score in enumerate(scores) if score.total}
    reaches = [
        [e.value - e.low for e in found.values()],
        [e.high - e.value for e in found.values()],
    ]
    return list(found), [each.value for each in found.values()], reaches


def _rows(groups: Groups, axes: Axes) -> None:
    for arm, offset in (("plain", -0.14), ("tool", 0.14)):
        places, shares, reaches = _points(groups, arm)
        if places:
            rows = [place + offset for place in places]
            axes.errorbar(
                shares, rows, xerr=reaches, fmt=MARKERS[arm], color=COLOURS[arm], label=arm
            )
    axes.set_yticks(range(len(groups)), [canvas.label(name) for name in groups])
    axes.set_ylim(len(groups) - 0.5, -0.5)
    axes.set_xlabel("right answers, with 95% intervals")
    canvas.percent_axis(axes, "x")
    canvas.legend_below(axes)


def _line(nights: Groups, axes: Axes) -> None:
    for arm in summary.by_arm(trial for night in nights.values() for trial in night):
        places, shares, reaches = _points(nights, arm)
        if places:
            style = f"{MARKERS[arm]}-"
            axes.errorbar(places, shares, yerr=reaches, fmt=style, color=COLOURS[arm], label=arm)
    step = -(-len(nights) // _MOST_DATES)
    names = [canvas.label(name) for name in nights]
    axes.set_xticks(range(len(nights))[::step], names[::step], rotation=25, ha="right")
    axes.set(xlim=(-0.5, len(nights) - 0.5), ylabel="right answers, with 95% intervals")
    canvas.percent_axis(axes, "y")
    canvas.legend_below(axes)
