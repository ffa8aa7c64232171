"""The tool loop: ask, run each call, return its output, and take the final text."""

from collections.abc import Callable
from typing import Protocol

from arithmeval.conversation import chat, responses, wire
from arithmeval.conversation.types import (
    Conversation,
    Ending,
    Json,
    Prompting,
    RequestedCall,
    Send,
    Step,
    Turn,
)
from arithmeval.tools.calculate import calculate
from generators import Problem


class Api(Protocol):
    ENDPOINT: str

    def request(self, history: list[Json], instruction: str, tool: Json | None) -> Json: ...
    def read(self, body: Json, params: Json, turn: int) -> Turn: ...
    def tool_output(self, call: RequestedCall, output: str) -> Json: ...


APIS: dict[str, Api] = {"responses": responses, "chat": chat}
_ONLY_WITH_TOOLS = ("tool_choice", "parallel_tool_calls")


def converse(prompting: Prompting, problem: Problem, arm: str, send: Send) -> Conversation:
    api = APIS[prompting.api]
    tool = prompting.tool if arm == "tool" else None
    params = {k: v for k, v in prompting.params.items() if tool or k not in _ONLY_WITH_TOOLS}
    question = prompting.question_for(problem)
    history: list[Json] = [{"role": "user", "content": question}]
    steps: list[Step] = []
    turns: list[Turn] = []
    served_by = None
    while True:
        # Whether to call is the model's own choice, so the first request gives no instruction.
        instruction = "" if tool and not turns else prompting.instruction
        request = {"model": prompting.model, **api.request(history, instruction, tool), **params}
        response = send(api.ENDPOINT, request)
        if wire.is_rejected_call(response):
            turn = _rejected(str(wire.error_of(response).get("failed_generation", "")))
        else:
            body = wire.body_of(response)
            turn = api.read(body, params, len(turns))
            served_by = str(body["model"]) if body.get("model") else served_by
        turns.append(turn)
        if not (turn.calls and tool) or len(steps) == prompting.max_rounds:
            break
        calls = tuple(calculate(call.name, call.arguments) for call in turn.calls)
        steps.append(Step(said=turn.text, calls=calls))
        history += turn.echo
        history += map(api.tool_output, turn.calls, (call.output for call in calls))
        if params.get("tool_choice") not in (None, "auto", "none"):
            # Forcing a call on every turn would never let the model answer.
            params = {**params, "tool_choice": "auto"}
    ending: Ending = "too_many_calls" if turn.calls else turn.ending
    return Conversation(
        question=question,
        steps=tuple(steps),
        text=turn.text,
        ending=ending,
        requests=len(turns),
        input_tokens=_total(turns, lambda turn: turn.input_tokens),
        output_tokens=_total(turns, lambda turn: turn.output_tokens),
        served_by=served_by,
    )


def _rejected(generation: str) -> Turn:
    return Turn(
        text=generation,
        ending="rejected_call",
        calls=[],
        echo=[],
        input_tokens=None,
        output_tokens=None,
    )


def _total(turns: list[Turn], count: Callable[[Turn], int | None]) -> int | None:
    known = [tokens for turn in turns if (tokens := count(turn)) is not None]
    return sum(known) if len(known) == len(turns) else None
