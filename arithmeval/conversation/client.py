"""The live client. Importing `openai` takes over a second, so replay never imports this."""

import json
import os
import random
import re
from time import monotonic
from urllib.parse import parse_qsl, urlsplit

import openai

from arithmeval.conversation import failures, wire
from arithmeval.conversation.failures import Retry
from arithmeval.conversation.throttle import Throttle
from arithmeval.conversation.types import Response
from arithmeval.core.errors import Stop, TrialError
from arithmeval.core.tool import Json

OPENAI_URL = "https://api.openai.com/v1"
MAX_REPLY_BYTES = 16_000_000
LONGEST_PAUSE = 120
FIRST_BACK_OFF = 0.25
# A shorter key is a placeholder for a local server, and might equal part of an answer.
_SHORTEST_REAL_KEY = 8
# OpenAI quotes a wrong key with its middle masked.
_LOOKS_LIKE_A_KEY = re.compile(r"\bsk-[\w*.-]{6,}")
_Unread = openai.Stream[object]


class Client:
    def __init__(
        self, *, base_url: str | None, timeout: float, params: Json, throttle: Throttle
    ) -> None:
        key = os.environ.get("OPENAI_API_KEY", "").strip()
        url = urlsplit(base_url or OPENAI_URL)
        if not key and url.hostname == urlsplit(OPENAI_URL).hostname:
            raise Stop(
                "OPENAI_API_KEY is not set. Set it, or name your own server with --arith-base-url."
            )
        if not (key.isascii() and key.isprintable()):
            raise Stop("OPENAI_API_KEY holds a character that no key has. Copy it again.")
        query = dict(parse_qsl(url.query))
        in_query = [value for name, value in query.items() if "version" not in name]
        self._secrets = [text for text in (key, url.password, *in_query) if text]
        self._shown_url = f"{url.scheme}://{url.netloc.rpartition('@')[2]}{url.path.rstrip('/')}"
        self._timeout = timeout
        self._params = params
        self._throttle = throttle
        self._include_refused = False
        self._sdk = openai.OpenAI(
            api_key=key or "none",
            base_url=url._replace(query="").geturl(),
            default_query=query,
            timeout=openai.Timeout(timeout, connect=min(timeout, 10)),
            max_retries=0,
        )

    def send(self, endpoint: str, request: Json) -> Response:
        """Return what the model said, trying again while the failure may pass."""
        tries = 0
        while isinstance(outcome := self._attempt(endpoint, request), Retry):
            tries += 1
            self._wait_to_retry(outcome, tries)
        self._throttle.speed_up()
        return outcome

    def _wait_to_retry(self, retry: Retry, tries: int) -> None:
        if tries >= retry.tries:
            if retry.fatal:
                raise Stop(retry.reason)
            raise TrialError(f"{retry.reason} (tried {tries} times)")
        if retry.after is not None and retry.after > LONGEST_PAUSE:
            raise Stop(f"The server asks for a pause of {retry.after:.0f} s. {retry.reason}")
        back_off = FIRST_BACK_OFF * 2 ** (tries - 1) * random.uniform(0.75, 1.25)
        pause = back_off if retry.after is None else retry.after
        self._throttle.back_off(pause, everyone=retry.after is not None)

    def _attempt(self, endpoint: str, request: Json) -> Response | Retry:
        if self._include_refused:
            request = {key: value for key, value in request.items() if key != "include"}
        url = f"{self._shown_url}/{endpoint}"
        with self._throttle.request():
            started = monotonic()
            try:
                text = self._post(endpoint, request)
            except openai.APIStatusError as error:
                return self._sort_failure(error, request, url)
            except TrialError:
                raise
            # The SDK lets its HTTP library's own errors through while a body is being read.
            except Exception as error:  # noqa: BLE001
                return self._sort_breakdown(error, url)
        return Response(
            status=200, text=self._redact(text), url=url, seconds=round(monotonic() - started, 3)
        )

    def _post(self, endpoint: str, request: Json) -> str:
        # The body goes out as built and comes back unparsed: the SDK's typed methods are slow to
        # import and to run, and real servers do not keep to their types. `stream` asks nothing
        # of the server. It only leaves the body unread, so that its size and time can be limited.
        deadline = monotonic() + self._timeout
        body = bytearray()
        with self._sdk.post(
            f"/{endpoint}", body=request, cast_to=object, stream=True, stream_cls=_Unread
        ) as reply:
            for chunk in reply.response.iter_bytes():
                body += chunk
                if len(body) > MAX_REPLY_BYTES:
                    raise TrialError(f"the reply is over the limit of {MAX_REPLY_BYTES:,} bytes")
                if monotonic() > deadline:
                    raise TimeoutError
        return body.decode("utf-8-sig", "replace")

    def _sort_failure(
        self, error: openai.APIStatusError, request: Json, url: str
    ) -> Response | Retry:
        text = _LOOKS_LIKE_A_KEY.sub("[redacted]", self._redact(error.response.text, shortest=4))
        response = Response(status=error.status_code, text=text, url=url)
        if wire.is_rejected_call(response):
            return response
        if "include" in request and failures.refuses_include(response):
            self._include_refused = True
            return Retry(reason="the server refuses `include`", after=0)
        wait = failures.seconds_to_wait(error.response.headers.get("retry-after"))
        verdict = failures.judge(response, request, self._params, wait)
        if isinstance(verdict, Retry):
            return verdict
        raise verdict from None

    def _sort_breakdown(self, error: Exception, url: str) -> Retry:
        cause = error.__cause__ if isinstance(error, openai.APIError) and error.__cause__ else error
        kind, words = type(cause).__name__, self._redact(str(cause), shortest=4)
        if kind in ("ConnectError", "ConnectTimeout", "ProxyError"):
            reason = f"Cannot reach {url}: {words}. Is the server running? Check --arith-base-url."
            return Retry(reason=reason, tries=3, fatal=True)
        if "Timeout" in kind:
            return Retry(reason=f"no reply within --arith-timeout={self._timeout:g}", tries=3)
        return Retry(reason=f"the connection failed: {words or kind}")

    def _redact(self, text: str, *, shortest: int = _SHORTEST_REAL_KEY) -> str:
        for secret in self._secrets:
            if len(secret) >= shortest:
                for form in (secret, json.dumps(secret)[1:-1].replace("/", "\\/")):
                    text = text.replace(form, "[redacted]")
        return text
