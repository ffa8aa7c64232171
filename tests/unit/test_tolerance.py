from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from arithmeval.core.tolerance import Tolerance
from generators import Expression, Problem, Question, restore

FORMAT_1 = Tolerance(every_digit=False)
WHOLE = st.integers(1, 10**50 - 1)


def result(text):
    return restore(text).result


@pytest.mark.parametrize(
    ("problem", "answer", "passes", "passed_in_format_1"),
    [
        ("0.1 + 0.2", "0.30000000000000004", True, True),
        ("0.1 + 0.2", "0.30000001", False, False),
        ("9000000 + 0.000002", "9000000", False, True),
        ("9000000 + 0.000002", "9000000.0000020001", True, True),
        ("100000 * 100000", "10000000001", False, True),
        ("2 / 3", "0.6666667", True, True),
        ("2 / 3", "0.66667", False, False),
        ("1 / 8", "0.1250001", True, True),
        ("24691356 / 2", "12345679", False, True),
        ("5 - 5", "1e-30", False, False),
    ],
)
def test_the_defaults(problem, answer, passes, passed_in_format_1):
    assert (Decimal(answer) == Tolerance().around(result(problem))) == passes
    assert (Decimal(answer) == FORMAT_1.around(result(problem))) == passed_in_format_1


@given(WHOLE, WHOLE)
def test_whole_results_are_graded_to_the_last_digit(a, b):
    for problem, true in (Problem(a, "*", b), a * b), (Problem(a * b, "/", b), a):
        around = Tolerance().around(problem.result)
        assert [true + error == around for error in (-1, 0, 1)] == [False, True, False]


def test_a_plain_decimal_is_a_quotient_only_if_it_is_said_to_be():
    third, answer = Decimal("0.333333333333"), Decimal("0.3333333")
    assert answer == Tolerance().around(third, operator="/")
    assert answer != Tolerance().around(third)


def test_an_absolute_margin_only_widens_the_default():
    tolerance = Tolerance(absolute=Decimal("1e-12"))
    assert Decimal("0.6666667") == tolerance.around(result("2 / 3"))
    assert Decimal("1e-13") == tolerance.around(result("5 - 5"))


@pytest.mark.parametrize(
    ("tolerance", "problem", "text"),
    [
        (Tolerance(), "2 / 3", "1e-6"),
        (Tolerance(), "6 / 3", "1e-9"),
        (Tolerance(), "100000 * 100000", "±0.5"),
        (FORMAT_1, "6 / 3", "1e-6"),
        (Tolerance(relative=Decimal("0.01"), absolute=Decimal("0.1")), "6 / 3", "1e-2 or ±1e-1"),
    ],
)
def test_a_problems_margin_in_words(tolerance, problem, text):
    assert tolerance.describe_for(result(problem)) == text


@pytest.mark.parametrize(
    ("stated", "answer", "passes"),
    [
        ("2.9015", "2.901458", True),
        ("2.9015", "2.90145", True),
        ("2.9015", "2.90155", False),
        ("-2.9015", "-2.90155", False),
        ("0.12", "0.125", True),
        ("12.50", "12.504", True),
        ("12.50", "12.51", False),
        ("18", "18.4", False),
        ("18.0", "18.04", False),
    ],
)
def test_a_users_answer_accepts_what_rounds_to_it(stated, answer, passes):
    assert (Decimal(answer) == Tolerance().around(Question("?", stated).result)) == passes


def test_a_division_anywhere_makes_a_quotient():
    inner = Expression("2 / 3 + 1")
    assert Decimal("1.666667") == Tolerance().around(inner.result, inner.operator)


def test_a_vast_quotient_is_not_taken_for_a_whole_number():
    assert Decimal("3.333333e39") == Tolerance().around(result("1e40 / 3"))
