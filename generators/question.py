"""A question in the user's own words, with the answer that the user gave."""

from dataclasses import dataclass, field, fields
from decimal import Decimal
from typing import Any

from .problem import MAX_OPERAND_DIGITS, as_operand
from .result import Result

MAX_QUESTION_LENGTH = 100_000
_STORED_APART = frozenset({"text", "answer", "distribution", "index", "tag"})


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
        further = (each.name for each in fields(self) if each.name not in _STORED_APART)
        return {name: value for name in further if (value := getattr(self, name))}

    @property
    def result(self) -> Result:
        return Result(self.answer, stated=True)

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
