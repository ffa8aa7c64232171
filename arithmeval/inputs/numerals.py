"""Numbers as people type them. Each fault is a ValueError that says what it is."""

import re
import unicodedata
from collections.abc import Iterable
from decimal import Decimal

from generators.problem import MAX_OPERAND_DIGITS, as_operand
from generators.syntax import NotArithmetic

Numeral = str | Decimal
Readings = dict[str, Decimal]
"""A value for each decimal mark under which the text is a number, with its trailing zeros."""

INVISIBLE = "\u200b\u200e\u200f\ufeff"
_LONGEST = 10 * MAX_OPERAND_DIGITS
_INVISIBLE = re.compile(f"[{INVISIBLE}]")
_DASH = re.compile("[−–‐]")
_STYLES = {
    mark: re.compile(
        rf"(?P<whole>\d*|[1-9]\d{{0,2}}(?P<gap>[{other} _'])\d{{3}}(?:(?P=gap)\d{{3}})*)"
        rf"(?:\{mark}(?P<fraction>\d*))?(?P<exponent>e[-+]?\d{{1,9}})?"
    )
    for mark, other in (".,", ",.")
}
BOTH_MARKS = frozenset(_STYLES)
_ROUND_THOUSANDS = re.compile(r"-?[1-9]\d{0,2},\d00")
_NUMBER_IN_TEXT = re.compile(r"\d++(?:[.,]\d++)*+")


class Ambiguous(ValueError):
    """The number has one value with a decimal point and another with a decimal comma."""


def tidy(text: str) -> str:
    """Lower case, with plain signs, digits and spaces."""
    if not unicodedata.is_normalized("NFKC", text):
        # Compatibility folding would turn 10² into 102.
        text = "".join(
            each if unicodedata.category(each) == "No" else unicodedata.normalize("NFKC", each)
            for each in text
        )
    if not text.isascii():
        text = _INVISIBLE.sub("", _DASH.sub("-", text)).replace("’", "'")
    # A spreadsheet puts an apostrophe before + and -, so that they do not start a formula.
    return " ".join(text.lower().split()).lstrip("'")


def readings(numeral: Numeral) -> Readings:
    if isinstance(numeral, Decimal) or numeral.isdecimal():
        as_operand(numeral)
        return dict.fromkeys(_STYLES, Decimal(numeral))
    if len(numeral) > _LONGEST:
        raise ValueError(f"it is too long: a number may have at most {MAX_OPERAND_DIGITS} digits")
    text = tidy(numeral)
    if text.startswith("(") and text.endswith(")"):
        text = text[1:-1].strip()
        if re.match(r"[\d.,]", text):
            raise ValueError(f"({text[:40]}) is ambiguous: in accounts, brackets mean a minus")
    sign = text[0] if text.startswith(("-", "+")) else ""
    body = text.removeprefix(sign).lstrip()
    found = {}
    for mark, style in _STYLES.items():
        if (match := style.fullmatch(body)) and (match["whole"] or match["fraction"]):
            whole = re.sub(r"\D", "", match["whole"]) if match["gap"] else match["whole"]
            found[mark] = Decimal(
                f"{sign}{whole}.{match['fraction'] or ''}{match['exponent'] or ''}"
            )
            as_operand(found[mark])
    if not found:
        raise NotArithmetic(
            f"{numeral.strip()[:40]!r} is not a number" if text else "an operand is missing"
        )
    return found


def is_number(numeral: Numeral) -> bool:
    try:
        return bool(readings(numeral))
    except ValueError:
        return False


def choose(numeral: Numeral, found: Readings, marks: frozenset[str]) -> Decimal:
    """`marks` holds the decimal marks that the number's neighbours leave possible."""
    possible = {value for mark, value in found.items() if mark in marks} or set(found.values())
    if len(possible) == 1:
        return possible.pop()
    low, high = (as_operand(each) for each in sorted(possible, key=abs))
    # With three decimals, the lower one would be just as ambiguous.
    decimal = f"{low:f}0" if low.as_tuple().exponent == -3 else f"{low:f}"
    raise Ambiguous(f"{str(numeral).strip()!r} is ambiguous. Write {high:f} or {decimal}")


def decimal_marks(numerals: Iterable[Numeral], *, comma_is_likely: bool = False) -> frozenset[str]:
    """The marks that numbers from one source leave possible, as far as they show."""
    marked = {each for each in numerals if isinstance(each, str) and not each.isdigit()}
    shown = _marks_shown(marked)
    if len(shown) == 1:
        return frozenset(shown)
    # With no sign of decimal commas 1.250 is read as written, though 1,250 stays in doubt.
    doubt = shown or comma_is_likely or any("," in each for each in marked)
    return BOTH_MARKS if doubt else frozenset(".")


def groups_thousands(numerals: Iterable[Numeral], questions: Iterable[str]) -> bool:
    """Whether `2,125` is 2125, where no number beside it settles that.

    It is if a round number such as `276,000` stands beside a bare `12`, since one who wrote
    decimals so would have written `12,000` too. It is also if the questions write numbers so.
    """
    texts = {str(each) for each in numerals}
    if "," in _marks_shown(texts):
        return False
    if any(map(_ROUND_THOUSANDS.fullmatch, texts)) and any(map(str.isdigit, texts)):
        return True
    in_questions = {each for text in questions for each in _NUMBER_IN_TEXT.findall(text)}
    shown = _marks_shown(in_questions)
    return shown == {"."} or (not shown and any(map(_ROUND_THOUSANDS.fullmatch, in_questions)))


def _marks_shown(texts: Iterable[str]) -> set[str]:
    """The decimal marks of those numbers that can be read in only one way."""
    valid = (readings(each) for each in texts if not each.isdigit() and is_number(each))
    return {mark for found in valid if len(found) == 1 for mark in found}
