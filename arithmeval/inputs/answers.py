"""The answer that a file gives beside a question."""

import re
from decimal import Context, Decimal
from typing import NamedTuple

from arithmeval.inputs.numerals import Numeral, Readings, choose, readings, tidy
from generators.problem import EXACT, shift, significant_digits
from generators.syntax import NotArithmetic

_FLOAT_DIGITS = 15
_CODES = "usd|eur|gbp|jpy|chf|cad|aud|cny|inr|dollars?|euros?|pounds?"
# Only what leaves the number as it is may go: not `k`, `million` or `cents`.
_UNIT = re.compile(rf"(?:\b(?:us|ca?|au?|nz|hk|r))?[$€£¥₹]|(?<![a-z])(?:{_CODES})(?![a-z])|%$")


class Answer(NamedTuple):
    """`numeral` is the number alone, as written."""

    numeral: Numeral
    found: Readings

    def value(self, marks: frozenset[str]) -> Decimal:
        return choose(self.numeral, self.found, marks)

    def agrees_with(self, result: Decimal) -> bool:
        """Whether it could be the result, rounded to the decimals that it shows."""
        return any(_rounds_to(result, without_float_noise(each)) for each in self.found.values())


def read_answer(written: Numeral) -> Answer:
    """A number, a sum of money, a percentage, or a worked answer that ends in `#### 51`."""
    if isinstance(written, Decimal):
        return Answer(written, readings(written))
    _, worked, last = written.rpartition("####")
    text = tidy(last)
    numeral, units = _UNIT.subn("", text, count=1)
    numeral = numeral.strip()
    if units and (in_accounts := re.fullmatch(r"\( ?([\d.,][^()]*)\)", numeral)):
        numeral = f"-{in_accounts[1].strip()}"
    try:
        found = readings(numeral)
    except ValueError as error:
        cause = (
            "is not a number" if isinstance(error, NotArithmetic) else f"cannot be used: {error}"
        )
        raise ValueError(f"the answer {last.strip()[:40]!r} {cause}") from None
    # Those who write `$1,200` or `#### 1,200` mean thousands.
    if "." in found and (worked or re.match(r"[-(]?(us)?[$£]", text)):
        return Answer(found["."], {".": found["."]})
    return Answer(numeral, found)


def without_float_noise(answer: Decimal) -> Decimal:
    """0.30000000000000004 as 0.300000000000000. Held to its last digit, it would fail 0.3."""
    if significant_digits(answer) <= _FLOAT_DIGITS or answer == answer.to_integral_value():
        return answer
    rounded = Context(prec=_FLOAT_DIGITS).plus(answer)
    noisy = Decimal(repr(float(answer))) == answer and significant_digits(rounded) <= 10
    return rounded if noisy else answer


def _rounds_to(result: Decimal, answer: Decimal) -> bool:
    place = int(answer.as_tuple().exponent)
    if place >= 0:
        return result == answer
    error = EXACT.subtract(result, answer).copy_abs()
    if significant_digits(answer) > _FLOAT_DIGITS and float(result) == float(answer):
        return True
    return error <= shift(Decimal(5), place - 1)
