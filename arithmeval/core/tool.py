"""A tool, and one call of it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

Json = dict[str, Any]
ERROR = "Error: "


@dataclass(frozen=True, kw_only=True)
class Tool:
    """`run` takes a call's arguments as JSON text. A ValueError from it goes to the model."""

    schema: Json
    run: Callable[[str], str]

    @property
    def name(self) -> str:
        return str(self.schema["name"])


@dataclass(frozen=True, slots=True, kw_only=True)
class Call:
    """One call by the model, and what the tool gave back."""

    name: str
    arguments: str
    output: str

    @property
    def failed(self) -> bool:
        return self.output.startswith(ERROR)
