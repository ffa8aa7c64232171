"""How many digits of an answer are right."""

from decimal import Context, Decimal

from generators.problem import EXACT, significant_digits

ROUGH = Context(prec=50, Emax=EXACT.Emax, Emin=EXACT.Emin, traps=[])


def correct_digits(expected: Decimal, answer: Decimal) -> int:
    """The leading digits of the true result that the answer has, to half a unit in the last."""
    most = significant_digits(expected)
    if answer == expected or not expected:
        return most if answer == expected else 0
    twice_the_error = ROUGH.multiply(2, ROUGH.subtract(answer, expected).copy_abs())
    # An error of exactly half a unit still counts the digit.
    place = ROUGH.next_minus(twice_the_error).adjusted()
    return max(0, min(most, expected.adjusted() - place))
