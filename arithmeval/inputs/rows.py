"""The rows of a problem file, whatever its format, and what was passed over to find them."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from arithmeval.inputs.answers import read_answer
from arithmeval.inputs.fields import Fields
from arithmeval.inputs.numerals import Numeral, is_number
from arithmeval.inputs.text import Arithmetic, read_arithmetic, read_parts
from generators.syntax import NotArithmetic


class Row(NamedTuple):
    """`text` is what to ask if there is no `arithmetic`, and `fault` says why there is none."""

    place: str
    arithmetic: Arithmetic | None = None
    text: str = ""
    answer: Numeral = ""
    tag: str | None = None
    fault: str = ""
    unnamed: bool = False
    """Whether a list of the names that work would help with the fault."""

    def is_usable(self) -> bool:
        if self.arithmetic:
            return all(map(is_number, self.arithmetic.numerals))
        try:
            return bool(self.text and read_answer(self.answer))
        except ValueError:
            return False


def row_of_text(place: str, text: str, answer: Numeral = "", tag: str | None = None) -> Row:
    text = text.strip()
    try:
        return Row(place, read_arithmetic(text), text, answer, tag)
    except NotArithmetic as error:
        if not text:
            return Row(place, fault="the question is missing")
        # Only a sum brings its own answer: `Solve 2x + 3 = 11` does not.
        asked, equals, stated = text.rpartition("=")
        if equals and answer == "" and "=" not in asked and is_number(stated):
            row = row_of_text(place, asked, stated, tag)
            if row.arithmetic:
                return row._replace(text="")
        return Row(place, None, text, answer, tag, str(error), unnamed=True)
    except ValueError as error:
        return Row(place, fault=str(error))


def row_of_fields(place: str, values: Sequence[Numeral], fields: Fields) -> tuple[Row, set[int]]:
    """The row, and the columns that it was made from."""

    def value(column: int | None) -> Numeral:
        return "" if column is None or column >= len(values) else values[column]

    answer = value(fields.answer)
    answer = answer.strip() if isinstance(answer, str) else answer
    label = unicodedata.normalize("NFC", str(value(fields.tag)))
    tag = " ".join(label.encode(errors="replace").decode().split()) or None
    used = {each for each in (*fields.parts, fields.answer, fields.tag) if each is not None}
    first, sign, second = map(value, fields.parts or (None,) * 3)
    if fields.question is not None and first == second == "":
        return row_of_text(place, str(value(fields.question)), answer, tag), {
            *used,
            fields.question,
        }
    try:
        return Row(place, read_parts(first, str(sign), second), "", answer, tag), used
    except NotArithmetic as error:
        # With its answer, `2 ^ 8` is a question like any other.
        whole = str(sign).strip() and is_number(first) and is_number(second) and not is_number(sign)
        return Row(
            place, None, f"{first} {sign} {second}" if whole else "", answer, tag, str(error)
        ), used


@dataclass
class Sheet:
    """`unused` holds the fields with a value that no problem took, in order."""

    rows: list[Row] = field(default_factory=list)
    unused: dict[str, None] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    comma_is_likely: bool = False

    def add(
        self, place: str, values: Sequence[Numeral], fields: Fields, names: Sequence[str] = ()
    ) -> None:
        row, used = row_of_fields(place, values, fields)
        self.rows.append(row)
        for column, value in enumerate(values):
            if column not in used and value != "":
                named = column < len(names) and names[column]
                self.unused[repr(named[:40]) if named else f"column {column + 1}"] = None
