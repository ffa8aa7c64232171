"""The distributions that operands are drawn from."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Context, Decimal
from random import Random
from statistics import NormalDist
from typing import NamedTuple

from .problem import as_operand

DEFAULT_DIGITS = 4
MAX_DIGITS = 17
MAX_INTEGER_DIGITS = 50
DEFAULT_SIGMA = 1.2
MAX_SIGMA = 8
LINEAR_REACH = 5
BUILT_IN = ("linear", "gaussian", "integer")
_SIZED_INTEGER = re.compile(r"integer([0-9]{1,2})")

Draw = Callable[[Random], float | Decimal]
_registered: dict[str, Draw] = {}

# Only `Random.random` is promised to give the same stream on every Python version,
# so nothing here calls `uniform`, `randint` or `gauss`.


def _between(rng: Random, low: int, high: int) -> int:
    return low + int(rng.random() * (high - low + 1))


class Scaled(NamedTuple):
    """A value in the two parts that it was drawn in."""

    exponent: int
    coefficient: float

    @property
    def value(self) -> float:
        return float(Decimal(self.coefficient).scaleb(self.exponent, Context()))


def linear_parts(rng: Random) -> Scaled:
    return Scaled(_between(rng, -LINEAR_REACH, LINEAR_REACH), 2 * rng.random() - 1)


def gaussian_parts(rng: Random, sigma: float) -> Scaled:
    quantile = max(rng.random(), 2**-53)
    return Scaled(round(NormalDist(0, sigma).inv_cdf(quantile)), 2 * rng.random() - 1)


def linear(rng: Random) -> float:
    """A coefficient uniform in [-1, 1] times 10^e, with e a uniform integer from -5 to 5."""
    return linear_parts(rng).value


def gaussian(rng: Random, *, sigma: float = DEFAULT_SIGMA) -> float:
    """A coefficient uniform in [-1, 1] times 10^e, with e normal around 0 and rounded."""
    return gaussian_parts(rng, sigma).value


def integer(rng: Random, *, digits: int = DEFAULT_DIGITS) -> int:
    """A positive whole number of exactly this many digits, all equally likely."""
    return int("".join(str(_between(rng, 0 if place else 1, 9)) for place in range(digits)))


def register(name: str, draw: Draw) -> None:
    """Add a distribution. `draw` takes a `random.Random` and returns one operand."""
    taken = name in (*BUILT_IN, "custom") or _SIZED_INTEGER.fullmatch(name)
    if taken or not re.fullmatch(r"[a-z][a-z0-9_]*", name):
        raise ValueError(f"name={name!r} must be a new name of lower-case letters, digits and _")
    if not callable(draw):
        raise TypeError(f"draw={draw!r} must be a function of a random.Random")
    _registered[name] = draw


@dataclass(frozen=True)
class Distribution:
    """A named distribution, with the digits that its operands are rounded to.

    A name such as `integer3` fixes the digits, so that one run can hold several sizes.
    """

    name: str
    digits: int = DEFAULT_DIGITS
    sigma: float = DEFAULT_SIGMA

    def __post_init__(self) -> None:
        if sized := _SIZED_INTEGER.fullmatch(self.name):
            object.__setattr__(self, "digits", int(sized[1]))
        if self.family not in (known := (*BUILT_IN, *_registered)):
            sizes = f"integer1 to integer{MAX_INTEGER_DIGITS}"
            raise ValueError(f"{self.name!r} is not one of {', '.join(known)}, or {sizes}")
        most = MAX_INTEGER_DIGITS if self.family == "integer" else MAX_DIGITS
        if not 1 <= self.digits <= most:
            hint = ""
            if self.digits > most == MAX_DIGITS:
                hint = f"; only integer goes up to {MAX_INTEGER_DIGITS}"
            raise ValueError(
                f"digits={self.digits!r} must be from 1 to {most} for {self.name}{hint}"
            )
        if not 0 < self.sigma <= MAX_SIGMA:
            raise ValueError(f"sigma={self.sigma!r} must be above 0 and at most {MAX_SIGMA}")

    @property
    def family(self) -> str:
        return "integer" if _SIZED_INTEGER.fullmatch(self.name) else self.name

    def draw(self, rng: Random) -> Decimal:
        """One operand, rounded to the distribution's significant digits."""
        return self.round(self.draw_unrounded(rng))

    def round(self, value: float | Decimal) -> Decimal:
        return as_operand(Context(prec=self.digits).create_decimal(value))

    def draw_unrounded(self, rng: Random) -> float | Decimal:
        if self.name == "linear":
            return linear(rng)
        if self.name == "gaussian":
            return gaussian(rng, sigma=self.sigma)
        if self.family == "integer":
            return integer(rng, digits=self.digits)
        return _registered[self.name](rng)

    def exponents(self) -> range:
        """The powers of ten of the leading digit that a search covers."""
        if self.family == "integer":
            return range(self.digits)
        if not is_searchable(self.name):
            raise ValueError(f"{self.name!r} has no known range, so it cannot be searched")
        reach = LINEAR_REACH if self.name == "linear" else math.ceil(3 * self.sigma)
        # A coefficient below 1 puts the leading digit one place under 10^e.
        return range(-reach - 1, reach)


def is_registered(name: str) -> bool:
    return name in _registered


def is_searchable(name: str) -> bool:
    """Whether the distribution has a known range, which only those built in have."""
    return name in BUILT_IN or _SIZED_INTEGER.fullmatch(name) is not None


def is_known(name: str) -> bool:
    return is_searchable(name) or is_registered(name)
