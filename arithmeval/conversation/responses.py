"""The Responses API."""

import re
from collections.abc import Sequence

from arithmeval.conversation import wire
from arithmeval.conversation.types import RequestedCall, Turn
from arithmeval.core.errors import TrialError
from arithmeval.core.tool import Json
from arithmeval.core.trial import Ending, Usage

ENDPOINT = "responses"
# With nothing stored, reasoning can only return to the model in encrypted form.
INCLUDE = ["reasoning.encrypted_content"]
_LONGEST_OLLAMA_ID = len("resp_999999")


def request(history: list[Json], system: str, tools: Sequence[Json]) -> Json:
    body: Json = {"input": list(history), "store": False}
    if system:
        body["instructions"] = system
    if tools:
        body["tools"] = [{"type": "function", **tool} for tool in tools]
        body["include"] = INCLUDE
    return body


def tool_output(call: RequestedCall, output: str) -> Json:
    return {"type": "function_call_output", "call_id": call.id, "output": output}


def last_outputs(request: Json, calls: int) -> list[str]:
    return [item["output"] for item in request["input"][-calls:]]


def read(body: Json, request: Json, turn: int) -> Turn:
    status = body.get("status")
    if status not in (None, "completed", "incomplete") or (status is None and "output" not in body):
        raise TrialError("the server sent no finished response")
    calls: list[RequestedCall] = []
    echo: list[Json] = []
    messages: list[Json] = []
    for item in wire.objects(body.get("output")):
        kind = item.get("type") or ("function_call" if "name" in item else "message")
        if kind == "function_call":
            call = wire.read_call(item, item.get("call_id"), wire.spare_id(turn, len(calls)))
            calls.append(call)
            arguments = wire.echoed_arguments(call)
            item = {**item, "type": kind, "call_id": call.id, "arguments": arguments}
        elif kind == "message":
            messages.append(item)
        echo.append(item)
    if not calls:
        messages = [message for message in messages if message.get("phase") != "commentary"]
    contents = [wire.read_content(message.get("content")) for message in messages]
    text, refusal = next((content for content in reversed(contents) if any(content)), ("", ""))
    usage = wire.read_usage(body, "input_tokens", "output_tokens")
    reasoned = any(item.get("type") == "reasoning" for item in echo)
    ending = "refused" if refusal else _ending(body, request, usage, echo)
    if ending == "finished" and (text or reasoned) and _was_given_up(body, text):
        ending = "truncated"
    return Turn(
        text=text or refusal, ending=ending, calls=calls, echo=echo, usage=usage, reasoned=reasoned
    )


def _ending(body: Json, request: Json, usage: Usage, items: list[Json]) -> Ending:
    if any(each.get("status") == "incomplete" for each in (body, *items[-1:])):
        filtered = "content_filter" in str(body.get("incomplete_details"))
        return "refused" if filtered else "truncated"
    # Ollama says "completed" even when it cut the reply off.
    limits = request.get("max_output_tokens"), body.get("max_output_tokens")
    return "truncated" if wire.reached_limit(usage, *limits) else "finished"


def _was_given_up(body: Json, text: str) -> bool:
    """Ollama ends a reply after 31 equal tokens, as "completed" and with every count zero.

    A gateway that counts nothing sends the same for a whole reply. It has a longer id than
    Ollama's, and then only the repeated token at the end tells them apart.
    """
    if not wire.counts_nothing(body):
        return False
    backwards = "".join(text[-2000:].split())[::-1]
    repeats = re.match(r"(.{1,30}?)\1{29}", backwards)
    return len(str(body.get("id"))) <= _LONGEST_OLLAMA_ID or bool(repeats)
