"""Problems and operands as people type them. Each fault is a ValueError that says what it is."""

import re
import unicodedata
from decimal import Decimal

from generators import Expression
from generators.kinds import from_postfix
from generators.problem import MAX_OPERAND_DIGITS, OPERATORS, Problem, as_operand
from generators.syntax import parse

_SIGNS = {
    **{sign: sign for sign in OPERATORS},
    **{word: sign for sign, word in OPERATORS.items()},
    **dict.fromkeys(["×", "x", "·", "⋅", "∗", "times", "multiplied by", "mul"], "*"),
    **dict.fromkeys(["÷", ":", "∕", "⁄", "divided by", "div"], "/"),
    "plus": "+",
    "minus": "-",
    "sub": "-",
}
_LONGEST_LINE = 10 * MAX_OPERAND_DIGITS
_NUMBER = r"[-+]? ?[.,]?\d(?:[\d.,_']| (?=\d{3}))*+(?:e[-+]?\d++)?"
_OPERAND = rf"(?:\( *{_NUMBER} *\)|{_NUMBER})"
_PROBLEM = re.compile(
    rf"(?:what is |calculate )?(?P<first>{_OPERAND}) *"
    rf"(?P<sign>[-+*/](?![*/])|[^\d.,(+-]*?) *(?P<second>{_OPERAND})?[ =?]*"
)
_STYLES = {
    mark: re.compile(
        rf"(?P<whole>\d*|[1-9]\d{{0,2}}(?P<gap>[{other} _'])\d{{3}}(?:(?P=gap)\d{{3}})*)"
        rf"(?:\{mark}(?P<fraction>\d*))?(?P<exponent>e[-+]?\d{{1,9}})?"
    )
    for mark, other in (".,", ",.")
}
BOTH_MARKS = frozenset(_STYLES)


def _tidy(text: str) -> str:
    if len(text) > _LONGEST_LINE:
        raise ValueError(f"it is too long: an operand may have at most {MAX_OPERAND_DIGITS} digits")
    # Compatibility folding would turn 10² into 102.
    folded = (
        text
        if text.isascii()
        else "".join(
            each if unicodedata.category(each) == "No" else unicodedata.normalize("NFKC", each)
            for each in text
        )
    )
    # A spreadsheet puts an apostrophe before + and -, so that they do not start a formula.
    return " ".join(re.sub("[−–‐]", "-", folded).replace("’", "'").lower().split()).lstrip("'")


def readings(text: str) -> dict[str, Decimal]:
    """The operand's value with a decimal point and with a decimal comma, where each is valid."""
    tidy = _tidy(text)
    if tidy.startswith("(") and tidy.endswith(")"):
        tidy = tidy[1:-1].strip()
        if re.match(r"[\d.,]", tidy):
            raise ValueError(f"({tidy[:40]}) is ambiguous: in accounts, brackets mean a minus")
    sign, body = ("-" if tidy.startswith("-") else ""), re.sub("^[-+] ?", "", tidy)
    found = {}
    for mark, style in _STYLES.items():
        if (match := style.fullmatch(body)) and (match["whole"] or match["fraction"]):
            whole = re.sub(r"\D", "", match["whole"])
            found[mark] = as_operand(
                f"{sign}{whole or 0}.{match['fraction'] or 0}{match['exponent'] or ''}"
            )
    if not found:
        raise ValueError(
            f"{text.strip()[:40]!r} is not a number" if tidy else "an operand is missing"
        )
    return found


def is_number(text: str) -> bool:
    try:
        return bool(readings(text))
    except ValueError:
        return False


def is_sign(text: str) -> bool:
    return len(text) <= _LONGEST_LINE and _tidy(text) in _SIGNS


def read_operand(text: str | Decimal, marks: frozenset[str]) -> Decimal:
    """`marks` holds the decimal marks that the text's neighbours leave possible."""
    if isinstance(text, Decimal):
        return as_operand(text)
    found = readings(text)
    possible = {value for mark, value in found.items() if mark in marks} or set(found.values())
    if len(possible) == 1:
        return possible.pop()
    low, high = sorted(possible, key=abs)
    raise ValueError(f"{text.strip()!r} is ambiguous: it could be {high:f} or {low:f}")


def decimal_marks(operands: list[str], *, comma_is_likely: bool = False) -> frozenset[str]:
    """The marks that operands from one source leave possible, as far as they show."""
    shown: set[str] = set()
    for text in operands:
        try:
            found = readings(text)
        except ValueError:
            continue
        if len(found) == 1:
            shown |= found.keys()
    if len(shown) == 1:
        return frozenset(shown)
    # With no sign of decimal commas 1.250 is read as written, though 1,250 stays in doubt.
    doubt = shown or comma_is_likely or any("," in text for text in operands)
    return BOTH_MARKS if doubt else frozenset(".")


def read_sign(text: str) -> str:
    if (sign := _SIGNS.get(_tidy(text))) is None:
        known = f"{text.strip()[:20]!r} is not one of the operators + - * /"
        raise ValueError(known if text.strip() else "the operator is missing")
    return sign


def split_problem(text: str) -> tuple[str, str, str]:
    """The first operand, the operator and the second operand, as written."""
    match = _PROBLEM.fullmatch(_tidy(text))
    if not match:
        raise ValueError(f"{text.strip()[:60]!r} is not two numbers with an operator between them")
    return match["first"].strip("( )"), match["sign"], (match["second"] or "").strip("( )")


def build_problem(
    parts: tuple[str | Decimal, str, str | Decimal], marks: frozenset[str], index: int = 0
) -> Problem:
    first, sign, second = parts
    return Problem(
        read_operand(first, marks), read_sign(sign), read_operand(second, marks), index=index
    )


def parse_problem(text: str) -> Problem | Expression:
    if not _PROBLEM.fullmatch(tidy := _tidy(text)):
        return from_postfix(parse(re.sub("^(what is|calculate) ", "", tidy).rstrip(" =?")))
    parts = split_problem(text)
    return build_problem(parts, decimal_marks([parts[0], parts[2]]))
