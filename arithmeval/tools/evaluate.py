"""The `evaluate` tool: a whole expression in one call."""

from decimal import Decimal

from arithmeval.core.tool import Json, Tool
from arithmeval.tools.calculate import QUOTIENT_DIGITS
from arithmeval.tools.calls import parse_arguments
from generators import evaluate
from generators.problem import to_decimal, written

SCHEMA: Json = {
    "name": "evaluate",
    "description": "Evaluate an arithmetic expression exactly.",
    "strict": True,
    "parameters": {
        "type": "object",
        "properties": {
            "expression": {"type": "string", "description": "The expression, such as 2 * (3 + 4)"}
        },
        "required": ["expression"],
        "additionalProperties": False,
    },
}


def _run(arguments: str) -> str:
    expression = (parse_arguments(arguments) or {}).get("expression")
    if not isinstance(expression, str | Decimal):
        raise ValueError("the arguments must be a JSON object with expression, a string")
    return written(to_decimal(evaluate(str(expression)), QUOTIENT_DIGITS))


EVALUATE = Tool(schema=SCHEMA, run=_run)
