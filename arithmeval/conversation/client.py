"""The live client. Importing `openai` takes over a second, so replay never imports this."""

import random
from dataclasses import replace
from time import monotonic
from urllib.parse import urlsplit

from arithmeval.conversation import failures, wire
from arithmeval.conversation.complaint import complaint_in
from arithmeval.conversation.failures import Retry
from arithmeval.conversation.reply import read_reply
from arithmeval.conversation.secrets import Secrets, environment_key, shown_url
from arithmeval.conversation.throttle import Throttle
from arithmeval.conversation.transport import Broken, Received, Transport, Unreachable
from arithmeval.conversation.types import Response, Turn
from arithmeval.core.errors import NeverRan, OutOfRequests, Stop, ToolsUnsupported, TrialError
from arithmeval.core.tool import Json

OPENAI_URL = "https://api.openai.com/v1"
FIRST_BACK_OFF = 0.25
_MOST_DOUBLINGS = 5
_WORDS_SHOWN = 300
# Hypothesis seeds the global generator, and warns of a test that draws from it.
_JITTER = random.SystemRandom()


class _AskAgain(Exception):
    """The request must be put another way, which the client now knows."""


class Client:
    def __init__(
        self,
        *,
        base_url: str | None,
        timeout: float,
        throttle: Throttle,
    ) -> None:
        key, base_url = environment_key(), base_url or OPENAI_URL
        if not key and urlsplit(base_url).hostname == urlsplit(OPENAI_URL).hostname:
            raise Stop(
                "OPENAI_API_KEY is not set. Set it, or name your own server with --arith-base-url."
            )
        if not (key.isascii() and key.isprintable()):
            raise Stop("OPENAI_API_KEY holds a character that no key has. Copy it again.")
        self._secrets = Secrets(base_url)
        self._shown_url = shown_url(base_url)
        self._timeout = timeout
        self._throttle = throttle
        self._refuses_include = False
        self._streams_unasked = False
        self._tools_worked = False
        try:
            self._transport = Transport(
                base_url=base_url,
                key=key,
                timeout=timeout,
                hide=self._secrets.hide,
                before_redirect=throttle.count,
            )
        # A proxy or a certificate file named in the environment can fail in many ways.
        except Exception as error:  # noqa: BLE001
            raise Stop(
                f"Cannot set up a connection to {self._shown_url}: {self._shown(str(error))}. "
                "Check --arith-base-url, and any proxy or SSL_CERT_FILE in the environment."
            ) from None

    def close(self) -> None:
        self._transport.close()

    def send(self, endpoint: str, request: Json) -> Response:
        """Return what the model said, trying again while the failure may pass."""
        tries = faults = 0
        while True:
            tries += 1
            # All is settled within the turn, so that no other thread slips past a pause or a stop.
            with self._throttle.request(retry=tries > 1) as sent_at:
                try:
                    outcome = self._attempt(endpoint, request)
                    if isinstance(outcome, Response):
                        self._throttle.speed_up()
                        return outcome
                    faults += not outcome.rate_limit
                    self._give_up_or_slow_down(outcome, faults, tries, sent_at)
                except _AskAgain:
                    continue
                except Stop as stop:
                    # Trials that have requests set aside may still finish under the cap.
                    if not isinstance(stop, OutOfRequests):
                        self._throttle.halt(str(stop))
                    raise
            # A stated wait already holds back every thread.
            if outcome.after is None or outcome.rate_limit:
                doublings = min(tries - 1, _MOST_DOUBLINGS)
                self._throttle.sleep(FIRST_BACK_OFF * 2**doublings * _JITTER.uniform(0.75, 1.25))

    def _give_up_or_slow_down(self, retry: Retry, faults: int, tries: int, sent_at: float) -> None:
        if retry.otherwise is ToolsUnsupported and self._tools_worked:
            retry = Retry(reason=retry.reason, after=retry.after)
        if retry.rate_limit:
            if not self._throttle.outwait_limit(sent_at, stated=retry.after, least=FIRST_BACK_OFF):
                raise TrialError(f"{retry.reason} (the limit has lasted over a minute)")
        elif faults < retry.tries:
            self._throttle.slow_down(retry.after)
        elif retry.otherwise is TrialError:
            raise TrialError(f"{retry.reason} (tried {tries} times)")
        else:
            raise retry.otherwise(retry.reason)

    def _attempt(self, endpoint: str, request: Json) -> Response | Retry:
        # A cassette keeps the request as it was built, so these changes orphan none.
        if self._refuses_include and failures.has_our_include(request):
            request = {key: value for key, value in request.items() if key != "include"}
        if self._streams_unasked:
            request = request | {"stream": False}
        url, started = f"{self._shown_url}/{endpoint}", monotonic()
        try:
            received = self._transport.post(endpoint, request)
        except Unreachable as error:
            reason = f"Cannot reach {url}: {error}. Is the server running? Check --arith-base-url."
            return Retry(reason=reason, tries=3, otherwise=Stop)
        except TimeoutError:
            return Retry(reason=f"no reply within --arith-timeout={self._timeout:g}", tries=3)
        except Broken as error:
            return Retry(reason=f"the connection failed: {self._shown(str(error))}")
        seconds = round(monotonic() - started, 3)
        response = Response(status=received.status, text=received.text, url=url, seconds=seconds)
        turn = _read(endpoint, request, response)
        if isinstance(turn, TrialError):
            return self._sort_failure(turn, received, response, request)
        if "tools" in request:
            self._tools_worked = True
        text = self._secrets.hide_in_reply(
            response.text,
            lambda hidden: _read(endpoint, request, replace(response, text=hidden)) == turn,
        )
        return replace(response, text=text)

    def _sort_failure(
        self, error: TrialError, received: Received, response: Response, request: Json
    ) -> Retry:
        if isinstance(error, NeverRan):
            return Retry(reason=str(error))
        complaint = complaint_in(response, wire.parse_body(response.text))
        if complaint is None:
            raise TrialError(f"{error}, but: {self._shown(response.text)}")
        if failures.is_stream(response) and request.get("stream") is not False:
            self._streams_unasked = True
            raise _AskAgain
        if failures.refuses_include(complaint, request):
            self._refuses_include = True
            raise _AskAgain
        verdict = failures.judge(
            complaint,
            said=f"HTTP {response.status}: {self._shown(complaint.words)}".rstrip(": "),
            url=response.url,
            request=request,
            wait=failures.stated_wait(received.headers, complaint),
        )
        if isinstance(verdict, Retry):
            return verdict
        raise type(verdict)(self._secrets.hide(str(verdict)))

    def _shown(self, words: str) -> str:
        """One short line with no control characters. Cutting it first could leave half a key."""
        start = self._secrets.hide(words)[: _WORDS_SHOWN * 10]
        printable = "".join(each if each.isprintable() else " " for each in start)
        return " ".join(printable.split())[:_WORDS_SHOWN]


def _read(endpoint: str, request: Json, response: Response) -> Turn | TrialError:
    try:
        return read_reply(endpoint, request, response)
    except TrialError as error:
        return error
