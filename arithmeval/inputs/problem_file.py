"""Reading `--arith-problems`: from a file's bytes to its problems."""

import re
from pathlib import Path
from typing import NamedTuple

from arithmeval.core.errors import BadInput
from arithmeval.core.formatting import shown
from arithmeval.inputs.builder import build
from arithmeval.inputs.json_rows import is_json, read_json
from arithmeval.inputs.lines import read_lines
from arithmeval.inputs.rows import Sheet
from arithmeval.inputs.tables import read_table
from generators import AnyProblem

MAX_FILE_BYTES = 100_000_000
MAX_LINES = 2_000_000
_ENCODINGS = (
    *("utf-8", "utf-8-sig", "cp1252"),
    *(f"utf-{bits}{order}" for bits in (16, 32) for order in ("", "-le", "-be")),
)


class ProblemFile(NamedTuple):
    """`warnings` holds a sentence for each thing in the file that is not used as it stands."""

    problems: list[AnyProblem]
    warnings: list[str]


def read_problems(path: Path) -> ProblemFile:
    try:
        with path.open("rb") as file:
            problems, warnings = build(_sheet(_text(file.read(MAX_FILE_BYTES + 1))))
    except OSError as error:
        raise BadInput(f"--arith-problems: cannot read {shown(path)}: {error.strerror}") from None
    except ValueError as error:
        raise BadInput(f"--arith-problems: {shown(path)} {error}") from None
    return ProblemFile(problems, [f"{shown(path)}: {each}." for each in warnings])


def _text(data: bytes) -> str:
    import chardet

    if len(data) > MAX_FILE_BYTES:
        raise ValueError(f"is over the limit of {MAX_FILE_BYTES // 1_000_000} MB")
    found = chardet.detect(data, include_encodings=_ENCODINGS, max_bytes=MAX_FILE_BYTES)
    return data.decode(found["encoding"] or "utf-8", "replace")


def _sheet(text: str) -> Sheet:
    # Old programs end a file with padding or Ctrl-Z, and joined files have a mark at each seam.
    text = re.sub("(?<!\r)\r++\n|\r", "\n", text.rstrip("\0\x1a").replace("\ufeff", ""))
    if "\0" in text or text.startswith(("PK\x03\x04", "%PDF")):
        raise ValueError("is not a text file. Is it a spreadsheet? Save it as CSV.")
    if text.count("\n") > MAX_LINES:
        raise ValueError(f"is over the limit of {MAX_LINES:,} lines")
    if is_json(text):
        return read_json(text)
    lines = text.split("\n")
    if table := read_table(lines):
        return table
    # With a title above it, JSON is refused for the title and not for every line.
    return read_json(text) if any(map(is_json, lines[:5])) else read_lines(lines)
