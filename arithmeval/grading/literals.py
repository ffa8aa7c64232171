"""The grammar of one number, without its sign, in plain text."""

import re
from decimal import Context, Decimal

from generators.problem import EXACT, QUOTIENT_DIGITS

_SCALES = {"hundred": 2, "thousand": 3, "million": 6, "billion": 9, "trillion": 12}
_UNITS = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen"
_TEENS = "fifteen sixteen seventeen eighteen nineteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_WORD_VALUES = {word: value for value, word in enumerate(f"{_UNITS} {_TEENS}".split())} | {
    word: 20 + 10 * place for place, word in enumerate(_TENS.split())
}
_SCALE = "|".join(_SCALES)
_WORD = "|".join(_WORD_VALUES)

NUMERAL = rf"""
    (?: (?P<whole>\d++[ ])?? (?P<numerator>\d++) / (?:10\^(?P<places>\d++)|(?P<denominator>\d++))
        (?![.,^/]\d|e[-+]?\d)
      | 10\^ (?P<bare_power>[-+]?\d++) (?!\.\d)
      | (?P<digits>
          (?: \d{{1,3}} (?:[ ]\d{{3}}(?!\d))++ | \d++ | (?<![\w.])(?=\.\d) )
          (?: [.,_']\d++ )*+
          (?: (?<=\.\d{{3}}) (?:[ ]\d{{3}}(?!\d))++ (?:[ ]\d{{1,2}}(?!\d))? )? )
        (?: (?P<point>\.)? \( (?P<repeating>\d{{1,30}}) \) )?
        (?: \.?e (?P<exponent>[-+]?\d++)
          | [ ]{{0,3}} (?:[*x]|times) [ ]{{0,3}} 10 [ ]?\^[ ]? \(? (?P<power>[-+]?\d++) \)?? )?
    )
    (?: [ ] (?P<scale>{_SCALE})\b | [ ]? (?P<percent>%) )?
"""
SPELLED = rf"\b(?:{_WORD})\b(?:(?:,?[ ]|-)(?:and[ ]|point[ ])?(?:{_WORD}|{_SCALE})\b){{0,60}}"

_POINT_STYLE = re.compile(
    r"(?:\d*+|[1-9]\d{0,2}(?:[, _']\d{3})++|[1-9]\d?(?:,\d\d(?=,))++,\d{3})(?:\.\d[\d _]*+)?"
)
_COMMA_STYLE = re.compile(r"\d++,\d++|[1-9]\d{0,2}(?:[. ]\d{3})++(?:,\d++)?")
_LONGEST_EXPONENT = 15
_QUOTIENT = Context(prec=QUOTIENT_DIGITS, Emax=EXACT.Emax, Emin=EXACT.Emin)


def read_numeral(match: re.Match[str]) -> Decimal | None:
    """The value of a match of NUMERAL, or None if it is malformed, as 3.14.15 is."""
    if match["places"]:
        value = None if match["whole"] else Decimal(match["numerator"])
    elif match["numerator"]:
        value = _fraction(match)
    elif match["bare_power"]:
        value = Decimal(1)
    else:
        value = _decimal(match)
    exponent = (
        match["exponent"] or match["power"] or match["bare_power"] or f"-{match['places'] or 0}"
    )
    if value is None or len(exponent) > _LONGEST_EXPONENT:
        return None
    scale = -2 if match["percent"] else _SCALES.get((match["scale"] or "").lower(), 0)
    return EXACT.scaleb(value, int(exponent) + scale)


def _fraction(match: re.Match[str]) -> Decimal | None:
    denominator = Decimal(match["denominator"])
    if not denominator:
        return None
    numerator = EXACT.fma(Decimal(match["whole"] or 0), denominator, Decimal(match["numerator"]))
    return _QUOTIENT.divide(numerator, denominator)


def _decimal(match: re.Match[str]) -> Decimal | None:
    """A comma groups thousands wherever it can: 1,250 is 1250, but 0,125 and 3,14 are fractions."""
    text = match["digits"]
    if _POINT_STYLE.fullmatch(text):
        text = re.sub("[, _']", "", text)
    elif _COMMA_STYLE.fullmatch(text):
        text = re.sub("[. ]", "", text).replace(",", ".")
    else:
        return None
    if match["repeating"] and ("." in text) != bool(match["point"]):
        text += (match["point"] or "") + (match["repeating"] * QUOTIENT_DIGITS)[:QUOTIENT_DIGITS]
    return Decimal(text)


def read_spelled(text: str) -> Decimal:
    """The value of a match of SPELLED, such as "two hundred and five point one"."""
    whole, _, fraction = text.lower().partition(" point ")
    total = group = 0
    for word in re.findall("[a-z]+", whole):
        if word == "hundred":
            group *= 100
        elif word in _SCALES:
            total, group = total + group * 10 ** _SCALES[word], 0
        else:
            group += _WORD_VALUES.get(word, 0)
    words = re.findall("[a-z]+", fraction)
    decimals = "".join(str(_WORD_VALUES[word]) for word in words if word in _WORD_VALUES)
    return Decimal(f"{total + group}.{decimals}e{sum(_SCALES.get(word, 0) for word in words)}")
