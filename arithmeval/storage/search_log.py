"""`searches/*.json`: every example that a Hypothesis search tried, in order."""

from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction
from typing import Any

from arithmeval.conversation.types import ARMS
from arithmeval.storage.atomic import typed
from generators import Problem


@dataclass(kw_only=True)
class Example:
    """One call of the test. Its arguments and its `data.draw` values are held encoded."""

    arguments: dict[str, Any]
    draws: list[Any] = field(default_factory=list)
    asked: list[tuple[Problem, str]] = field(default_factory=list)
    failed: bool = False


@dataclass(kw_only=True)
class SearchLog:
    name: str
    drawn_with: dict[str, Any]
    examples: list[Example] = field(default_factory=list)
    out_of_budget: bool = False

    def to_json(self) -> dict[str, Any]:
        examples = [
            {**vars(example), "asked": [[str(problem), arm] for problem, arm in example.asked]}
            for example in self.examples
        ]
        return {**vars(self), "examples": examples}

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> "SearchLog":
        if not fields["examples"]:
            raise ValueError("it holds no example")
        return cls(
            name=typed(fields["name"], str),
            drawn_with=typed(fields["drawn_with"], dict),
            examples=[_example(example) for example in fields["examples"]],
            out_of_budget=typed(fields["out_of_budget"], bool),
        )


def _example(fields: dict[str, Any]) -> Example:
    decode([*fields["arguments"].values(), *fields["draws"]])
    return Example(
        arguments=fields["arguments"],
        draws=fields["draws"],
        asked=[(Problem.from_str(text), ARMS[ARMS.index(arm)]) for text, arm in fields["asked"]],
        failed=typed(fields["failed"], bool),
    )


def encode(value: object) -> Any:
    """A drawn value as JSON."""
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, Problem):
        return {"problem": [str(value), value.distribution]}
    if isinstance(value, Decimal | Fraction):
        return {"decimal" if isinstance(value, Decimal) else "fraction": str(value)}
    if isinstance(value, list):
        return [encode(item) for item in value]
    if type(value) is tuple:
        return {"tuple": encode(list(value))}
    if isinstance(value, dict):
        return {"dict": encode([list(pair) for pair in value.items()])}
    raise TypeError(
        f"A search cannot record a drawn {type(value).__name__}. Draw problems, numbers, text, "
        "or lists, tuples and dicts of them, and build anything else inside the test."
    )


def decode(value: Any) -> Any:
    if isinstance(value, list):
        return [decode(item) for item in value]
    if not isinstance(value, dict):
        return value
    ((kind, content),) = value.items()
    if kind == "problem":
        return Problem.from_str(content[0], distribution=content[1])
    build = {"decimal": Decimal, "fraction": Fraction, "tuple": tuple, "dict": dict}[kind]
    return build(decode(content))
