"""Plain text as a row of numbers, operators, words and punctuation."""

import re
from decimal import Decimal
from typing import NamedTuple

from arithmeval.grading import literals
from arithmeval.grading.notation import BOLD, plain

_TOKEN = re.compile(
    rf"""
      (?P<number>{literals.NUMERAL}) (?P<suffix>(?:st|nd|rd|th)\b|-(?=[a-z]{{3}}))?
    | (?P<spelled>{literals.SPELLED})
    | (?P<operator>
        [-+*/^] | (?<![a-z])x(?=[ ]?\(?-?\.?\d) | \b(?:plus|minus|negative|times|over)\b
        | \b(?:multiplied|divided)[ ]by\b | \badded[ ]to\b | \bsubtracted[ ]from\b )
    | (?P<word>[a-z][a-z0-9]*+(?:'[a-z]++)?|[是为]|等于)
    | (?P<open>[(\[]) | (?P<close>[)\]])
    | (?P<stop>[.!?;]) | (?P<line>\n\s*+) | (?P<mark>[=:,~—]) | (?P<bold>{BOLD})
    """,
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)
_SIGNS = ("-", "+", "minus", "negative")


class Token(NamedTuple):
    kind: str
    text: str
    value: Decimal | None = None
    bold: bool = False


def tokenize(text: str) -> list[Token]:
    """Each sign is folded into its number. A malformed number has no value."""
    tokens: list[Token] = []
    bold = False
    for match in _TOKEN.finditer(text):
        if match["bold"]:
            bold = True
        elif match["suffix"]:
            tokens.append(Token("word", "ordinal"))
            bold = False
        elif match["number"]:
            _append_signed(tokens, Token("number", match[0], literals.read_numeral(match), bold))
            bold = False
        elif match["spelled"]:
            _append_signed(tokens, Token("spelled", match[0], literals.read_spelled(match[0])))
        else:
            tokens.append(Token(str(match.lastgroup), match[0].lower()))
    return tokens


def _append_signed(tokens: list[Token], number: Token) -> None:
    # A sign may stand inside a bracket, before it, or in both places: -(-5).
    inside = len(tokens) - 1
    value = _take_sign(tokens, inside, number.value)
    if tokens and tokens[-1].kind == "open":
        value = _take_sign(tokens, len(tokens) - 2, value)
    tokens.append(number._replace(value=value))


def _take_sign(tokens: list[Token], at: int, value: Decimal | None) -> Decimal | None:
    if at < 0 or value is None or tokens[at].text not in _SIGNS:
        return value
    if tokens[at].text != "negative" and _ends_a_term(tokens, at - 1):
        return value
    return value if tokens.pop(at).text == "+" else value.copy_negate()


def _ends_a_term(tokens: list[Token], at: int) -> bool:
    if at > 0 and tokens[at].kind == "close":
        at -= 1
    return at >= 0 and tokens[at].kind in ("number", "spelled", "close")


def numbers_in(text: str) -> list[Decimal]:
    """Every number in a text, whatever part it plays."""
    return [token.value for token in tokenize(plain(text)) if token.value is not None]
