"""The `calculate` tool: its schema and its arithmetic."""

from decimal import Decimal
from typing import Any

from arithmeval.core.tool import Call, Tool
from arithmeval.tools.calls import parse_arguments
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


def asked_by(call: Call) -> Problem | None:
    """What a call asked of this tool, or None if it was a bad call or another tool's."""
    try:
        return _read(call.arguments) if call.name == NAME and not call.failed else None
    except ValueError:
        return None


def _run(arguments: str) -> str:
    return output_for(_read(arguments))


def output_for(asked: Problem) -> str:
    return written(
        compute(asked.first, asked.operator, asked.second, quotient_digits=QUOTIENT_DIGITS)
    )


def _read(arguments: str) -> Problem:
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


CALCULATE = Tool(schema=SCHEMA, run=_run)
