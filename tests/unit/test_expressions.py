import copy
import json
import pickle
import re
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from operator import add, mul, sub, truediv
from random import Random

import pytest
from hypothesis import Phase, assume, find, given, settings
from hypothesis import strategies as st

from arithmeval.inputs.text import parse_problem
from arithmeval.tools.calls import run_call
from arithmeval.tools.evaluate import EVALUATE
from generators import (
    Distribution,
    Expression,
    Problem,
    Question,
    complexity,
    draw_problems,
    evaluate,
    restore,
    shift,
)
from generators.strategies import expressions

APPLY = {"+": add, "-": sub, "*": mul, "/": truediv}
KINDS = [Problem(1, "/", -3), Expression("(1 + 2) / 7"), Question("1 + 1 = two\nWhy?", "1.50")]
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=200)


@st.composite
def sums(draw, depth=2):
    """Text as it might be typed, and its value, worked out with no help from the parser."""
    text, total = "", Fraction(0)
    for term in range(draw(st.sampled_from([2, 1]))):
        sign = draw(st.sampled_from("+-")) if term else ""
        text, product = text + sign, Fraction(1)
        for factor in range(draw(st.sampled_from([2, 1]))):
            operator = draw(st.sampled_from("*/")) if factor else ""
            signs = draw(st.sampled_from(["", " ", " - ", "+", "--"]))
            if depth and draw(st.booleans()):
                inner, value = draw(sums(depth - 1))
                inner = f"({inner})"
            else:
                inner = draw(st.sampled_from(["7", "12", "0.25", ".3", "4.", "1e-3", "6E2"]))
                value = Fraction(inner)
            assume(value or operator != "/")
            product = APPLY[operator or "*"](product, value * (-1) ** signs.count("-"))
            text += operator + signs + inner
        total = APPLY[sign or "+"](total, product)
    return text, total


@seeded
@given(sums())
def test_text_and_its_standard_form_have_the_value_that_fractions_give(drawn):
    text, value = drawn
    assert evaluate(text) == value
    problem = parse_problem(f"{text} + 0")
    assert evaluate(str(problem)) == value
    assert abs(Fraction(problem.result) - value) <= abs(value) / 10**27
    assert restore(str(problem)) == problem


@seeded
@given(st.text("0123456789.e+-*/() ,x_٣²", max_size=12))
def test_any_text_gives_a_value_or_a_value_error(text):
    with suppress(ValueError):
        assert isinstance(evaluate(text), Fraction)
    with suppress(ValueError):
        assert parse_problem(text).result.is_finite()


@pytest.mark.parametrize(
    ("typed", "standard"),
    [
        ("1,200.00 x (1+5e-2) − 30 =", "1200 * (1 + 0.05) - 30"),
        ("((-3 + 8 * 2) - (4 - -6))", "-3 + 8 * 2 - (4 - (-6))"),
        ("What is 2 plus -3 times 4?", "2 + (-3) * 4"),
        ("8 / [4 / 2]", "8 / (4 / 2)"),
        ("5 * -(2 + 3)", "5 * (-(2 + 3))"),
        ("-(2+3)", "-(2 + 3)"),
        ("((2 + 3))", "2 + 3"),
    ],
)
def test_the_standard_form(typed, standard):
    assert str(parse_problem(typed)) == standard


def test_steps_are_in_order_of_evaluation():
    expression = Expression("1200 * (1 + 0.05) - 30")
    assert (expression.terms, expression.operator, expression.divides) == (4, "-", False)
    assert [(step.left, step.operator, step.value) for step in expression.steps] == [
        (1, "+", Fraction("1.05")),
        (1200, "*", 1260),
        (1260, "-", 1230),
    ]


@pytest.mark.parametrize("problem", KINDS, ids=lambda each: type(each).__name__)
def test_every_kind_is_a_value(problem):
    answer = str(problem.answer) if problem.terms is None else None
    twins = [
        restore(str(problem), answer, distribution="linear", index=2, tag="a"),
        replace(problem, index=3),
        pickle.loads(pickle.dumps(problem)),
    ]
    assert {problem, *twins} == {problem}
    assert {str(each.result) for each in twins} == {str(problem.result)}
    assert (twins[0].distribution, twins[0].index, twins[0].tag) == ("linear", 2, "a")


def test_kinds_sort_together():
    assert sorted([KINDS[2], KINDS[1], KINDS[0]], key=complexity) == KINDS


