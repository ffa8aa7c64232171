"""A question in the user's own words, with the answer that the user gave."""

from dataclasses import dataclass, field, fields
from decimal import Decimal
from typing import Any, Literal

from .problem import EXACT, MAX_OPERAND_DIGITS, as_operand, significant_digits
from .result import Result
from .wording import places_asked, scale_asked

MAX_QUESTION_LENGTH = 100_000
_STORED_APART = frozenset({"text", "answer", "distribution", "index", "tag"})
_FLOAT_DIGITS = range(15, 18)
_DECIMALS_OF_AN_EXPANSION = 8


@dataclass(frozen=True, slots=True)
class Question:
    """`Question("How many days has a leap year?", 366)`. It is asked as written.

    The answer may be any number or text. Its trailing zeros are kept, as they show its precision.
    Two questions are equal when their texts and answers are.
    """

    text: str
    answer: Decimal
    distribution: str = field(default="custom", compare=False, repr=False, kw_only=True)
    index: int = field(default=0, compare=False, repr=False, kw_only=True)
    tag: str | None = field(default=None, compare=False, repr=False, kw_only=True)
    unit: str = field(default="", compare=False, repr=False, kw_only=True)
    """What the answer is written in: "%", "bp", "¢", or a currency's symbol or code."""
    scale: int = field(default=0, compare=False, repr=False, kw_only=True)
    """6 if the answer was written as "1.2 million". `answer` is then 1200000."""
    places: int | None = field(default=None, compare=False, repr=False, kw_only=True)
    """The decimal places to which the answer is rounded, if its own digits do not show them."""
    precision: Literal["shown", "exact", "quotient"] = field(
        default="shown", compare=False, repr=False, kw_only=True
    )
    """Unless this is "shown", the answer was worked out and is graded as arithmetic is."""
    tolerance: str = field(default="", compare=False, repr=False, kw_only=True)
    """This question's own margin: "0.5" is absolute and "10%" is relative."""

    def __post_init__(self) -> None:
        if not self.text.strip():
            raise ValueError("the question is missing")
        if len(self.text) > MAX_QUESTION_LENGTH:
            raise ValueError(f"a question may have at most {MAX_QUESTION_LENGTH:,} characters")
        answer = as_operand(self.answer)
        as_written = Decimal(str(self.answer))
        if -MAX_OPERAND_DIGITS <= int(as_written.as_tuple().exponent) < 0:
            answer = as_written.copy_sign(answer)
        object.__setattr__(self, "answer", answer)

    def __str__(self) -> str:
        return self.text

    @property
    def details(self) -> dict[str, Any]:
        """Each further field that is set, as JSON. Files keep these, and `restore` takes them."""
        return {
            each.name: value
            for each in fields(self)
            if each.name not in _STORED_APART
            and (value := getattr(self, each.name)) != each.default
        }

    @property
    def result(self) -> Result:
        """The answer, carrying the rule by which a reply is compared with it."""
        if self.precision != "shown":
            return Result(self.answer, divides=self.precision == "quotient", margin=self.tolerance)
        if self.places is None and _is_a_floats_expansion(self.answer):
            return Result(self.answer, divides=True, stated=True, margin=self.tolerance)
        places = self._places_shown() if self.places is None else self.places
        if places is None:
            return Result(self.answer, stated=True, margin=self.tolerance)
        shown = EXACT.quantize(self.answer, Decimal(1).scaleb(-places))
        return Result(shown, stated=True, rounded=True, margin=self.tolerance)

    def _places_shown(self) -> int | None:
        """The decimal places to which the answer is rounded, or None if it is exact."""
        places = -int(self.answer.as_tuple().exponent)
        if self.unit == "%":
            return places
        if self._is_padded_money():
            needed = -int(EXACT.normalize(self.answer).as_tuple().exponent)
            return max(needed, 1 if abs(self.answer) < 100 else 0)
        # "18.0" is a float's way to write 18.
        if places > 1 or self.answer != self.answer.to_integral_value():
            return places
        if scale_asked(self.text):
            # Nobody rounds 2.4 billion to "2.0", but "1616.0" is a float's 1616 million.
            return places if abs(self.answer) < 100 else 0
        return None

    def _is_padded_money(self) -> bool:
        """True for `$1616.00` "in USD millions", whose zeros are a format's and not a precision."""
        is_money = self.unit not in ("", "bp", "¢") and self.answer.as_tuple().exponent == -2
        return is_money and bool(scale_asked(self.text)) and places_asked(self.text) is None

    @property
    def operands(self) -> tuple[Decimal, ...]:
        return ()

    @property
    def divides(self) -> bool:
        return False

    @property
    def terms(self) -> None:
        return None

    @property
    def operator(self) -> None:
        return None

    @property
    def first(self) -> None:
        return None

    @property
    def second(self) -> None:
        return None


def _is_a_floats_expansion(answer: Decimal) -> bool:
    """Whether it is a quotient as a program or a spreadsheet prints one: 2.3333333333333335."""
    decimals = -int(answer.as_tuple().exponent)
    return decimals >= _DECIMALS_OF_AN_EXPANSION and significant_digits(answer) in _FLOAT_DIGITS
