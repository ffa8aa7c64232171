"""One POST through the OpenAI SDK, within limits on time and size that hold for errors too."""

import importlib
import logging
import ssl
import threading
import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from time import monotonic
from typing import Any
from urllib.parse import parse_qsl, urlsplit

import brotli
import openai

from arithmeval.core.errors import Stop, TrialError, Unmeasured
from arithmeval.core.tool import Json

MAX_REPLY_BYTES = 16_000_000
MAX_ERROR_BYTES = 1_000_000
MAX_REDIRECTS = 3
CONNECT_SECONDS = 10

# The SDK's HTTP library is httpx in openai 2 and httpx2 in openai 3, with one interface.
_http: Any = importlib.import_module(openai.DefaultHttpxClient.__mro__[1].__module__.split(".")[0])
_CORE = _http.__name__.replace("httpx", "httpcore")
# These log the whole URL, and a redirect's too.
_LOGGERS = ("openai._base_client", _http.__name__, f"{_CORE}.http11", f"{_CORE}.proxy")


class Unreachable(Exception):
    """No connection was made."""


class Broken(Exception):
    """The connection failed before the whole response was there."""


@dataclass(frozen=True, kw_only=True)
class Received:
    status: int
    headers: Mapping[str, str]
    text: str


class _Post(threading.local):
    """The POST that this thread is making, which the library's hooks cannot be handed."""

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
        self._post = _Post()
        self._posting: set[int] = set()
        self._closed = False
        local = url.scheme == "http" and url.hostname in ("localhost", "127.0.0.1", "::1")
        self._sdk = openai.OpenAI(
            api_key=key or "none",
            base_url=url._replace(query="").geturl(),
            default_query=dict(parse_qsl(url.query, keep_blank_values=True)),
            default_headers={"Accept-Encoding": "gzip, br"},
            timeout=openai.Timeout(timeout, connect=min(timeout, CONNECT_SECONDS)),
            max_retries=0,
            http_client=openai.DefaultHttpxClient(
                # Loading the trusted certificates is slow. This context trusts none.
                verify=ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT) if local else True,
                # The throttle alone limits the requests in flight.
                limits=_http.Limits(max_connections=None, max_keepalive_connections=None),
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

    def post(self, endpoint: str, body: Json) -> Received:
        """Raises Unreachable, TimeoutError, Broken, or what is final for the trial or the run."""
        self._post.deadline, self._post.hops = monotonic() + self._timeout, 0
        self._posting.add(threading.get_ident())
        try:
            if self._closed:
                raise Stop("The run has ended.")
            # The body goes out as built and comes back unparsed: the SDK's typed methods are slow
            # to import and to run, and real servers do not keep to their types.
            response = self._sdk.post(f"/{endpoint}", body=body, cast_to=_http.Response)
        except openai.APIStatusError as error:
            response = error.response
        # Which errors the SDK wraps in its own, and which it lets through, depends on its version.
        except Exception as error:  # noqa: BLE001
            cause = error.__cause__ if isinstance(error, openai.APIError) else None
            # The library's own error is dropped, since a traceback would show its URL.
            raise self._sorted(cause or error) from None
        finally:
            self._posting.discard(threading.get_ident())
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
        if isinstance(error, _http.TooManyRedirects):
            return Stop(f"The server redirects over {MAX_REDIRECTS} times. Check --arith-base-url.")
        if isinstance(error, _http.ConnectError | _http.ConnectTimeout | _http.ProxyError):
            return Unreachable(words)
        if isinstance(error, _http.TimeoutException | TimeoutError):
            return TimeoutError()
        return Broken(words)

    def _on_request(self, request: Any) -> None:
        if self._post.hops:
            self._before_redirect()
        self._post.hops += 1
        request.extensions["trace"] = self._on_event

    def _on_event(self, event: str, info: Json) -> None:
        """Make each new connection's reads end by the deadline of the POST that is using it.

        The library's timeout starts again with every byte, so a trickle would outlast it.
        """
        if not event.endswith((".connect_tcp.complete", ".start_tls.complete")):
            return
        stream = info["return_value"]
        read = stream.read

        def read_in_time(max_bytes: int, timeout: float | None = None) -> Any:
            if (left := self._post.deadline - monotonic()) <= 0:
                raise TimeoutError
            return read(max_bytes, left)

        stream.read = read_in_time

    def _on_response(self, response: Any) -> None:
        """Read the body before the SDK does, which would take one of any size."""
        limit = MAX_REPLY_BYTES if response.is_success else MAX_ERROR_BYTES
        packed = bytearray()
        for chunk in response.stream:
            packed += chunk
            if len(packed) > limit:
                break
        response.stream.close()
        body = _unpacked(bytes(packed), response.headers.pop("content-encoding", ""), limit + 1)
        if response.is_success and max(len(packed), len(body)) > limit:
            raise TrialError(f"the reply is over the limit of {limit:,} bytes")
        response.stream = _http.ByteStream(body[:limit])

    def _release_logs(self) -> None:
        """A POST that an interrupted run left behind logs its URL when it ends."""
        if self._closed and not self._posting:
            for name in _LOGGERS:
                logging.getLogger(name).removeFilter(self._hide_in_log)

    def _hide_in_log(self, record: logging.LogRecord) -> bool:
        message = record.getMessage()
        if record.exc_info:
            message += "\n" + logging.Formatter().formatException(record.exc_info)
        record.msg, record.args, record.exc_info = self._hide(message), (), None
        return True


def _unpacked(packed: bytes, encoding: str, most: int) -> bytes:
    """Stops near `most` bytes. httpx would unpack each chunk whole, and a kilobyte can be a GB."""
    match encoding.strip().lower():
        case "gzip" | "x-gzip" | "deflate":
            return zlib.decompressobj(zlib.MAX_WBITS | 32).decompress(packed, most)
        case "br":
            return bytes(brotli.Decompressor().process(packed, output_buffer_limit=most))
    return packed
