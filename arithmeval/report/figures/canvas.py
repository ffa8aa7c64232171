"""The look that every figure shares, and the turning of panels into an image."""

import io
import math
import warnings
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from arithmeval.report.document import visible

SUFFIXES = (".png", ".svg")
# Okabe and Ito's palette, which colour-blind readers can tell apart. Shapes repeat the meaning.
COLOURS = {"plain": "#D55E00", "tool": "#0072B2", "linear": "#009E73", "gaussian": "#CC79A7"}
MARKERS = {"plain": "s", "tool": "o", "linear": "^", "gaussian": "D"}
_ARM_COLOURS = ("#D55E00", "#0072B2", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#222222")
_ARM_MARKERS = ("s", "o", "^", "D", "v", "P", "X", "*")
GREY = "#555555"
# Narrow enough to read on a phone.
WIDTH, HEIGHT = 4.6, 3.3
_STYLE: dict[Any, Any] = {
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "#e4e4e4",
    "legend.frameon": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "arithmeval",
    "font.sans-serif": ["DejaVu Sans", "Helvetica", "Arial"],
    "text.parse_math": False,
}


class Panel(NamedTuple):
    title: str
    draw: Callable[[Axes], None]
    height: float = HEIGHT


def render(panels: Sequence[Panel], kind: str, *, title: str = "") -> bytes:
    """The panels two abreast, as `png` or `svg`."""
    columns = min(2, len(panels))
    rows = math.ceil(len(panels) / columns)
    size = WIDTH * columns, rows * max(panel.height for panel in panels)
    image = io.BytesIO()
    with matplotlib.rc_context(), warnings.catch_warnings():
        # The user's own matplotlibrc must not change what the colours mean.
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(_STYLE)
        warnings.filterwarnings("ignore", message="Glyph .* missing")
        figure = Figure(figsize=size, layout="constrained")
        for place, panel in enumerate(panels, 1):
            axes = figure.add_subplot(rows, columns, place)
            axes.set_title(panel.title)
            panel.draw(axes)
        if title:
            figure.suptitle(label(title, 80), fontweight="bold")
        figure.savefig(
            image, format=kind, dpi=150, metadata={"Date": None} if kind == "svg" else {}
        )
    return image.getvalue()


def arm_style(place: int) -> tuple[str, str]:
    """The colour and marker of the arm at that place in a run's arms. No pair repeats within 56."""
    return _ARM_COLOURS[place % len(_ARM_COLOURS)], _ARM_MARKERS[place % len(_ARM_MARKERS)]


def label(text: str, longest: int = 28) -> str:
    text = visible(text)
    return text if len(text) <= longest else f"{text[: longest // 2 - 1]}…{text[-longest // 2 :]}"


def power_of_ten(exponent: int) -> str:
    return f"{10.0**exponent:g}" if -3 <= exponent <= 3 else f"1e{exponent}"


def percent_axis(axes: Axes, side: str) -> None:
    getattr(axes, f"set_{side}lim")(-0.03, 1.03)
    axis = axes.xaxis if side == "x" else axes.yaxis
    axis.set_major_formatter(PercentFormatter(1))
    axis.grid(True)


def legend_below(axes: Axes, columns: int = 2) -> None:
    if not axes.figure.legends:
        axes.figure.legend(
            *axes.get_legend_handles_labels(), loc="outside lower center", ncols=columns
        )
