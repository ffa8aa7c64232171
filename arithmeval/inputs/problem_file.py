"""Reading `--arith-problems`. Every row becomes a problem, or is named with its fault."""

import codecs
import re
from pathlib import Path
from typing import NamedTuple

from arithmeval.core.errors import BadInput
from arithmeval.core.formatting import count, shown
from arithmeval.inputs.json_rows import read_json_rows
from arithmeval.inputs.rows import Row, find_fields, row_of_text
from arithmeval.inputs.tables import read_table
from arithmeval.inputs.text import build_problem, decimal_marks
from generators import AnyProblem

MAX_FILE_BYTES = 20_000_000
_FAULTS_SHOWN = 20
# UTF-32 comes first, because its mark begins with that of UTF-16.
_MARKED_ENCODINGS = {
    (codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE): "utf-32",
    (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE): "utf-16",
}
_SPREADSHEETS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


class ProblemFile(NamedTuple):
    problems: list[AnyProblem]
    warnings: list[str]


def read_problems(path: Path) -> ProblemFile:
    try:
        with path.open("rb") as file:
            return ProblemFile(_problems(_decode(file.read(MAX_FILE_BYTES + 1))), [])
    except OSError as error:
        raise BadInput(f"--arith-problems: cannot read {shown(path)}: {error.strerror}") from None
    except ValueError as error:
        raise BadInput(f"--arith-problems: {shown(path)} {error}") from None


def _decode(data: bytes) -> str:
    if len(data) > MAX_FILE_BYTES:
        raise ValueError(f"is over the limit of {MAX_FILE_BYTES // 1_000_000} MB")
    if data.startswith(_SPREADSHEETS):
        raise ValueError("is a spreadsheet or an archive. Save it as CSV.")
    text = data.decode(_encoding(data), "replace").rstrip("\0\x1a")
    if "\0" in text:
        raise ValueError("is not a text file")
    return re.sub("\r+\n|\r", "\n", re.sub("[\ufeff\u200b\u200e\u200f]", "", text))


def _encoding(data: bytes) -> str:
    for marks, encoding in _MARKED_ENCODINGS.items():
        if data.startswith(marks):
            return encoding
    for start, encoding in ((1, "utf-16-le"), (0, "utf-16-be")):
        if data[start::2].count(0) > len(data) / 4:
            return encoding
    try:
        data.decode("utf-8")
    except UnicodeDecodeError:
        return "cp1252"
    return "utf-8"


def _problems(text: str) -> list[AnyProblem]:
    # A pasted Markdown fence becomes an empty line, so that the others keep their numbers.
    rows, comma_is_likely = _rows(re.sub(r"(?m)^```\w*$", "", text))
    written = [each for row in rows for each in (row.parts or ())[::2] if isinstance(each, str)]
    marks = decimal_marks(written, comma_is_likely=comma_is_likely)
    problems: list[AnyProblem] = []
    faults = []
    for row in rows:
        try:
            if row.parts is None:
                raise ValueError(row.fault)
            problems.append(build_problem(row.parts, marks, index=len(problems)))
        except ValueError as error:
            faults.append(f"\n  line {row.line}: {error}")
    if faults:
        more = f"\n  and {len(faults) - _FAULTS_SHOWN:,} more" * (len(faults) > _FAULTS_SHOWN)
        listed = "".join(faults[:_FAULTS_SHOWN]) + more
        raise ValueError(f"has {count(len(faults), 'line')} that cannot be used:{listed}")
    if not problems:
        raise ValueError("holds no problem")
    return problems


def _rows(text: str) -> tuple[list[Row], bool]:
    """The rows, and whether their format is one that goes with decimal commas."""
    lines = [(number, line.strip()) for number, line in enumerate(text.split("\n"), 1)]
    lines = [(number, line) for number, line in lines if line and not line.startswith("#")]
    if any(re.match(r'[\[\s]*\{\s*("|$)', line) for _, line in lines[:5]):
        return list(read_json_rows(text)), False
    if table := read_table(text):
        return table.rows, table.separator == ";"
    if lines and find_fields(lines[0][1].split()) == [0, 1, 2]:
        del lines[0]
    # A spreadsheet's single column may come in quotes, and with empty cells beside it.
    cells = ((number, line.rstrip(",;").strip('"')) for number, line in lines)
    return [row_of_text(number, cell) for number, cell in cells if cell], False
