"""From a response to what the model said. Live runs and replay both decide it here."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Protocol

from arithmeval.conversation import chat, responses, wire
from arithmeval.conversation.complaint import complaint_in
from arithmeval.conversation.providers import Miss
from arithmeval.conversation.types import Request, RequestedCall, Response, Turn
from arithmeval.core.errors import NeverRan, TrialError
from arithmeval.core.tool import Json


class Api(Protocol):
    ENDPOINT: str

    def request(self, history: list[Json], system: str, tools: Sequence[Json]) -> Json: ...
    def read(self, body: Json, request: Json, turn: int) -> Turn: ...
    def tool_output(self, call: RequestedCall, output: str) -> Json: ...
    def last_outputs(self, request: Json, calls: int) -> list[str]: ...


APIS: dict[str, Api] = {"responses": responses, "chat": chat}
BY_ENDPOINT = {api.ENDPOINT: api for api in APIS.values()}


def asks_a_model(request: Request) -> bool:
    """False for embeddings and the like, whose replies `read_reply` cannot read."""
    return request.method == "POST" and request.path in BY_ENDPOINT


def read_reply(endpoint: str, request: Json, response: Response, turn: int = 0) -> Turn:
    """Read what the model said, or raise a TrialError if the response is not its own doing."""
    if response.status == 200 and not response.text.strip():
        raise NeverRan("the model never ran: the reply has no body")
    body = wire.parse_body(response.text)
    if complaint := complaint_in(response, body):
        if isinstance(means := complaint.means(), Miss):
            return Turn(text=complaint.generation, ending=means.ending)
        raise TrialError("the server sent no reply")
    read = BY_ENDPOINT[endpoint].read(body, request, turn)
    signs_of_life = read.text, read.calls, read.reasoned, read.usage.output_tokens
    if read.ending == "finished" and not any(signs_of_life):
        raise NeverRan("the model never ran: the reply has no content and no output tokens")
    # An error as the tool's output would ask the model to mend a call that it could not finish.
    cut_off = read.ending == "truncated" and not all(map(wire.is_whole, read.calls))
    calls = [] if cut_off or read.ending == "rejected_call" else read.calls
    return replace(read, calls=calls, served_by=str(body.get("model") or "") or None)
