"""The Chat Completions API."""

from collections.abc import Sequence

from arithmeval.conversation import wire
from arithmeval.conversation.providers import ENDING_OF_FINISH, FAILED_FINISH, REASONING_FIELDS
from arithmeval.conversation.types import RequestedCall, Turn
from arithmeval.core.errors import NeverRan, TrialError
from arithmeval.core.secrets import hide
from arithmeval.core.tool import Json
from arithmeval.core.trial import Ending

ENDPOINT = "chat/completions"


class UnknownFinish(NeverRan):
    """Nothing says that the model finished. Asking again could excuse a miss, so it is final."""


def request(history: list[Json], system: str, tools: Sequence[Json]) -> Json:
    # Mistral and Gemini refuse `store`, so the client adds it for OpenAI alone.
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
    ending = _ending_of(finish)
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
    thoughts = _reasoning(message).values()
    gave_up = not finish and wire.was_given_up(body, [text, *map(str, thoughts)])
    # Without tools to call, a reply with text is an answer, whatever the server calls it.
    wanted_call = finish.lower() == "tool_calls" and bool(request.get("tools") or not text)
    lost_call = wanted_call and not calls
    # A server that finds the start of a call says "tool_calls", though the limit cut it off.
    cut_call = (lost_call or not all(map(wire.is_whole, calls))) and wire.reached_limit(
        usage, request.get("max_tokens"), request.get("max_completion_tokens")
    )
    if refusal:
        ending = "refused"
    elif gave_up or cut_call:
        ending = "truncated"
    elif lost_call:
        # The server's parser dropped what the model wrote.
        ending = "rejected_call"
    return Turn(
        text=text or refusal,
        ending=ending,
        calls=calls,
        echo=[echo | _reasoning(message)],
        usage=usage,
        reasoned=any(thoughts),
    )


def _ending_of(finish: str) -> Ending:
    name = finish.partition(":")[0].strip().lower() or "stop"
    if name in ENDING_OF_FINISH:
        return ENDING_OF_FINISH[name]
    shown = repr(hide(finish)[:60])
    if FAILED_FINISH.search(name):
        raise NeverRan(f"the server broke off its reply, with the finish_reason {shown}")
    raise UnknownFinish(
        f"the finish_reason {shown} is not one that arithmeval knows, so the reply may not be whole"
    )


def _reasoning(source: Json) -> Json:
    return {key: source[key] for key in REASONING_FIELDS if source.get(key) is not None}
