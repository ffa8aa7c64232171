"""Problems as JSON Lines, as one JSON array, or as a list inside an object."""

import json
import re
from decimal import Decimal
from typing import Any

from arithmeval.inputs.fields import find_fields
from arithmeval.inputs.numerals import INVISIBLE, Numeral
from arithmeval.inputs.rows import Row, Sheet, row_of_text

# Numbers never pass through a float, and objects stay pairs so that a repeated key shows.
_DECODER = json.JSONDecoder(parse_float=Decimal, parse_int=Decimal, object_pairs_hook=tuple)
_GAP = rf"(?:[\s,\[\]{INVISIBLE}]++|(?:#|//|```).*+)*+"
_BETWEEN_VALUES = re.compile(_GAP)
_OPENING = re.compile(rf'{_GAP}\{{|\s*\[\s*"')
_FIRST_WINDOW = 2048
_LONGEST_TOKEN = len(r"\ud83d\ude00")


def is_json(text: str) -> bool:
    return _OPENING.match(text) is not None


def read_json(text: str) -> Sheet:
    sheet = Sheet()
    position = start = 0
    line = 1
    while (gap := _BETWEEN_VALUES.match(text, position)) and gap.end() < len(text):
        line += text.count("\n", start, gap.end())
        start = gap.end()
        try:
            value, position = _decode(text, start)
            _add(sheet, f"line {line}", value)
        except json.JSONDecodeError as error:
            later = f" (up to line {line + error.lineno - 1})" * (error.lineno > 2)
            sheet.rows.append(Row(f"line {line}", fault=f"it is not valid JSON{later}"))
            line_of_error = start + error.pos - error.colno + 1
            position = max(text.find("\n", start) + 1 or len(text), line_of_error)
        except (RecursionError, ArithmeticError):
            raise ValueError(f"has JSON too deep, or a number too large, on line {line}") from None
    return sheet


def _decode(text: str, start: int) -> tuple[Any, int]:
    """Decoded from a window, because an error costs a pass over all the text before it."""
    size = _FIRST_WINDOW
    while True:
        try:
            value, length = _DECODER.raw_decode(text[start : start + size])
        except json.JSONDecodeError as error:
            cut_short = error.pos > size - _LONGEST_TOKEN or error.msg.startswith("Unterminated")
            if not cut_short or start + size >= len(text):
                raise
            size *= 8
        else:
            return value, start + length


def _add(sheet: Sheet, place: str, value: Any) -> None:
    if isinstance(value, str):
        sheet.rows.append(row_of_text(place, value))
        return
    pairs = value if isinstance(value, tuple) else ()
    names = tuple(key for key, _ in pairs)
    try:
        fields = find_fields(names)
    except ValueError as error:
        sheet.rows.append(Row(place, fault=str(error)))
        return
    asked = None if fields is None or fields.parts else pairs[fields.question or 0][1]
    nested = isinstance(asked, list | tuple)
    # An object around the rows may have a `prompt` of its own, or call its list `questions`.
    could_wrap = fields is None or (fields.answer is None and (fields.loose or nested))
    if could_wrap and any(_holds_rows(*pair) for pair in pairs):
        _add_lists(sheet, pairs)
    elif nested:
        sheet.rows.append(Row(place, fault="its question is not text"))
    elif fields:
        sheet.add(place, [_as_numeral(each) for _, each in pairs], fields, names)
    else:
        known = f"its keys {', '.join(repr(name[:40]) for name in names[:10])} name no question"
        sheet.rows.append(
            Row(place, fault=known if names else "it holds no question", unnamed=True)
        )


def _holds_rows(key: str, value: Any) -> bool:
    if isinstance(value, tuple):
        return any(_holds_rows(*pair) for pair in value)
    if not isinstance(value, list) or not value:
        return False
    return find_fields((key,)) is not None or any(map(_names_a_question, value))


def _names_a_question(value: Any) -> bool:
    try:
        return isinstance(value, tuple) and bool(find_fields(tuple(key for key, _ in value)))
    except ValueError:
        return True


def _add_lists(sheet: Sheet, pairs: tuple[tuple[str, Any], ...]) -> None:
    for key, value in pairs:
        if not _holds_rows(key, value):
            sheet.unused[repr(key[:40])] = None
        elif isinstance(value, tuple):
            _add_lists(sheet, value)
        else:
            for number, item in enumerate(value, 1):
                _add(sheet, f"item {number} of {key[:40]!r}", item)


def _as_numeral(value: Any) -> Numeral:
    # Some sets keep each answer in a list, in case it has several.
    if isinstance(value, list) and len(value) == 1:
        value = value[0]
    if isinstance(value, str | Decimal):
        return value
    return "" if value is None else json.dumps(value, default=str)
