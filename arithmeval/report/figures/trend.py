"""A history night by night: each arm's accuracy, and each slice that fell."""

from functools import partial
from math import nan

from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from arithmeval.core.night import History, Night
from arithmeval.report.figures import canvas
from arithmeval.report.figures.canvas import GREY, Panel
from arithmeval.report.trend import named_setups, night_names
from arithmeval.stats.history import Fall, Review, clusters, review

_HEIGHT = 3.9
_MOST_DATES = 5
_MOST_FALLS = 4
_MOST_MARKERS = 60
# A narrower scale would make a night's noise look like a cliff.
_LEAST_RANGE = 0.2
_FAILED = "#f6d5d5"


def panels(history: History) -> list[Panel]:
    made = []
    for title, nights in named_setups(history).items():
        found = review(nights)
        arms = list(dict.fromkeys(arm.name for night in nights for arm in night.arms))
        heading = f"{canvas.label(title, 34)}, by night"
        made.append(Panel(heading, partial(_arms, nights, found, arms), _HEIGHT))
        for fall, *_ in clusters(found.falls)[-_MOST_FALLS:]:
            heading = f"The drop in {canvas.label(f'{fall.arm}, {fall.label}', 34)}"
            draw = partial(_fall, nights, found, fall, arms.index(fall.arm))
            made.append(Panel(heading, draw, _HEIGHT))
    return made


def _arms(nights: list[Night], found: Review, arms: list[str], axes: Axes) -> None:
    for order, arm in enumerate(arms):
        shares = {
            place: share
            for place, night in enumerate(nights)
            if night.complete and (share := night.accuracy(arm)) is not None
        }
        breaks = {place for place, changed in found.changed.items() if arm in changed}
        _line(axes, shares, order, canvas.label(arm), breaks)
    _frame(axes, nights, found)


def _fall(nights: list[Night], found: Review, fall: Fall, order: int, axes: Axes) -> None:
    _line(axes, fall.shares, order, canvas.label(fall.arm), set())
    start = min(fall.shares)
    axes.plot(
        [start - 0.5, fall.began - 0.5, fall.began - 0.5, fall.last + 0.5],
        [fall.before, fall.before, fall.after, fall.after],
        color="black",
        linewidth=0.9,
        label="before and during",
    )
    _frame(axes, nights, found)


def _line(axes: Axes, shares: dict[int, float], order: int, name: str, breaks: set[int]) -> None:
    """The line has a gap where a night has no score, and where the arm was changed."""
    colour, marker = canvas.arm_style(order)
    places: list[float] = []
    for place in shares:
        places += [nan, place] if place in breaks or place - 1 not in shares else [place]
    heights = [nan if place is nan else shares[int(place)] for place in places]
    size = 3.5 if len(shares) <= _MOST_MARKERS else 1.5
    axes.plot(places, heights, color=colour, marker=marker, markersize=size, lw=1.2, label=name)


def _frame(axes: Axes, nights: list[Night], found: Review) -> None:
    for place, night in enumerate(nights):
        span = partial(axes.axvspan, place - 0.5, place + 0.5, linewidth=0, zorder=0)
        if night.failed:
            span(facecolor=_FAILED, label="failed")
        elif not night.complete:
            span(facecolor="none", edgecolor="#aaaaaa", hatch="////", label="incomplete")
    for places, style, name in (
        (found.new_version, ":", "new model version"),
        (found.promoted, "--", "promoted baseline"),
    ):
        for place in sorted(places):
            axes.axvline(place, color=GREY, linestyle=style, linewidth=1, label=name, zorder=1)
    ticks = range(0, len(nights), -(-len(nights) // _MOST_DATES))
    names = night_names(nights)
    axes.set_xticks(ticks, [names[place] for place in ticks], rotation=20, ha="right")
    low, high = axes.get_ylim() if any(night.complete for night in nights) else (0, 1)
    spare = max(0, _LEAST_RANGE - (high - low))
    low = max(-0.02, min(low - spare / 2, 1 - _LEAST_RANGE))
    high = min(1.02, max(high + spare / 2, _LEAST_RANGE))
    axes.set(xlim=(-0.5, len(nights) - 0.5), ylim=(low, high), ylabel="right answers")
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.locator_params(axis="y", nbins=6, steps=[1, 2, 5, 10])
    axes.yaxis.grid(True)
    canvas.legend_below(axes)
