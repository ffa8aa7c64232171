"""What accuracy costs in money and in time, for every model and arm."""

from collections.abc import Sequence
from functools import partial
from string import ascii_uppercase

from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from arithmeval.core.results import Results
from arithmeval.report.figures import canvas
from arithmeval.report.figures.canvas import Panel
from arithmeval.report.leaderboard import Entry

Point = tuple[float, Entry]
_WIDEST_EVEN_SCALE = 20


def panels(runs: dict[str, Results], entries: list[Entry]) -> list[Panel]:
    """One for cost and one for time, each with the entries for which that is known."""
    views = (
        ("cost", "dollars for 1,000 right answers", [e.cost_per_1000_right for e in entries]),
        ("time", "median seconds for a trial", [e.median_seconds for e in entries]),
    )
    arms = canvas.arm_names(runs.values())
    found = []
    for name, unit, prices in views:
        points = [(x, entry) for x, entry in zip(prices, entries, strict=True) if x is not None]
        title = f"Accuracy against {name}"
        if len(points) < len(entries):
            title += f", known for {len(points)} of {len(entries)}"
        if points:
            height = 3.2 + canvas.legend_height([*arms, *_keys(list(runs))])
            found.append(Panel(title, partial(_draw, points, list(runs), arms, unit), height))
    return found


def _letter(place: int) -> str:
    """Not a number, which would pass for a rank."""
    lap, letter = divmod(place, len(ascii_uppercase))
    return ascii_uppercase[letter] * (lap + 1)


def _keys(runs: Sequence[str]) -> list[str]:
    return [f"{_letter(place)}: {name}" for place, name in enumerate(canvas.labels(runs, 40))]


def _draw(
    points: list[Point], runs: Sequence[str], arms: Sequence[str], unit: str, axes: Axes
) -> None:
    """A point has its arm's shape and its run's letter, since a model's name would hide others."""
    for price, entry in sorted(points, key=lambda point: arms.index(point[1].arm)):
        colour, marker = canvas.arm_style(arms.index(entry.arm))
        value, low, high = entry.accuracy
        axes.plot([price, price], [low, high], color=colour, linewidth=1)
        axes.plot(price, value, marker, color=colour, label=entry.arm)
        letter = _letter(runs.index(entry.run))
        axes.annotate(letter, (price, value), (5, 0), textcoords="offset points", va="center")
    for key in _keys(runs):
        axes.plot([], [], " ", label=key)
    prices = [price for price, _ in points]
    if 0 < _WIDEST_EVEN_SCALE * min(prices) < max(prices):
        axes.set_xscale("log")
        few_decades = max(prices) < 1000 * min(prices)
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 3) if few_decades else (1,), numticks=6))
        axes.xaxis.set_minor_formatter(NullFormatter())
        axes.margins(x=0.08)
    else:
        reach = max(prices) or 1
        axes.set_xlim(-0.03 * reach, 1.1 * reach)
        axes.locator_params(axis="x", nbins=5)
    axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,g}"))
    axes.set(xlabel=unit, ylabel="right answers, with 95% intervals")
    canvas.percent_axis(axes, "y")
    canvas.legend_below(axes)
