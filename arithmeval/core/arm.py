"""An arm: one way of asking."""

import inspect
import json
import re
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

from arithmeval.core.tool import Json, Tool

Agent = Callable[[str], str | Awaitable[str]]
# An arm's name is a folder of its recording, a part of test ids, and a word for `-k`.
_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_-]{0,39}")
_OTHER_FOLDERS = ("searches", "horizons")
BUILT_BY_THE_LOOP = frozenset(
    {"model", "input", "messages", "instructions", "tools", "store", "stream"}
)


@dataclass(frozen=True)
class Arm:
    """A system prompt, an instruction, tools and parameters, or else an agent.

    An `instruction` of None is the run's own, and "" is none. `tools` are plain functions.
    An `agent` takes the question's text and returns the reply's, and may be async.
    """

    name: str
    _: KW_ONLY
    system: str = ""
    instruction: str | None = None
    tools: Sequence[Tool | Callable[..., Any]] = ()
    params: Mapping[str, Any] = field(default_factory=dict)
    agent: Agent | None = None
    answer_field: str | None = None
    answer_pattern: str | None = None

    def __post_init__(self) -> None:
        if fault := self._fault():
            raise ValueError(f"Arm {self.name!r}: {fault}")

    def _fault(self) -> str | None:
        if not is_arm_name(self.name):
            return "its name must be a letter, then up to 39 letters, digits, _ or -"
        if not isinstance(self.system, str):
            return f"system={self.system!r} must be text"
        if not isinstance(self.instruction, str | None):
            return f"instruction={self.instruction!r} must be text"
        if not isinstance(self.tools, list | tuple):
            return f"tools={self.tools!r} must be a list of functions"
        if self.agent is None:
            return _fault_of_params(self.params)
        if not callable(self.agent):
            return f"agent={self.agent!r} must be a function from question to reply"
        if not _takes_one_argument(self.agent):
            return "its agent must take the question as its one argument"
        if self.system or self.instruction or self.tools or self.params:
            return "an agent makes its own requests, so it takes no prompt, tools or params"
        return None


@dataclass(frozen=True, kw_only=True)
class ArmSpec:
    """An arm as data, which is all that a recording keeps and all that replay needs."""

    name: str
    system: str = ""
    instruction: str | None = None
    division_note: str = ""
    """Follows the arm's own instruction where the problem holds a division."""
    instructs_first: bool = True
    """False leaves the first request bare, so that calling a tool is the model's own choice."""
    tools: tuple[Json, ...] = ()
    params: Json = field(default_factory=dict)
    agent: bool = False
    answer_field: str | None = None
    """The reply is JSON, and this dotted path holds the answer."""
    answer_pattern: str | None = None
    """The first group of this regular expression's last match holds the answer."""

    def __post_init__(self) -> None:
        if not is_arm_name(self.name):
            raise ValueError(f"{self.name!r} is not an arm's name")


def is_arm_name(name: object) -> bool:
    return isinstance(name, str) and bool(_NAME.fullmatch(name)) and name not in _OTHER_FOLDERS


def _takes_one_argument(function: Callable[..., Any]) -> bool:
    try:
        inspect.signature(function).bind("")
    except TypeError:
        return False
    except ValueError:
        # Some functions that are built in have no signature to check.
        pass
    return True


def _fault_of_params(params: object) -> str | None:
    if not isinstance(params, Mapping) or not all(isinstance(key, str) for key in params):
        return f"params={params!r} must be a dict of request parameters"
    if taken := sorted(params.keys() & BUILT_BY_THE_LOOP):
        return f"params cannot set {taken[0]!r}"
    try:
        json.dumps(dict(params), allow_nan=False)
    except (TypeError, ValueError, RecursionError) as error:
        return f"params cannot be sent as JSON: {error}"
    return None
