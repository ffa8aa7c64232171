"""A row of a problem file, and the names that its fields go by."""

import re
from collections.abc import Iterable
from decimal import Decimal
from typing import NamedTuple

from arithmeval.inputs.text import split_problem

PARTS = ("first", "operator", "second")
_ALIASES = {
    "first": "first a x left lhs operand1 number1 num1 firstoperand firstnumber",
    "operator": "operator op sign operation",
    "second": "second b y right rhs operand2 number2 num2 secondoperand secondnumber",
    "problem": "problem problems question questions expression",
}
_ROLES = {alias: role for role, aliases in _ALIASES.items() for alias in aliases.split()}


class Row(NamedTuple):
    """Either the parts of a problem as written, or why the line holds none."""

    line: int
    parts: tuple[str | Decimal, str, str | Decimal] | None = None
    fault: str = ""


def row_of_text(line: int, text: str) -> Row:
    try:
        return Row(line, split_problem(text))
    except ValueError as error:
        return Row(line, fault=str(error))


def find_fields(names: Iterable[str]) -> list[int] | None:
    """Where the three parts are, or else where the whole problem is."""
    places: dict[str, list[tuple[bool, int]]] = {}
    for place, name in enumerate(names):
        bare = re.sub(r"[\W_]", "", name.lower())
        if role := _ROLES.get(bare):
            places.setdefault(role, []).append((bare != role, place))
    for roles in (PARTS, ("problem",)):
        if all(role in places for role in roles):
            return [_only(role, places[role]) for role in roles]
    return None


def _only(role: str, places: list[tuple[bool, int]]) -> int:
    """A field's own name beats an alias."""
    (is_alias, place), *others = sorted(places)
    if others and others[0][0] == is_alias:
        raise ValueError(f"two fields could be {role!r}")
    return place
