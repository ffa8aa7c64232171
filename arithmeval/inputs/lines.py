"""Problems as text, one on each line."""

import re

from arithmeval.inputs.fields import find_fields
from arithmeval.inputs.numerals import INVISIBLE
from arithmeval.inputs.records import FENCE
from arithmeval.inputs.rows import Sheet, row_of_text
from generators import evaluate


def read_lines(lines: list[str]) -> Sheet:
    sheet = Sheet()
    for number, raw in enumerate(lines, 1):
        line = raw.strip().strip(INVISIBLE).strip()
        if line.startswith("#") or FENCE.fullmatch(line):
            continue
        if not sheet.rows and _names_the_parts(line):
            continue
        # A spreadsheet's single column may come in quotes, and with empty cells beside it.
        if cell := line.rstrip(",;").strip('"'):
            sheet.rows.append(row_of_text(f"line {number}", cell))
    if sheet.rows and all(_ends_in_its_answer(row.text) for row in sheet.rows):
        first = sheet.rows[0]
        sheet.notes.append(
            f"the comma in {first.text[:60]!r} on {first.place} is read as part of a number. "
            "If an answer follows it, add the header question,answer"
        )
    return sheet


def _names_the_parts(line: str) -> bool:
    try:
        fields = find_fields(tuple(line.split()))
    except ValueError:
        return False
    return fields is not None and fields.parts == (0, 1, 2)


def _ends_in_its_answer(text: str) -> bool:
    """Whether it is like `12 + 30,42`, which could be a row of a CSV file with no header."""
    asked, _, answer = text.rpartition(",")
    try:
        return bool(re.fullmatch(r"\d+", answer)) and evaluate(asked) == evaluate(answer)
    except ValueError:
        return False
