"""Paragraphs, tables and quotations, written once and rendered as text, Markdown or HTML.

Text in a block is never markup, whoever wrote it: each renderer escapes all of it, and
hides any secret in it.
"""

import re
from collections.abc import Iterable
from typing import NamedTuple

from arithmeval.core.secrets import hide

LONGEST_QUOTE = 400


class Grid(NamedTuple):
    """A table. The first row is its header."""

    rows: list[list[str]]


class Verbatim(NamedTuple):
    text: str


Block = str | Grid | Verbatim


def visible(text: str) -> str:
    """Hide secrets, and write out control characters so that a terminal cannot obey them."""
    text = hide(text)
    if text.isprintable():
        return text
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)


def quoted(text: str, longest: int = LONGEST_QUOTE) -> str:
    # Cutting first could leave half of a key.
    if len(text := hide(text)) > longest:
        text = f"{text[: longest // 2]} […] {text[-longest // 2 :]}"
    return f'"{visible(text)}"'


def as_text(blocks: Iterable[Block]) -> str:
    parts = []
    for block in blocks:
        if isinstance(block, Grid):
            rows = [[visible(cell) for cell in row] for row in block.rows]
            widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
            lines = ("   ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
            parts.append("\n" + "\n".join(lines) + "\n")
        elif isinstance(block, Verbatim):
            parts.append(_visible_lines(block.text))
        else:
            parts.append(visible(block))
    return "\n".join(parts).replace("\n\n\n", "\n\n").strip("\n")


def as_markdown(blocks: Iterable[Block]) -> str:
    parts = []
    for block in blocks:
        if isinstance(block, Grid):
            header, *rows = [[escape_markdown(cell) for cell in row] for row in block.rows]
            table = [header, ["---"] * len(header), *rows]
            parts.append("\n".join(f"| {' | '.join(row)} |" for row in table))
        elif isinstance(block, Verbatim):
            fence = "`" * max(3, 1 + max(map(len, re.findall("`+", block.text)), default=0))
            parts.append(f"{fence}text\n{_visible_lines(block.text)}\n{fence}")
        elif block:
            parts.append(escape_markdown(block))
    return "\n\n".join(parts) + "\n"


def escape_markdown(text: str) -> str:
    escaped = re.sub(r"([\\`*\[\]|$~#@]|(?<![^\W_])_|_(?![^\W_]))", r"\\\1", visible(text))
    return escaped.replace("&", "&amp;").replace("<", "&lt;").replace("://", "\\://")


def _visible_lines(text: str) -> str:
    return "\n".join(map(visible, text.split("\n")))
