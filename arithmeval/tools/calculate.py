"""The `calculate` tool: its schema and its arithmetic.

Every output, errors included, is sent back to the model and so is part of a recorded request.
Rewording one would orphan recordings.
"""

import json
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from generators.problem import OPERATORS, Problem, as_operand, compute, written

NAME = "calculate"
QUOTIENT_DIGITS = 20
SCHEMA: dict[str, Any] = {
    "name": NAME,
    "description": "Add, subtract, multiply or divide two numbers exactly.",
    "strict": True,
    "parameters": {
        "type": "object",
        "properties": {
            "first": {"type": "number", "description": "The first number"},
            "second": {"type": "number", "description": "The second number"},
            "sign": {"type": "string", "description": "The operation", "enum": list(OPERATORS)},
        },
        "required": ["first", "second", "sign"],
        "additionalProperties": False,
    },
}


@dataclass(frozen=True, slots=True, kw_only=True)
class Call:
    """One call by the model, and what the tool gave back."""

    name: str
    arguments: str
    output: str

    @property
    def problem(self) -> Problem | None:
        """What the call asked for, or None if it was a bad call."""
        try:
            return _read_call(self.name, self.arguments)
        except ValueError:
            return None


def calculate(name: str, arguments: str) -> Call:
    """Run a call. A bad one gets its error as the output, so that the model can try again."""
    try:
        asked = _read_call(name, arguments)
    except ValueError as error:
        return Call(name=name, arguments=arguments, output=f"Error: {error}.")
    result = compute(asked.first, asked.operator, asked.second, quotient_digits=QUOTIENT_DIGITS)
    return Call(name=name, arguments=arguments, output=written(result))


def parse_arguments(arguments: str) -> dict[str, Any] | None:
    try:
        parsed = json.loads(arguments, parse_float=Decimal, parse_int=Decimal)
    except (ValueError, ArithmeticError, RecursionError):
        return None
    return parsed if isinstance(parsed, dict) else None


def _read_call(name: str, arguments: str) -> Problem:
    if name != NAME:
        raise ValueError(f"the only tool is {NAME}")
    fields = parse_arguments(arguments)
    if fields is None:
        raise ValueError("the arguments must be a JSON object with first, second and sign")
    first, second = _read_operand(fields, "first"), _read_operand(fields, "second")
    sign = fields.get("sign")
    if not isinstance(sign, str) or sign not in OPERATORS:
        raise ValueError("sign must be one of + - * /")
    if sign == "/" and not second:
        raise ValueError("division by zero")
    return Problem(first, sign, second)


def _read_operand(fields: dict[str, Any], key: str) -> Decimal:
    try:
        return as_operand(fields.get(key))
    except ValueError:
        raise ValueError(f"{key} must be a number of ordinary size") from None
