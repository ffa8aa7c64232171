"""Reading the parts of a body that both APIs share, however a server bends them."""

import json
from typing import Any

from arithmeval.conversation.types import RequestedCall, Response
from arithmeval.core.errors import TrialError
from arithmeval.core.tool import Json
from arithmeval.tools.calls import parse_arguments


class _WrittenFloat(float):
    """A float that keeps its text, since an operand can have more digits than a float."""

    def __init__(self, text: str) -> None:
        self.text = text


def parse_body(text: str) -> Any:
    try:
        return json.loads(text, parse_float=_WrittenFloat)
    except (ValueError, RecursionError):
        return None


def error_of(response: Response) -> Json:
    """The error in a body as an object with a message, whichever shape it came in."""
    body = parse_body(response.text)
    if isinstance(body, list) and body:
        body = body[0]
    error = (body.get("error") or body) if isinstance(body, dict) else response.text
    if not isinstance(error, dict):
        error = {"message": error}
    message = " ".join(str(error.get("message") or error.get("detail") or response.text).split())
    return {**error, "message": message}


def is_rejected_call(response: Response) -> bool:
    """Groq checks a call against the schema, and reports the model's bad call as a 400."""
    return response.status == 400 and error_of(response).get("code") == "tool_use_failed"


def body_of(response: Response) -> Json:
    body = parse_body(response.text)
    if response.status != 200 or not isinstance(body, dict) or body.get("error"):
        raise TrialError(f"the server sent no reply, but: {error_of(response)['message'][:300]}")
    return body


def objects(value: Any) -> list[Json]:
    if value is None:
        return []
    if not isinstance(value, list) or not all(isinstance(item, dict) for item in value):
        raise TrialError(f"the server sent {str(value)[:100]!r} where a list of objects belongs")
    return value


def read_content(content: Any) -> tuple[str, str]:
    """The text and the refusal in a message's content. Reasoning parts are neither."""
    if isinstance(content, str):
        return content, ""
    text = refusal = ""
    for part in objects(content):
        if part.get("type") == "refusal":
            refusal += str(part.get("refusal") or "(refused)")
        elif part.get("type") in ("text", "output_text", None):
            text += str(part.get("text") or "")
    return text, refusal


def read_call(function: Any, call_id: Any, spare_id: str) -> RequestedCall:
    function = function if isinstance(function, dict) else {}
    return RequestedCall(
        id=str(call_id or spare_id),
        name=str(function.get("name") or ""),
        arguments=_as_text(function.get("arguments")),
    )


def spare_id(turn: int, position: int) -> str:
    """An id for a call that came with none: the same on every run, and valid for Mistral."""
    return f"call{turn:02d}{position:03d}"


def echoed_arguments(call: RequestedCall) -> str:
    """Servers that parse the history answer 400 to arguments that are not a JSON object."""
    return call.arguments if parse_arguments(call.arguments) is not None else "{}"


def token_count(body: Json, key: str) -> int | None:
    usage = body.get("usage")
    count = usage.get(key) if isinstance(usage, dict) else None
    return count if type(count) is int else None


def _as_text(arguments: Any) -> str:
    if arguments is None or isinstance(arguments, str):
        return arguments or ""
    if not isinstance(arguments, dict):
        return json.dumps(arguments)
    fields = (
        f"{json.dumps(key)}: {getattr(value, 'text', None) or json.dumps(value)}"
        for key, value in arguments.items()
    )
    return "{" + ", ".join(fields) + "}"
