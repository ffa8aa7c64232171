"""The Chat Completions API."""

from collections.abc import Sequence

from arithmeval.conversation import wire
from arithmeval.conversation.providers import ENDING_OF_FINISH, REASONING_FIELDS
from arithmeval.conversation.types import RequestedCall, Turn
from arithmeval.core.errors import NeverRan, TrialError
from arithmeval.core.tool import Json

ENDPOINT = "chat/completions"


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


def read(body: Json, request: Json, turn: int) -> Turn:
    choice = next(iter(wire.objects(body.get("choices"))), None)
    if choice is None:
        raise TrialError("the server sent no choices")
    finish = str(choice.get("finish_reason") or "")
    ending = ENDING_OF_FINISH.get(finish.partition(":")[0].lower(), "finished")
    message = choice.get("message")
    if message is None and ending == "finished":
        raise NeverRan("the server sent a choice with no message")
    if not isinstance(message := message or {}, dict):
        raise TrialError("the server sent a message that is not an object")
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
    usage = wire.read_usage(body, "prompt_tokens", "completion_tokens")
    reasoned = any(_reasoning(message).values())
    # Ollama gives up on a model that repeats one token, with no finish reason and no counts.
    gave_up = not finish and wire.counts_nothing(body) and bool(text or reasoned)
    # A server that finds the start of a call says "tool_calls", though the limit cut it off.
    cut_call = not all(map(wire.is_whole, calls)) and wire.reached_limit(
        usage, request.get("max_tokens"), request.get("max_completion_tokens")
    )
    if refusal:
        ending = "refused"
    elif gave_up or cut_call:
        ending = "truncated"
    return Turn(
        text=text or refusal,
        ending=ending,
        calls=calls,
        echo=[echo | _reasoning(message)],
        usage=usage,
        reasoned=reasoned,
    )


def _reasoning(source: Json) -> Json:
    return {key: source[key] for key in REASONING_FIELDS if source.get(key) is not None}
