"""How numbers and paths are written for people, in one place."""

from decimal import Decimal
from pathlib import Path

from generators.problem import written

_LONGEST_WRITTEN_OUT = 250


def numeral(number: Decimal) -> str:
    """Every digit, and no exponent unless a model's answer needs a vast one."""
    return written(number) if abs(number.adjusted()) < _LONGEST_WRITTEN_OUT else str(number)


def percent(share: float) -> str:
    """One decimal, which never rounds a miss away to 100% or a hit to 0%."""
    shown = min(max(100 * share, 0.1), 99.9) if 0 < share < 1 else 100 * share
    return f"{shown:.1f}%"


def points(difference: float) -> str:
    return f"{round(100 * difference, 1) + 0.0:+.1f}"


def p_value(p: float) -> str:
    return "p < 1e-300" if p < 1e-300 else f"p = {p:.2g}"


def count(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def dollars(amount: float) -> str:
    return f"${amount:,.2f}" if amount >= 1 else f"${amount:.4f}"


def shown(path: Path) -> str:
    """A path as the user would type it from here."""
    here = Path.cwd()
    return path.relative_to(here).as_posix() if path.is_relative_to(here) else str(path)
