"""A user's arms and functions."""

from decimal import Decimal
from typing import Literal

import pytest

from arithmeval import Arm, register
from arithmeval.tools.calls import run_call
from arithmeval.tools.function import as_tool
from arithmeval.tools.user_code import UserCode


def interest(amount: Decimal, json: int, period: Literal["year", "month"] = "year") -> dict:
    """Work out interest."""
    return {"due": amount / json, "period": period}


async def double(number: float):
    return 2 * number


def output(function, arguments):
    code = UserCode(timeout=60)
    try:
        return run_call([as_tool(function, code.call)], function.__name__, arguments)
    finally:
        code.close()


def test_the_schema_comes_from_the_signature():
    schema = as_tool(interest).schema
    assert (schema["name"], schema["description"]) == ("interest", "Work out interest.")
    assert schema["parameters"]["required"] == ["amount", "json"]
    assert schema["parameters"]["properties"]["period"]["enum"] == ["year", "month"]


@pytest.mark.parametrize(
    ("function", "arguments", "start"),
    [
        (
            interest,
            '{"amount": 0.12345678901234567891, "json": "1"}',
            '{"due": "0.12345678901234567891", ',
        ),
        (interest, '{"amount": 1, "json": 0}', "Error: DivisionByZero"),
        (interest, '{"amount": 1}', "Error: json: Field required."),
        (interest, '{"amount": 1, "json": 1, "x": 1}', "Error: x: Extra inputs"),
        (interest, "[1]", "Error: the arguments must be a JSON object."),
        (double, '{"number": "1.5"}', "3.0"),
    ],
)
def test_what_the_model_gets_back(function, arguments, start):
    assert output(function, arguments).startswith(start)


def starred(*numbers):
    return sum(numbers)


@pytest.mark.parametrize(
    ("name", "fields", "words"),
    [
        ("../x", {}, "its name"),
        ("searches", {}, "its name"),
        ("plain", {}, "another arm"),
        ("Plain", {}, "another arm"),
        ("a", {"system": 1}, "system=1"),
        ("a", {"tools": interest}, "a list"),
        ("a", {"tools": [lambda x: x]}, "with a name"),
        ("a", {"tools": [starred]}, r"\*numbers"),
        ("a", {"tools": [double, double]}, "same name"),
        ("a", {"params": {"model": "x"}}, "'model'"),
        ("a", {"params": {"x": {1, 2}}}, "JSON"),
        ("a", {"params": {"extra_headers": {"api-key": "x"}}}, "secret"),
        ("a", {"agent": "bot"}, "agent='bot'"),
        ("a", {"agent": lambda: "7"}, "one argument"),
        ("a", {"agent": str, "system": "Hello"}, "no prompt"),
    ],
)
def test_a_bad_arm_is_refused_by_name(name, fields, words):
    with pytest.raises(ValueError, match=f"Arm '{name}': .*{words}"):
        register(Arm(name, **fields))


def test_a_decimal_keeps_its_digits_inside_another_type():
    def total(amounts: list[Decimal], fee: Decimal | None = None):
        return sum(amounts) + fee

    given = '{"amounts": [1234567890.1234567891], "fee": 1000000000.0000000001}'
    assert output(total, given) == "2234567890.1234567892"
