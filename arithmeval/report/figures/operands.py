"""What the linear and gaussian distributions look like."""

import math
from functools import partial
from random import Random

from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.ticker import FuncFormatter, MaxNLocator

from arithmeval.report.figures.canvas import GREY, Panel, power_of_ten
from generators.distributions import Scaled, gaussian_parts, linear_parts

SAMPLE = 20_000
_DOTS = 600
_COLOURS = {"linear": "#009E73", "gaussian": "#CC79A7"}
_MARKERS = {"linear": "^", "gaussian": "D"}
Span = tuple[int, int]


def rows(*, seed: int, sigma: float) -> list[list[Panel]]:
    """Three views, each of both distributions."""
    rng = Random(seed)
    samples = {
        "linear": [linear_parts(rng) for _ in range(SAMPLE)],
        "gaussian": [gaussian_parts(rng, sigma) for _ in range(SAMPLE)],
    }
    reach = max(5, math.ceil(3 * sigma))
    span = -reach - 3, reach + 1
    views = (
        ("100 values on an ordinary axis", _values),
        ("magnitude against coefficient", partial(_scatter, span=span)),
        (f"where {SAMPLE:,} values fall", partial(_density, span=span)),
    )
    return [
        [Panel(f"{name}: {title}", partial(draw, name, each)) for name, each in samples.items()]
        for title, draw in views
    ]


def _values(name: str, sample: list[Scaled], axes: Axes) -> None:
    values = [each.value for each in sample[:100]]
    axes.scatter(range(1, 101), values, s=12, color=_COLOURS[name], marker=_MARKERS[name])
    axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.10g}"))
    axes.yaxis.grid(True)
    axes.set(xlabel="draw", ylabel="value")


def _magnitude(each: Scaled) -> float:
    return each.exponent + math.log10(abs(each.coefficient) or 1e-17)


def _scatter(name: str, sample: list[Scaled], axes: Axes, *, span: Span) -> None:
    ordered = sorted(map(_magnitude, sample))
    low, high = ordered[SAMPLE // 40], ordered[-SAMPLE // 40]
    axes.axvspan(low, high, color=_COLOURS[name], alpha=0.14, linewidth=0)
    dots = [(_magnitude(each), each.coefficient) for each in sample[:_DOTS]]
    axes.plot(*zip(*dots, strict=True), _MARKERS[name], markersize=2, color=_COLOURS[name])
    bounds = " to ".join(f"{float(f'{10**edge:.1e}'):,g}" for edge in (low, high))
    axes.text((low + high) / 2, 1.09, f"95% (2σ): {bounds}", ha="center", color=GREY)
    _label(axes, span)
    axes.set_ylim(-1.05, 1.25)


def _density(name: str, sample: list[Scaled], axes: Axes, *, span: Span) -> None:
    shades = LinearSegmentedColormap.from_list(name, ["#f4f4f4", _COLOURS[name], "#111111"])
    *_, mesh = axes.hist2d(
        [_magnitude(each) for each in sample],
        [each.coefficient for each in sample],
        bins=(span[1] - span[0], 10),
        range=[span, (-1, 1)],
        weights=[100 / SAMPLE] * SAMPLE,
        cmap=shades,
        cmin=1e-9,
        # One scale for both, or the two could not be compared.
        vmin=0,
        vmax=4,
    )
    axes.figure.colorbar(mesh, ax=axes, label="% of values", extend="max")
    _label(axes, span)


def _label(axes: Axes, span: Span) -> None:
    axes.set(xlim=span, xlabel="magnitude", ylabel="coefficient", yticks=[-1, -0.5, 0, 0.5, 1])
    axes.xaxis.set_major_locator(MaxNLocator(7, integer=True))
    axes.xaxis.set_major_formatter(FuncFormatter(lambda power, _: power_of_ten(int(power))))
