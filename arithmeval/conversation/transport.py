"""Sends one request through the OpenAI SDK, within limits on time and size, even for errors."""

import logging
import ssl
import threading
from collections.abc import Callable, Mapping
from contextlib import closing
from dataclasses import dataclass
from ipaddress import ip_address
from time import monotonic
from typing import Any
from urllib.parse import parse_qsl, urlsplit

import httpx2
import openai

from arithmeval.conversation.types import Request
from arithmeval.core.errors import Stop, TrialError, Unmeasured
from arithmeval.core.tool import Json

MAX_REPLY_BYTES = 16_000_000
MAX_ERROR_BYTES = 1_000_000
MAX_REDIRECTS = 3
CONNECT_SECONDS = 10

# These log the whole URL, and a redirect's too.
_LOGGERS = ("openai._base_client", "httpx2", "httpcore2.http11", "httpcore2.proxy")


class Unreachable(Exception):
    """No connection was made."""


class Broken(Exception):
    """The connection failed before the whole response was there."""


@dataclass(frozen=True, kw_only=True)
class Received:
    status: int
    headers: Mapping[str, str]
    text: str


class _Current(threading.local):
    """The request that this thread is making, which the library's hooks cannot be handed."""

    deadline = 0.0
    hops = 0


class Transport:
    def __init__(
        self,
        *,
        base_url: str,
        key: str,
        timeout: float,
        hide: Callable[[str], str],
        before_redirect: Callable[[], None],
    ) -> None:
        url = urlsplit(base_url)
        self._timeout = timeout
        self._hide = hide
        self._before_redirect = before_redirect
        self._current = _Current()
        self._sending: set[int] = set()
        self._closed = False
        # The throttle alone limits the requests in flight.
        limits = httpx2.Limits(max_connections=None, max_keepalive_connections=None)
        direct = None
        if _is_loopback(url.hostname or ""):
            # Loading the trusted certificates is slow, and plain HTTP needs none.
            verify = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT) if url.scheme == "http" else True
            direct = httpx2.HTTPTransport(verify=verify, limits=limits)
        self._sdk = openai.OpenAI(
            api_key=key or "none",
            base_url=url._replace(query="").geturl(),
            default_query=dict(parse_qsl(url.query, keep_blank_values=True)),
            default_headers={"Accept-Encoding": "gzip"},
            timeout=openai.Timeout(timeout, connect=min(timeout, CONNECT_SECONDS)),
            max_retries=0,
            http_client=openai.DefaultHttpxClient(
                # A client that is given a transport ignores the environment's proxies.
                transport=direct,
                limits=limits,
                max_redirects=MAX_REDIRECTS,
                event_hooks={"request": [self._on_request], "response": [self._on_response]},
            ),
        )
        for name in _LOGGERS:
            logging.getLogger(name).addFilter(self._hide_in_log)

    def close(self) -> None:
        self._closed = True
        self._sdk.close()
        self._release_logs()

    def send(self, request: Request) -> Received:
        """Raises Unreachable, TimeoutError, Broken, or what is final for the trial or the run."""
        self._current.deadline, self._current.hops = monotonic() + self._timeout, 0
        self._sending.add(threading.get_ident())
        try:
            if self._closed:
                raise Stop("The run has ended.")
            # The body goes out as built and comes back unparsed: the SDK's typed methods are slow
            # to import and to run, and real servers do not keep to their types.
            response = getattr(self._sdk, request.method.lower())(
                f"/{request.endpoint}",
                cast_to=httpx2.Response,
                options={"headers": request.headers},
                **({} if request.body is None else {"body": request.body}),
            )
        except openai.APIStatusError as error:
            response = error.response
        # Which errors the SDK wraps in its own, and which it lets through, depends on its version.
        except Exception as error:  # noqa: BLE001
            cause = error.__cause__ if isinstance(error, openai.APIError) else None
            # The library's own error is dropped, since a traceback would show its URL.
            raise self._sorted(cause or error) from None
        finally:
            self._sending.discard(threading.get_ident())
            self._release_logs()
        return Received(
            status=200 if response.is_success else response.status_code,
            headers=response.headers,
            text=response.content.decode("utf-8-sig", "replace"),
        )

    def _sorted(self, error: BaseException) -> Exception:
        words = self._hide(str(error)) or type(error).__name__
        if isinstance(error, Unmeasured):
            return error
        if isinstance(error, httpx2.TooManyRedirects):
            return Stop(f"The server redirects over {MAX_REDIRECTS} times. Check --arith-base-url.")
        if isinstance(error, httpx2.ConnectError | httpx2.ConnectTimeout | httpx2.ProxyError):
            return Unreachable(words)
        if isinstance(error, httpx2.TimeoutException | TimeoutError):
            return TimeoutError()
        return Broken(words)

    def _on_request(self, request: httpx2.Request) -> None:
        if self._current.hops:
            self._before_redirect()
        self._current.hops += 1
        request.extensions["trace"] = self._on_event

    def _on_event(self, event: str, info: Json) -> None:
        """Make each new connection's reads end by the deadline of the request that is using it.

        The library's timeout starts again with every byte, so a trickle would outlast it.
        """
        if not event.endswith((".connect_tcp.complete", ".start_tls.complete")):
            return
        stream = info["return_value"]
        read = stream.read

        def read_in_time(max_bytes: int, timeout: float | None = None) -> Any:
            if (left := self._current.deadline - monotonic()) <= 0:
                raise TimeoutError
            return read(max_bytes, left)

        stream.read = read_in_time

    def _on_response(self, response: httpx2.Response) -> None:
        """Read the body before the SDK does, which would take one of any size."""
        limit = MAX_REPLY_BYTES if response.is_success else MAX_ERROR_BYTES
        # A response can be read only once, so a copy reads it. httpx2 unpacks 1 MiB at a time.
        copy = httpx2.Response(200, headers=response.headers, stream=response.stream)
        body = bytearray()
        with closing(copy):
            for chunk in copy.iter_bytes():
                body += chunk
                if len(body) > limit:
                    break
        if response.is_success and len(body) > limit:
            raise TrialError(f"the reply is over the limit of {limit:,} bytes")
        response.headers.pop("content-encoding", None)
        response.stream = httpx2.ByteStream(bytes(body[:limit]))

    def _release_logs(self) -> None:
        """Remove our log filter, unless a request is still in flight and may log its URL."""
        if self._closed and not self._sending:
            for name in _LOGGERS:
                logging.getLogger(name).removeFilter(self._hide_in_log)

    def _hide_in_log(self, record: logging.LogRecord) -> bool:
        message = record.getMessage()
        if record.exc_info:
            message += "\n" + logging.Formatter().formatException(record.exc_info)
        record.msg, record.args, record.exc_info = self._hide(message), (), None
        return True


def _is_loopback(host: str) -> bool:
    try:
        address = ip_address(host)
    except ValueError:
        return host.rstrip(".").rpartition(".")[2] == "localhost"
    # Servers print 0.0.0.0 as their address, and a connection to it stays on this machine.
    return address.is_loopback or address.is_unspecified
