"""The same job in inspect-ai. `speed.py` runs this in an environment of its own."""

import json
import sys
from decimal import Decimal
from pathlib import Path
from typing import Any

import inspect_ai
from inspect_ai.dataset import Sample
from inspect_ai.scorer import match
from inspect_ai.solver import generate, use_tools
from inspect_ai.tool import tool


def calculate() -> Any:
    async def execute(first: float, second: float, sign: str) -> str:
        """Add, subtract, multiply or divide two numbers exactly.

        Args:
            first: The first number
            second: The second number
            sign: The operation
        """
        a, b = Decimal(str(first)), Decimal(str(second))
        return f"{a / b if sign == '/' else {'+': a + b, '-': a - b, '*': a * b}[sign]:f}"

    return execute


def main() -> None:
    problems, url = json.loads(Path(sys.argv[1]).read_text()), sys.argv[2]
    tasks = [
        inspect_ai.Task(
            name=arm,
            dataset=[Sample(input=question, target=result) for question, result in problems],
            solver=[*tools, generate(cache=True)],
            scorer=match(numeric=True),
        )
        for arm, tools in (("plain", []), ("tool", [use_tools(tool(calculate)())]))
    ]
    logs = inspect_ai.eval(
        tasks,
        model="openai-api/local/scripted",
        model_base_url=url,
        max_connections=32,
        display="none",
    )
    sys.exit(any(log.status != "success" for log in logs))


if __name__ == "__main__":
    main()
