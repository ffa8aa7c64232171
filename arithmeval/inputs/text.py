"""Arithmetic as people type it. Each fault is a ValueError that says what it is."""

import re
from functools import lru_cache
from typing import Any, NamedTuple

from arithmeval.inputs.numerals import Numeral, choose, decimal_marks, is_number, readings, tidy
from generators import Expression, Problem
from generators.kinds import from_postfix
from generators.problem import OPERATORS, as_operand
from generators.syntax import MAX_LENGTH, NotArithmetic, parse

_SIGNS = {
    **{sign: sign for sign in OPERATORS},
    **{word: sign for sign, word in OPERATORS.items()},
    **dict.fromkeys(["×", "x", "·", "⋅", "∗", "times", "multiplied by", "mul"], "*"),
    **dict.fromkeys(["÷", ":", "∕", "⁄", "divided by", "div"], "/"),
    "plus": "+",
    "minus": "-",
    "sub": "-",
}
_BRACKETS = {"(": "(", ")": ")", "[": "(", "]": ")"}
_OPENING = re.compile(
    r"(?:q(?:uestion)?: ?)?"
    r"(?:(?:what is|what's|how much is|calculate|compute|evaluate|work out):? )?(?:= ?)?"
)
_TOKEN = re.compile(
    r"([.,]?\d(?:[\d.,_']| (?=\d{3}))*+(?:e[-+]?\d++)?)|(\*\*|//|[a-z]++(?: by)?|\S)"
)
_DATE = re.compile(r"(19|20)\d\d([-/])[01]?\d\2[0-3]?\d|[0-3]?\d([-/])[0-3]?\d\3(19|20)\d\d")


class Arithmetic(NamedTuple):
    """A sum whose numbers are still as written, since only the whole file tells what 1,250 is."""

    template: str
    numerals: tuple[Numeral, ...]

    def build(self, marks: frozenset[str], **origin: Any) -> Problem | Expression:
        operands = (as_operand(choose(each, readings(each), marks)) for each in self.numerals)
        return from_postfix(parse(self.template.format(*operands)), **origin)


def is_sign(text: str) -> bool:
    return tidy(text) in _SIGNS


def read_parts(first: Numeral, sign: str, second: Numeral) -> Arithmetic:
    if not is_sign(sign):
        raise NotArithmetic(_not_an_operator(sign) if sign.strip() else "the operator is missing")
    return Arithmetic(f"{{}} {_SIGNS[tidy(sign)]} {{}}", (first, second))


def read_arithmetic(text: str) -> Arithmetic:
    """Raises NotArithmetic for any other question, and ValueError for a sum past a limit."""
    body = _without_wording(text)
    if _DATE.fullmatch(body):
        raise NotArithmetic(f"{body!r} looks like a date; a sum needs spaces around its signs")
    pieces: list[str] = []
    numerals = []
    for token in _TOKEN.finditer(body):
        numeral, symbol = token.groups()
        between = bool(pieces) and pieces[-1] in ("{}", ")")
        # A last point is a full stop, unless it can be the number's own, as in `1,250.`
        if token.end() == len(body) and token[0].endswith(".") and not is_number(token[0]):
            if symbol:
                break
            numeral = numeral[:-1]
        if numeral:
            numerals.append(numeral)
            pieces.append("{}")
        elif symbol in _BRACKETS:
            pieces.append(_BRACKETS[symbol])
        elif symbol in ("+", "-", "minus") or (between and symbol in _SIGNS):
            pieces.append(_SIGNS[symbol])
        elif between and re.fullmatch(r" ?[-(]*[\d.,]+\)?", body[token.end() :]):
            raise NotArithmetic(_not_an_operator(symbol))
        else:
            raise NotArithmetic(f"{text.strip()[:60]!r} is not arithmetic")
        if token.end() > MAX_LENGTH:
            raise ValueError(f"an expression may have at most {MAX_LENGTH:,} characters")
    if len(numerals) > 2 and re.search(r"\d:\d", body):
        raise NotArithmetic(f"{body[:60]!r} looks like a time; a sum needs spaces around its signs")
    return Arithmetic(_checked(" ".join(pieces)), tuple(numerals))


def _without_wording(text: str) -> str:
    body = re.sub(r" a(?:nswer)?:$", "", tidy(text)).rstrip(" =?")
    opening = _OPENING.match(body)
    return body[opening.end() if opening else 0 :]


@lru_cache(maxsize=1000)
def _checked(template: str) -> str:
    if not template or template[-1] in OPERATORS:
        raise NotArithmetic("an operand is missing")
    if len(parse(template.replace("{}", "1")) if "{} {}" not in template else ()) < 3:
        raise NotArithmetic("the operator is missing")
    return template


def _not_an_operator(text: str) -> str:
    return f"{text.strip()[:20]!r} is not one of the operators + - * /"


def parse_problem(text: str) -> Problem | Expression:
    """Text such as `What is 221 x 645?` or `1,200.00 * (1 + 0.05) - 30`."""
    arithmetic = read_arithmetic(text)
    return arithmetic.build(decimal_marks(arithmetic.numerals))
