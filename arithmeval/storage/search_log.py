"""`searches/*.json`: every example that a Hypothesis search tried, in order."""

from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction
from typing import Annotated, Any

from pydantic import Field

from arithmeval.core.trial import TrialKey
from arithmeval.storage.log_id import LogId
from arithmeval.storage.stored import StoredKey, problem_of_row, problem_row
from arithmeval.storage.versioned import FileKind
from generators import AnyProblem


@dataclass(kw_only=True)
class Example:
    """One call of the test. Its arguments and its `data.draw` values are stored encoded."""

    arguments: dict[str, Any]
    draws: list[Any] = field(default_factory=list)
    asked: list[StoredKey] = field(default_factory=list)
    failed: bool = False

    def __post_init__(self) -> None:
        decode([*self.arguments.values(), *self.draws])


@dataclass(kw_only=True)
class SearchLog:
    name: str
    drawn_with: dict[str, Any]
    examples: Annotated[list[Example], Field(min_length=1)]
    out_of_budget: bool = False

    @property
    def id(self) -> LogId:
        return LogId("search", self.name)

    def trial_keys(self) -> list[TrialKey]:
        return list(dict.fromkeys(key for example in self.examples for key in example.asked))


# Later formats may hold more arms and kinds of problem, and read the earlier ones as they are.
SEARCH_FILE = FileKind(
    shape=SearchLog,
    remedy="--arith-mode record mends it.",
    migrations={1: dict, 2: dict},
    rows=("examples",),
)


def encode(value: object) -> Any:
    """A drawn value as JSON."""
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, AnyProblem):
        distribution, _, text, *more = problem_row(value)
        return {"problem": [text, distribution, *more]}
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
        text, distribution, *more = content
        return problem_of_row([distribution, 0, text, *more])
    build = {"decimal": Decimal, "fraction": Fraction, "tuple": tuple, "dict": dict}[kind]
    return build(decode(content))
