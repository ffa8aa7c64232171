"""What is put to a model, and what comes back."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal

from arithmeval.tools import calculate
from arithmeval.tools.calculate import Call
from generators import Problem

Json = dict[str, Any]
ARMS = ("plain", "tool")
USUAL_REQUESTS = {"plain": 1, "tool": 2}
QUESTION = "What is {problem}?"
INSTRUCTION = (
    "Reply with only the full answer, as a number in plain text. "
    "If it does not terminate, give at least 7 significant digits."
)
MAX_ROUNDS = 4

Ending = Literal["finished", "truncated", "refused", "too_many_calls", "rejected_call"]


@dataclass(frozen=True, kw_only=True)
class Prompting:
    """All that shapes a request but the problem. A recording keeps its own, whole."""

    model: str
    api: str = "responses"
    params: Json = field(default_factory=dict)
    question: str = QUESTION
    instruction: str = INSTRUCTION
    tool: Json = field(default_factory=lambda: calculate.SCHEMA)
    max_rounds: int = MAX_ROUNDS

    def question_for(self, problem: Problem) -> str:
        first, operator, second = str(problem).split(" ")
        return self.question.format(problem=problem, first=first, operator=operator, second=second)


@dataclass(frozen=True, slots=True, kw_only=True)
class Response:
    """An HTTP response, decoded."""

    status: int
    text: str
    url: str = ""


Send = Callable[[str, Json], Response]
"""Takes an endpoint and a request body. A server and a cassette both fit."""


@dataclass(frozen=True, slots=True, kw_only=True)
class RequestedCall:
    id: str
    name: str
    arguments: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Turn:
    """One reply, in terms that both APIs share. `echo` is what goes back into the history."""

    text: str
    ending: Ending
    calls: list[RequestedCall]
    echo: list[Json]
    input_tokens: int | None
    output_tokens: int | None


@dataclass(frozen=True, slots=True, kw_only=True)
class Step:
    """A reply that called the tool, with anything that the model said beside its calls."""

    said: str
    calls: tuple[Call, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class Conversation:
    """One whole conversation. A token count of None is unknown, not zero."""

    question: str
    steps: tuple[Step, ...] = ()
    text: str = ""
    ending: Ending = "finished"
    requests: int = 0
    input_tokens: int | None = None
    output_tokens: int | None = None
    served_by: str | None = None

    @property
    def calls(self) -> list[Call]:
        return [call for step in self.steps for call in step.calls]
