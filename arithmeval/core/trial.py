"""A trial: one problem put to the model in one arm, once."""

from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal, NamedTuple, Self

from arithmeval.core.digits import correct_digits
from arithmeval.core.tool import Call
from generators import AnyProblem

Ending = Literal["finished", "truncated", "refused", "too_many_calls", "rejected_call"]
Measured = Literal["correct", "wrong", "no_answer"]
Outcome = Measured | Literal["error"]


class TrialKey(NamedTuple):
    """A trial's identity. Problems that ask the same are equal, wherever they came from."""

    arm: str
    problem: AnyProblem
    sample: int = 0

    def __str__(self) -> str:
        """Baselines hold this spelling."""
        return f"{self.arm}{f'#{self.sample}' if self.sample else ''}: {self.problem}"


@dataclass(frozen=True, slots=True, kw_only=True)
class Usage:
    """What a conversation cost. None is unknown, not zero."""

    requests: int = 0
    input_tokens: int | None = None
    output_tokens: int | None = None
    """Reasoning included."""
    reasoning_tokens: int | None = None
    seconds: float | None = None
    """Waiting for the replies that were kept, without retries or queueing."""

    @classmethod
    def total(cls, parts: Iterable[Self]) -> Self:
        """A figure is unknown if it is unknown in any part."""
        parts = list(parts)
        if len(parts) == 1:
            return parts[0]
        sums = {}
        for name in cls.__slots__:
            values = [getattr(part, name) for part in parts]
            sums[name] = None if None in values else round(sum(values), 6)
        return cls(**sums)  # type: ignore[arg-type]


@dataclass(frozen=True, slots=True, kw_only=True)
class Step:
    """A reply that called tools, with anything that the model said beside its calls."""

    said: str
    calls: tuple[Call, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class Conversation:
    question: str
    steps: tuple[Step, ...] = ()
    text: str = ""
    ending: Ending = "finished"
    usage: Usage = Usage()
    served_by: str | None = None

    @property
    def calls(self) -> list[Call]:
        return [call for step in self.steps for call in step.calls]


@dataclass(frozen=True, slots=True, kw_only=True)
class Trial:
    """The conversation and its verdict. This is what `model.ask` returns."""

    key: TrialKey
    conversation: Conversation
    outcome: Outcome
    answer: Decimal | None = None
    cause: str | None = None
    error: str | None = None

    @classmethod
    def errored(cls, key: TrialKey, error: str) -> Self:
        nothing = Conversation(question=str(key.problem))
        return cls(key=key, conversation=nothing, outcome="error", error=error)

    @property
    def problem(self) -> AnyProblem:
        return self.key.problem

    @property
    def arm(self) -> str:
        return self.key.arm

    @property
    def usage(self) -> Usage:
        return self.conversation.usage

    @property
    def text(self) -> str:
        return self.conversation.text

    @property
    def correct(self) -> bool:
        return self.outcome == "correct"

    @property
    def measured(self) -> bool:
        return self.outcome != "error"

    @property
    def correct_digits(self) -> int | None:
        return None if self.answer is None else correct_digits(self.problem.result, self.answer)