@pytest.mark.parametrize(
    "change",
    [
        abs,
        copy.deepcopy,
        lambda x: -x,
        lambda x: 1 - Decimal(2) * x,
        lambda x: round(x, 9),
        lambda x: shift(x, 2),
        lambda x: pickle.loads(pickle.dumps(x)),
    ],
)
def test_a_result_keeps_what_its_tolerance_needs(change):
    kept = [change(problem.result) for problem in KINDS]
    assert [(each.operator, each.divides, each.stated) for each in kept] == [
        ("/", True, False),
        ("/", True, False),
        (None, False, True),
    ]


def test_arithmetic_on_a_long_result_loses_no_digit():
    result = Problem(-(10**30) - 1, "*", 3).result
    assert (abs(result), result / 3, result + 1) == (3 * 10**30 + 3, -(10**30) - 1, -3 * 10**30 - 2)


@pytest.mark.parametrize("text", ["1e40 / 3", "1e40 + 1 / 3", "1 + 1 / 3e40"])
def test_a_rounded_quotient_never_looks_whole(text):
    result = parse_problem(text).result
    assert int(result) == int(evaluate(text)) != result


@pytest.mark.parametrize("terms", [3, 12])
@pytest.mark.parametrize("name", ["linear", "integer1", "integer50"])
def test_drawn_expressions(name, terms):
    small, large = (draw_problems(Distribution(name), seed=0, cases=n, terms=terms) for n in (2, 9))
    assert set(small) < set(large)
    assert "".join(each.operator for each in small) == "++--**//"
    assert {(each.terms, each.distribution) for each in large} == {(terms, name)}
    assert any(re.search(r"\(\d", str(each)) for each in large)


def test_the_first_expressions_of_a_seed_never_change():
    drawn = draw_problems(Distribution("gaussian"), seed=0, cases=1, terms=3)
    assert [str(each) for each in drawn] == [
        "-0.222 + (0.003136 - (-60.42))",
        "0.1585 - (0.671 + 8.263)",
        "-0.024 / 44.09 * (-0.778)",
        "0.1731 / (2.902 + 0.4296)",
    ]


def test_a_missed_expression_shrinks_to_its_smallest_missed_part_in_a_few_requests():
    asked = {}

    def missed(problem):
        # A model that fails only the first long expression's last product of two operands.
        pairs = re.findall(r"(?:^|\()([\d.]+ \* [\d.]+)\b(?!\.)", str(problem))
        if not asked and (problem.terms < 5 or not pairs):
            return False
        weakness = next(iter(asked.values()), None) or pairs[-1]
        asked[problem] = weakness
        return weakness in pairs

    phases = [Phase.generate, Phase.shrink]
    options = settings(database=None, phases=phases, max_examples=500)
    smallest = find(expressions("integer3"), missed, settings=options, random=Random(0))
    assert str(smallest) == asked[smallest]
    assert list(asked).index(smallest) <= 3


def test_an_expression_shrinks_to_ones():
    options = settings(database=None, phases=[Phase.generate, Phase.shrink])
    strategy = expressions("integer2", operators="-", terms=4)
    smallest = find(strategy, lambda each: "(" in str(each), settings=options, random=Random(0))
    assert str(smallest) == "1 - (1 - 1)"


@pytest.mark.parametrize(
    ("expression", "output"),
    [
        ("0.08887 + -6.974", "-6.88513"),
        ("-(2+3)", "-5"),
        ("1.5E3 * 2e-5", "0.03"),
        ("1 / 3 * 3", "1"),
        ("2 / 3", "0.66666666666666666667"),
        ("1 / 1073741824", "0.000000000931322574615478515625"),
        (12.5, "12.5"),
        ("-" * 9000 + "1", "1"),
        ("1 / (2 - 2)", "Error: division by zero."),
        ("2 ** 8", "Error: expected one of + - * / but found '**'."),
        ("1,200 + 1", "Error: expected one of + - * / but found ','."),
        ("abs(1)", "Error: expected a number but found 'abs'."),
        ("(1", "Error: expected one of + - * / or a closing bracket but found the end."),
        ("", "Error: expected a number but found the end."),
        (None, "Error: the arguments must be a JSON object with expression, a string."),
        ("(" * 51 + "1" + ")" * 51, "Error: brackets may be nested at most 50 deep."),
        ("1+" * 200 + "1", "Error: an expression may have at most 200 numbers."),
        ("1" * 10_001, "Error: an expression may have at most 10,000 characters."),
        ("1e999999999", "Error: an operand may have at most 100 digits when written out."),
        ("1e99*" * 11 + "1", "Error: a step's exact value may have at most 1,000 digits."),
    ],
    ids=lambda each: str(each)[:20],
)
def test_the_evaluate_tool(expression, output):
    assert run_call([EVALUATE], "evaluate", json.dumps({"expression": expression})) == output
