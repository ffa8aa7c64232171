"""The part of a reply that an arm's `answer_field` or `answer_pattern` points to."""

import json
import re
from collections.abc import Iterator
from decimal import Decimal

from arithmeval.core.arm import ArmSpec
from arithmeval.grading import markup

_DECODER = json.JSONDecoder(parse_float=Decimal, parse_int=Decimal, strict=False)
_START_OF_JSON = re.compile(r'\{\s*+"|\[\s*+[-\d"{\[]')
_MOST_FALSE_STARTS = 100


class NotFound(LookupError):
    """The reply lacks the field or the pattern. `cause` is the trial's cause."""

    def __init__(self, cause: str) -> None:
        self.cause = cause


def locate(text: str, arm: ArmSpec) -> str:
    """The text that holds the answer. With both settings, the pattern searches the field."""
    if arm.answer_field is None and arm.answer_pattern is None:
        return text
    text = markup.own_turn(text)
    if arm.answer_field is not None:
        text = _field(text, arm.answer_field)
    if arm.answer_pattern is not None:
        matches = list(re.finditer(arm.answer_pattern, text))
        if not matches:
            raise NotFound("no_match")
        text = matches[-1][min(1, matches[-1].re.groups)] or ""
    return text


def _field(text: str, path: str) -> str:
    """The value at the path in the last JSON document that has it. A null is no number."""
    for document in reversed(list(_documents(text))):
        try:
            value = _follow(document, path)
        except (LookupError, ValueError):
            continue
        if isinstance(value, dict | list):
            break
        return str(value)
    raise NotFound("no_field")


def _documents(text: str) -> Iterator[object]:
    """Each JSON object or list in a text, which may also hold prose or a code fence."""
    position = false_starts = 0
    while false_starts < _MOST_FALSE_STARTS and (start := _START_OF_JSON.search(text, position)):
        try:
            document, position = _DECODER.raw_decode(text, start.start())
        except (ValueError, ArithmeticError, RecursionError) as error:
            # An object inside a broken one is no document: its path is a longer one.
            position, false_starts = max(start.end(), getattr(error, "pos", 0)), false_starts + 1
        else:
            yield document


def _follow(value: object, path: str) -> object:
    """Follow a path such as `bill.due`, `items.0.price` or `items[-1].price`."""
    if isinstance(value, dict) and path in value:
        return value[path]
    for key in re.findall(r"[^.\[\]]+", path):
        if isinstance(value, dict):
            value = value[key]
        elif isinstance(value, list):
            value = value[int(key)]
        else:
            raise KeyError(key)
    return value
