"""How near an answer must be."""

from dataclasses import dataclass
from decimal import Context, Decimal

from generators.problem import EXACT

EXACT_OPERATORS = Decimal("1e-9")
DIVISION = Decimal("1e-6")
# Wide enough for any product of two operands, and bounded, since a centre may be a model's
# answer with a vast exponent.
_WIDE = Context(prec=1000, Emax=EXACT.Emax, Emin=EXACT.Emin, traps=[])


@dataclass(frozen=True, eq=False)
class Around:
    """Equal to every number within the margin of its centre."""

    centre: Decimal
    margin: Decimal

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Decimal | int | float):
            return False
        number = Decimal(str(other))
        low, high = _WIDE.subtract(self.centre, self.margin), _WIDE.add(self.centre, self.margin)
        return number.is_finite() and low <= number <= high

    __hash__ = None  # type: ignore[assignment]

    def __repr__(self) -> str:
        return f"{self.centre} ± {self.margin:.1e}"


@dataclass(frozen=True, kw_only=True)
class Tolerance:
    """A `relative` of None means the default: 1e-6 for division and 1e-9 for the rest."""

    relative: Decimal | None = None
    absolute: Decimal = Decimal(0)
    every_digit: bool = True
    """False is the default of format 1, which checks only the first nine digits."""

    def __post_init__(self) -> None:
        for margin in self.relative or 0, self.absolute:
            parse_margin(str(margin))
        if self.relative is not None:
            # Neither default applies, so this must not tell two equal tolerances apart.
            object.__setattr__(self, "every_digit", False)

    def around(self, value: Decimal, operator: str | None = None) -> Around:
        """What passes for `value`. A `problem.result` brings its own operator."""
        relative = self.relative_for(operator or getattr(value, "operator", None))
        centre = Decimal(str(value))
        return Around(centre, max(_WIDE.multiply(centre.copy_abs(), relative), self.absolute))

    def relative_for(self, operator: str | None) -> Decimal:
        if self.relative is not None:
            return self.relative
        return DIVISION if operator == "/" else EXACT_OPERATORS

    def describe(self, operator: str | None = None) -> str:
        if operator is None and self.relative is None:
            text = f"{_short(EXACT_OPERATORS)} for + - *, {_short(DIVISION)} for /"
        else:
            text = _short(self.relative_for(operator))
        return f"{text} or ±{_short(self.absolute)}" if self.absolute else text


def parse_margin(text: str) -> Decimal:
    margin = Decimal(text)
    if not margin.is_finite() or margin < 0 or abs(margin.adjusted()) > 300:
        raise ValueError("must be a number, 0 or more")
    return margin


def _short(number: Decimal) -> str:
    return f"{EXACT.normalize(number):e}" if number else "0"
