"""The Chat Completions API."""

from collections.abc import Sequence

from arithmeval.conversation import wire
from arithmeval.conversation.types import RequestedCall, Turn
from arithmeval.core.errors import TrialError
from arithmeval.core.tool import Json
from arithmeval.core.trial import Ending, Usage

ENDPOINT = "chat/completions"

_ENDINGS: dict[str, Ending] = {
    "length": "truncated",
    "model_length": "truncated",
    "content_filter": "refused",
}
_SERVER_FAULTS = ("error", "abort", "insufficient_system_resource")
# A provider that sends one of these answers 400 unless it comes back unchanged.
_REASONING_FIELDS = (
    "reasoning",
    "reasoning_content",
    "reasoning_details",
    "thought_signature",
    "extra_content",
)


def request(history: list[Json], system: str, tools: Sequence[Json]) -> Json:
    # `store` is false by default here, and Mistral and Gemini refuse the field.
    opening = [{"role": "system", "content": system}] if system else []
    body: Json = {"messages": opening + history}
    if tools:
        body["tools"] = [{"type": "function", "function": tool} for tool in tools]
    return body


def tool_output(call: RequestedCall, output: str) -> Json:
    return {"role": "tool", "tool_call_id": call.id, "content": output}


def last_outputs(request: Json, calls: int) -> list[str]:
    return [message["content"] for message in request["messages"][-calls:]]


def read(body: Json, params: Json, turn: int) -> Turn:
    choice = next(iter(wire.objects(body.get("choices"))), {})
    message, finish = choice.get("message"), str(choice.get("finish_reason"))
    if finish == "content_filter" and message is None:
        message = {}
    if not isinstance(message, dict) or choice.get("error") or finish in _SERVER_FAULTS:
        raise TrialError(f"the server sent no finished choice, but: {str(choice or body)[:300]}")
    calls: list[RequestedCall] = []
    echoed_calls: list[Json] = []
    for item in wire.objects(message.get("tool_calls")):
        call = wire.read_call(item.get("function"), item.get("id"), wire.spare_id(turn, len(calls)))
        calls.append(call)
        function = {"name": call.name, "arguments": wire.echoed_arguments(call)}
        echoed = {"id": call.id, "type": "function", "function": function}
        echoed_calls.append(echoed | _reasoning(item))
    echo = {"role": "assistant", "content": message.get("content"), "tool_calls": echoed_calls}
    text, refusal = wire.read_content(message.get("content"))
    refusal = refusal or str(message.get("refusal") or "")
    return Turn(
        text=text or refusal,
        ending="refused" if refusal else _ENDINGS.get(finish, "finished"),
        calls=calls,
        echo=[echo | _reasoning(message)],
        usage=Usage(
            input_tokens=wire.token_count(body, "prompt_tokens"),
            output_tokens=wire.token_count(body, "completion_tokens"),
        ),
    )


def _reasoning(source: Json) -> Json:
    return {key: source[key] for key in _REASONING_FIELDS if source.get(key) is not None}
