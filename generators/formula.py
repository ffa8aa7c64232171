"""A template's answer: an expression that may also hold names and `round(x, places)`."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from .problem import shift, to_decimal
from .syntax import NAME, NEGATE, Parser, apply

MAX_PLACES = 50


class _Name(NamedTuple):
    name: str


class _Round(NamedTuple):
    places: int


class _FormulaParser(Parser):
    def _term(self, depth: int) -> None:
        name = self._tokens[-1][1]
        if not re.fullmatch(NAME, name):
            super()._term(depth)
            return
        self._tokens.pop()
        self._count_operand()
        if not self._take("("):
            self._postfix.append(_Name(name))
        elif name.lower() == "round":
            self._sum(depth + 1)
            # Spreadsheets in many countries put a semicolon between arguments.
            self._postfix.append(_Round(self._places() if self._take(",", ";") else 0))
            self._expect(")", "the closing bracket of round(x, places)")
        else:
            raise ValueError(f"the only function is round(x, places), not {name[:40]}(…)")

    def _places(self) -> int:
        sign = self._take("-") or ""
        digits = self._tokens.pop()[0]
        if not (re.fullmatch("[0-9]{1,2}", digits) and int(digits) <= MAX_PLACES):
            raise ValueError(
                f"round's places must be a whole number from -{MAX_PLACES} to {MAX_PLACES}"
            )
        return int(sign + digits)


@dataclass(frozen=True)
class Formula:
    """A parsed formula. Make one with `parse_formula`."""

    postfix: tuple[Decimal | str | _Name | _Round, ...]

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(item.name for item in self.postfix if isinstance(item, _Name)))

    @property
    def places(self) -> int | None:
        """The decimals that the value is rounded to, if the formula ends in `round`."""
        last = self.postfix[-2] if self.postfix[-1] == NEGATE else self.postfix[-1]
        return last.places if isinstance(last, _Round) else None

    @property
    def divides(self) -> bool:
        """Whether the value may have no last digit."""
        return self.places is None and "/" in self.postfix

    def value(self, values: Mapping[str, Decimal]) -> Decimal:
        """The value for these numbers. A rounded one keeps its trailing zeros."""
        stack: list[Fraction] = []
        for item in self.postfix:
            if isinstance(item, str):
                apply(item, stack)
            elif isinstance(item, _Round):
                stack.append(Fraction(_rounded(stack.pop(), item.places)))
            else:
                stack.append(Fraction(values[item.name] if isinstance(item, _Name) else item))
        places = self.places
        return to_decimal(stack.pop()) if places is None else _rounded(stack.pop(), places)


@lru_cache(maxsize=1024)
def parse_formula(text: str) -> Formula:
    """Read a formula, or raise a ValueError that says what is wrong with it.

    It may start with `=` as in a spreadsheet, and write a name as `{p}` as in its question.
    """
    bare = re.sub(rf"\{{({NAME})\}}", r" \1 ", text.strip().lstrip("'").removeprefix("="))
    return Formula(_FormulaParser(bare).read())


def _rounded(value: Fraction, places: int) -> Decimal:
    """Round to a number of decimals, with halves going away from zero."""
    numerator = abs(value.numerator) * 10 ** max(places, 0)
    denominator = value.denominator * 10 ** max(-places, 0)
    units = (2 * numerator + denominator) // (2 * denominator)
    return shift(Decimal(-units if value < 0 else units), -places)
