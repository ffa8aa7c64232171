"""A true result, which carries what its tolerance depends on."""

from collections.abc import Callable
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal, localcontext
from typing import Any, Self

# The thread's own context would round a long product to 28 digits. This one is wider than any
# result, and still bounded, since the other number may be a model's answer with a vast exponent.
_WIDE = Context(prec=5000, Emax=MAX_EMAX, Emin=MIN_EMIN)


def _keeping(method: Callable[..., Any], *, exact: bool = True, divides: bool = False) -> Any:
    """Decimal's own method, but its value is a Result too."""

    def kept(self: "Result", *others: Any, **options: Any) -> Any:
        with localcontext(_WIDE):
            value = method(self, *others, **options)
        if not isinstance(value, Decimal):
            return value
        if not exact and len(value.as_tuple().digits) == _WIDE.prec:
            value = method(self, *others, **options)
        any_divides = divides or any(getattr(each, "divides", False) for each in (self, *others))
        return Result(value, self.operator, any_divides, self.stated, self.rounded, self.margin)

    return kept


class Result(Decimal):
    """A problem's true result, with the facts that decide how near an answer must be.

    Signs and arithmetic keep these attributes, and lose no digit of a value that terminates.
    """

    operator: str | None
    divides: bool
    stated: bool
    """It is the answer written in a user's file."""
    rounded: bool
    """It stands for every number that rounds to its last digit, be that a trailing zero."""
    margin: str
    """The margin that its row in a file gave it, such as "0.5" or "10%", or else ""."""

    def __new__(
        cls,
        value: Decimal | str | int,
        operator: str | None = None,
        divides: bool = False,
        stated: bool = False,
        rounded: bool = False,
        margin: str = "",
    ) -> Self:
        self = super().__new__(cls, value)
        self.operator, self.divides, self.stated = operator, divides or operator == "/", stated
        self.rounded, self.margin = rounded, margin
        return self

    def __reduce__(self) -> Any:
        facts = self.operator, self.divides, self.stated, self.rounded, self.margin
        return type(self), (str(self), *facts)

    __abs__ = _keeping(Decimal.__abs__)
    __neg__ = _keeping(Decimal.__neg__)
    __pos__ = _keeping(Decimal.__pos__)
    __add__ = _keeping(Decimal.__add__)
    __radd__ = _keeping(Decimal.__radd__)
    __sub__ = _keeping(Decimal.__sub__)
    __rsub__ = _keeping(Decimal.__rsub__)
    __mul__ = _keeping(Decimal.__mul__)
    __rmul__ = _keeping(Decimal.__rmul__)
    __truediv__ = _keeping(Decimal.__truediv__, exact=False, divides=True)
    __rtruediv__ = _keeping(Decimal.__rtruediv__, exact=False, divides=True)
    __floordiv__ = _keeping(Decimal.__floordiv__)
    __rfloordiv__ = _keeping(Decimal.__rfloordiv__)
    __mod__ = _keeping(Decimal.__mod__)
    __rmod__ = _keeping(Decimal.__rmod__)
    __pow__ = _keeping(Decimal.__pow__, exact=False)
    __round__ = _keeping(Decimal.__round__)
    copy_abs = _keeping(Decimal.copy_abs)
    copy_negate = _keeping(Decimal.copy_negate)
    copy_sign = _keeping(Decimal.copy_sign)
    normalize = _keeping(Decimal.normalize)
    quantize = _keeping(Decimal.quantize)
    scaleb = _keeping(Decimal.scaleb)
