"""What goes to a server, and what comes back."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from arithmeval.core.tool import Json
from arithmeval.core.trial import Ending, Usage


@dataclass(frozen=True, slots=True, kw_only=True)
class Request:
    """An HTTP request that the user's agent made."""

    endpoint: str
    """What follows the base URL and its slash, with any query."""
    body: Json | None
    method: str = "POST"
    headers: Mapping[str, str] = field(default_factory=dict)
    """Those that the agent added to the SDK's own. They are sent, but never recorded."""

    @property
    def path(self) -> str:
        """The endpoint without its query."""
        return self.endpoint.partition("?")[0]


@dataclass(frozen=True, slots=True, kw_only=True)
class Response:
    """An HTTP response, decoded."""

    status: int
    text: str
    url: str = ""
    seconds: float | None = None
    """How long this one reply took, without retries or queueing."""


Send = Callable[[str, Json], Response]
"""Takes an endpoint and a request body. A server and a cassette both fit."""


@dataclass(frozen=True, slots=True)
class Exchange:
    """A request and the response that it got."""

    request: Request
    response: Response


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
    calls: list[RequestedCall] = field(default_factory=list)
    echo: list[Json] = field(default_factory=list)
    usage: Usage = field(default_factory=Usage)
    reasoned: bool = False
    served_by: str | None = None
