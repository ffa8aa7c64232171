"""What a page is made of, beyond the blocks that every report has. parts.html shows them."""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

from arithmeval.report.document import Block
from arithmeval.report.figures.canvas import Panel


class Lead(NamedTuple):
    answer: str
    grounds: str


class Bullets(NamedTuple):
    items: Sequence[str]


class Cards(NamedTuple):
    """A table whose rows become small cards on a phone, so that no column lies off the screen."""

    rows: list[list[str]]


class Caution(NamedTuple):
    parts: Sequence["Part"]


class Beside(NamedTuple):
    """A figure beside its text where there is room, and else in the middle of it."""

    above: Sequence["Part"]
    figure: "Figure"
    below: Sequence["Part"]


class Folded(NamedTuple):
    title: str
    parts: Sequence["Part"]


class Terms(NamedTuple):
    pairs: Sequence[tuple[str, str]]


class Figure(NamedTuple):
    panels: Sequence[Panel]
    caption: str = ""


class Shortcuts(NamedTuple):
    """Links to the table of trials: for the text of each, the values that its filters take."""

    filters: dict[str, dict[str, str]]
    after: str = ""
    """A sentence that the links follow on the same line."""


class TrialTable:
    """The place of the table that trials.js fills."""


Part: TypeAlias = (
    Block
    | Lead
    | Bullets
    | Cards
    | Caution
    | Beside
    | Folded
    | Terms
    | Figure
    | Shortcuts
    | TrialTable
)


class Section(NamedTuple):
    anchor: str
    title: str
    parts: Sequence[Part]
    link: str = ""
    """Its name in the page's contents, if it is listed there."""
    tone: str = ""
