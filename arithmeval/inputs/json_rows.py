"""Problems as JSON Lines, or as one JSON array."""

import json
import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from arithmeval.inputs.rows import Row, find_fields, row_of_text

# Numbers never pass through a float, and objects stay pairs so that a repeated key shows.
_DECODER = json.JSONDecoder(parse_float=Decimal, parse_int=Decimal, object_pairs_hook=tuple)
_BETWEEN_OBJECTS = re.compile(r"(?:[\s,\[\]\ufeff]++|(?:#|//).*+)*+")


def read_json_rows(text: str) -> Iterator[Row]:
    position = counted = 0
    line, faults = 1, 0
    while (gap := _BETWEEN_OBJECTS.match(text, position)) and gap.end() < len(text):
        line += text.count("\n", counted, gap.end())
        counted = gap.end()
        try:
            value, position = _DECODER.raw_decode(text, counted)
            yield _row(line, value)
        except (ValueError, ArithmeticError, RecursionError) as error:
            broken = isinstance(error, json.JSONDecodeError) or not isinstance(error, ValueError)
            yield Row(line, fault="it is not valid JSON" if broken else str(error))
            position = text.find("\n", counted) + 1 or len(text)
            # Each decoding error costs a pass over the file.
            if (faults := faults + 1) == 100:
                return


def _row(line: int, value: Any) -> Row:
    fields = find_fields(key for key, _ in value) if isinstance(value, tuple) else None
    if fields is None:
        raise ValueError('it is not an object with "first", "operator" and "second"')
    chosen = [value[place][1] for place in fields]
    chosen = [each if isinstance(each, str | Decimal) else _as_json(each) for each in chosen]
    if len(chosen) == 1:
        return row_of_text(line, str(chosen[0]))
    return Row(line, (chosen[0], str(chosen[1]), chosen[2]))


def _as_json(value: Any) -> str:
    return "" if value is None else json.dumps(value, default=str)
