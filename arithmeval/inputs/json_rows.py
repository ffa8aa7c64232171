"""Problems as JSON Lines, as one JSON array, or as a list inside an object."""

import json
import re
from decimal import Decimal
from typing import Any

from arithmeval.inputs.chat import is_chat, read_chat
from arithmeval.inputs.fields import Columns, Fields, find_fields, listed
from arithmeval.inputs.numerals import INVISIBLE, Numeral
from arithmeval.inputs.rows import Row, Sheet, Spellings, row_of_text
from generators.syntax import NAME

# Numbers never pass through a float, and objects stay pairs so that a repeated key shows.
_DECODER = json.JSONDecoder(parse_float=Decimal, parse_int=Decimal, object_pairs_hook=tuple)
_GAP = rf"(?:[\s,\[\]{INVISIBLE}]++|(?:#|//|```).*+)*+"
_BETWEEN_VALUES = re.compile(_GAP)
_DRAWN_NUMBER = rf"""{NAME}:[^{{}}"'\n]*+\}}"""
_OPENING = re.compile(rf'{_GAP}\{{(?!{_DRAWN_NUMBER})|\s*\[\s*"')
_FIRST_WINDOW = 2048
_LONGEST_TOKEN = len(r"\ud83d\ude00")


def is_json(text: str) -> bool:
    return _OPENING.match(text) is not None


def read_json(text: str, columns: Columns) -> Sheet:
    sheet = Sheet()
    position = start = 0
    line = 1
    while (gap := _BETWEEN_VALUES.match(text, position)) and gap.end() < len(text):
        line += text.count("\n", start, gap.end())
        start = gap.end()
        try:
            value, position = _decode(text, start)
            _add(sheet, f"line {line}", value, columns)
        except json.JSONDecodeError as error:
            later = f" (up to line {line + error.lineno - 1})" if error.lineno > 2 else ""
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


def _add(sheet: Sheet, place: str, value: Any, columns: Columns) -> None:
    if isinstance(value, str):
        sheet.rows.append(row_of_text(place, value))
        return
    pairs = value if isinstance(value, tuple) else ()
    names, values = tuple(key for key, _ in pairs), [each for _, each in pairs]
    sheet.names.update(dict.fromkeys(names))
    try:
        fields = find_fields(names, columns)
        asked = values[fields.question[-1]] if fields and not fields.parts else None
        nested = isinstance(asked, list | tuple) and not is_chat(asked)
        # An object around the rows may have a `prompt` of its own, or call its list `questions`.
        could_wrap = fields is None or (fields.answer is None and (fields.loose or nested))
        if could_wrap and any(_holds_rows(key, each, columns) for key, each in pairs):
            _add_lists(sheet, pairs, columns)
        elif fields is None:
            fault = (
                f"its keys {listed(names)} name no question" if names else "it holds no question"
            )
            sheet.rows.append(Row(place, fault=fault, unnamed=True))
        elif nested:
            raise ValueError("its question is not text, nor chat messages with a role and content")
        else:
            _add_row(sheet, place, values, fields, names)
    except ValueError as error:
        sheet.rows.append(Row(place, fault=str(error)))


def _add_row(
    sheet: Sheet, place: str, values: list[Any], fields: Fields, names: tuple[str, ...]
) -> None:
    in_words = *fields.context, *fields.question
    cells = [_as_text(each) if at in in_words else _as_cell(each) for at, each in enumerate(values)]
    if fields.question and is_chat(messages := values[fields.question[-1]]):
        chat = read_chat(messages)
        cells[fields.question[-1]] = chat.question
        if chat.context:
            fields = fields._replace(context=(*fields.context, len(cells)))
        if fields.answer is None:
            fields = fields._replace(answer=len(cells) + 1)
        cells += chat.context, chat.reply
        names += "the earlier messages", "the assistant's last message"
        if chat.has_earlier_turns:
            sheet.notes.append(f"{place} is a conversation, which is asked as one message")
    sheet.add(place, cells, fields, names)


def _holds_rows(key: str, value: Any, columns: Columns) -> bool:
    if is_chat(value):
        return False
    if isinstance(value, tuple):
        return any(_holds_rows(name, each, columns) for name, each in value)
    if not isinstance(value, list) or not value:
        return False
    if find_fields((key,), columns) is not None:
        return True
    # Rows with other names than `--arith-columns` gives are rows too, and are refused as such.
    return any(_names_a_question(each, columns) or _names_a_question(each, ()) for each in value)


def _names_a_question(value: Any, columns: Columns) -> bool:
    if not isinstance(value, tuple):
        return False
    try:
        return find_fields(tuple(key for key, _ in value), columns) is not None
    except ValueError:
        return True


def _add_lists(sheet: Sheet, pairs: tuple[tuple[str, Any], ...], columns: Columns) -> None:
    for key, value in pairs:
        if not _holds_rows(key, value, columns):
            sheet.unused[repr(key[:40])] = None
        elif isinstance(value, tuple):
            _add_lists(sheet, value, columns)
        else:
            for number, item in enumerate(value, 1):
                _add(sheet, f"item {number} of {key[:40]!r}", item, columns)


def _as_cell(value: Any) -> Numeral:
    # Some sets keep each answer in a list, in case it has several spellings.
    if isinstance(value, list) and all(isinstance(each, str | Decimal) for each in value):
        if len(value) < 2:
            return value[0] if value else ""
        spellings = Spellings(value[0])
        spellings.each = value
        return spellings
    if isinstance(value, str | Decimal):
        return value
    return "" if value is None else json.dumps(value, default=str)


def _as_text(value: Any, separator: str = "\n") -> str:
    """A context as the model reads it: a line for each item, and bars between a row's cells."""
    if isinstance(value, list):
        return separator.join(_as_text(each, " | ") for each in value)
    if isinstance(value, tuple):
        return separator.join(f"{key}: {_as_text(each, separator)}" for key, each in value)
    return str(_as_cell(value))
