"""The Responses API."""

from collections.abc import Sequence

from arithmeval.conversation import wire
from arithmeval.conversation.types import RequestedCall, Turn
from arithmeval.core.errors import TrialError
from arithmeval.core.tool import Json
from arithmeval.core.trial import Ending, Usage

ENDPOINT = "responses"


def request(history: list[Json], system: str, tools: Sequence[Json]) -> Json:
    body: Json = {"input": list(history), "store": False}
    if system:
        body["instructions"] = system
    if tools:
        body["tools"] = [{"type": "function", **tool} for tool in tools]
        # With nothing stored, reasoning can only return to the model in encrypted form.
        body["include"] = ["reasoning.encrypted_content"]
    return body


def tool_output(call: RequestedCall, output: str) -> Json:
    return {"type": "function_call_output", "call_id": call.id, "output": output}


def last_outputs(request: Json, calls: int) -> list[str]:
    return [item["output"] for item in request["input"][-calls:]]


def read(body: Json, params: Json, turn: int) -> Turn:
    status = body.get("status")
    if not isinstance(body.get("output"), list) or status not in (None, "completed", "incomplete"):
        raise TrialError(f"the server sent no finished response, but: {str(body)[:300]}")
    calls: list[RequestedCall] = []
    echo: list[Json] = []
    messages: list[Json] = []
    for item in wire.objects(body["output"]):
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
    output_tokens = wire.token_count(body, "output_tokens")
    return Turn(
        text=text or refusal,
        ending="refused" if refusal else _ending(body, params, output_tokens),
        calls=calls,
        echo=echo,
        usage=Usage(
            input_tokens=wire.token_count(body, "input_tokens"), output_tokens=output_tokens
        ),
    )


def _ending(body: Json, params: Json, output_tokens: int | None) -> Ending:
    if body.get("status") == "incomplete":
        filtered = "content_filter" in str(body.get("incomplete_details"))
        return "refused" if filtered else "truncated"
    # Ollama says "completed" even when it cut the reply off.
    limit = params.get("max_output_tokens")
    if isinstance(limit, int) and output_tokens is not None and output_tokens >= limit:
        return "truncated"
    return "finished"
