"""The OpenAI client that an agent is given. Its HTTP transport hands each request to a relay.

Importing `openai` is slow, so plain replay never imports this.
"""

import asyncio
import json
import threading
from collections.abc import Callable
from concurrent.futures import Future

import httpx2
import openai

from arithmeval.conversation import streams
from arithmeval.conversation.agent_relay import Relay
from arithmeval.conversation.types import Request
from arithmeval.core.errors import UserCodeError

# The run's own client sets these, the key among them.
_SDK_HEADERS = (
    "host",
    "accept",
    "connection",
    "user-agent",
    "content-",
    "authorization",
    "x-stainless-",
)
# The key is added after the relay, so the agent has none to leak.
_NO_KEY = "given-by-arithmeval"


def client_for(
    relay: Relay, base_url: str, *, is_async: bool
) -> openai.OpenAI | openai.AsyncOpenAI:
    transport = _Transport(relay, base_url)
    if is_async:
        http = httpx2.AsyncClient(transport=transport)
        return openai.AsyncOpenAI(
            api_key=_NO_KEY, base_url=base_url, max_retries=0, http_client=http
        )
    return openai.OpenAI(
        api_key=_NO_KEY,
        base_url=base_url,
        max_retries=0,
        http_client=httpx2.Client(transport=transport),
    )


class _Transport(httpx2.BaseTransport, httpx2.AsyncBaseTransport):
    def __init__(self, relay: Relay, base_url: str) -> None:
        self._relay = relay
        self._base_url = str(httpx2.URL(f"{base_url}/"))

    def handle_request(self, request: httpx2.Request) -> httpx2.Response:
        request.read()
        return self._begin(request)()

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        await request.aread()
        send = self._begin(request)
        response: Future[httpx2.Response] = Future()
        # A request that the agent cancels is paid for, so it goes on and is recorded.
        response.set_running_or_notify_cancel()
        # The loop's pool may be the agent's own, with too few threads for the run's concurrency.
        threading.Thread(
            target=lambda: response.set_result(send()), name="arithmeval", daemon=True
        ).start()
        return await asyncio.wrap_future(response)

    def _begin(self, http_request: httpx2.Request) -> Callable[[], httpx2.Response]:
        request = self._read(http_request)
        send = self._relay.begin(request)

        def respond() -> httpx2.Response:
            if (response := send()) is None:
                # Ours were all the retries, so neither the SDK nor a framework should add any.
                error = {"message": f"arithmeval gave up this trial: {self._relay.failure}"}
                body = json.dumps({"error": error})
                return httpx2.Response(400, content=body, headers=_headers("application/json"))
            kind = (
                "text/event-stream" if streams.is_stream(request, response) else "application/json"
            )
            content = response.text.encode(errors="replace")
            return httpx2.Response(response.status, content=content, headers=_headers(kind))

        return respond

    def _read(self, request: httpx2.Request) -> Request:
        """A request that cannot be recorded fails the trial, so the relay will not send it."""
        url, body = str(request.url), None
        endpoint = url.removeprefix(self._base_url)
        if not url.startswith(self._base_url):
            self._refuse("changed its client's base URL. Set the server with --arith-base-url")
        elif request.content and "json" in request.headers.get("content-type", ""):
            body = json.loads(request.content)
        elif request.content:
            self._refuse(f"uploaded a file to {endpoint}, and only JSON can be recorded")
        headers = {
            name: value
            for name, value in request.headers.items()
            if not name.startswith(_SDK_HEADERS)
        }
        return Request(endpoint=endpoint, body=body, method=request.method, headers=headers)

    def _refuse(self, what: str) -> None:
        self._relay.fail(UserCodeError(f"the agent {what}"))


def _headers(content_type: str) -> dict[str, str]:
    """No header of the server's is recorded, so the agent sees these alone, live and offline."""
    return {"content-type": content_type, "x-should-retry": "false"}
