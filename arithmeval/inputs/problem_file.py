"""Reading `--arith-problems`: from a file's bytes to its problems and templates."""

import re
from collections.abc import Mapping
from pathlib import Path

from arithmeval.core.errors import BadInput
from arithmeval.core.formatting import shown
from arithmeval.core.selection import Selection
from arithmeval.inputs.builder import build
from arithmeval.inputs.fields import Columns, as_columns, check_columns
from arithmeval.inputs.json_rows import is_json, read_json
from arithmeval.inputs.lines import read_lines
from arithmeval.inputs.listing import Listing
from arithmeval.inputs.rows import Sheet
from arithmeval.inputs.tables import read_table

MAX_FILE_BYTES = 100_000_000
MAX_LINES = 2_000_000
_ENCODINGS = (
    *("utf-8", "utf-8-sig", "cp1252"),
    *(f"utf-{bits}{order}" for bits in (16, 32) for order in ("", "-le", "-be")),
)


def read_listing(
    path: Path, selection: Selection, columns: Mapping[str, tuple[str, ...]] | None = None
) -> Listing:
    """Read a file, or raise BadInput with each row that cannot be used.

    `selection` shapes the distributions of templates, and `columns` is `--arith-columns`.
    """
    source, named = f"--arith-problems: {shown(path)}", as_columns(columns)
    try:
        with path.open("rb") as file:
            sheet = _sheet(_text(file.read(MAX_FILE_BYTES + 1)), named)
        check_columns(named, sheet.names)
        entries, warnings = build(sheet, selection)
    except OSError as error:
        raise BadInput(f"--arith-problems: cannot read {shown(path)}: {error.strerror}") from None
    except ValueError as error:
        raise BadInput(f"{source} {error}") from None
    return Listing(entries, source, [f"{shown(path)}: {each}." for each in warnings])


def _text(data: bytes) -> str:
    import chardet

    if len(data) > MAX_FILE_BYTES:
        raise ValueError(f"is over the limit of {MAX_FILE_BYTES // 1_000_000} MB")
    found = chardet.detect(data, include_encodings=_ENCODINGS, max_bytes=MAX_FILE_BYTES)
    return data.decode(found["encoding"] or "utf-8", "replace")


def _sheet(text: str, columns: Columns) -> Sheet:
    # Old programs end a file with padding or Ctrl-Z, and joined files have a mark at each seam.
    text = re.sub("(?<!\r)\r++\n|\r", "\n", text.rstrip("\0\x1a").replace("\ufeff", ""))
    if "\0" in text or text.startswith(("PK\x03\x04", "%PDF")):
        raise ValueError("is not a text file. Is it a spreadsheet? Save it as CSV.")
    if text.count("\n") > MAX_LINES:
        raise ValueError(f"is over the limit of {MAX_LINES:,} lines")
    if is_json(text):
        return read_json(text, columns)
    lines = text.split("\n")
    if table := read_table(lines, columns):
        return table
    # With a title above it, JSON is refused for the title and not for every line.
    return read_json(text, columns) if any(map(is_json, lines[:5])) else read_lines(lines)
