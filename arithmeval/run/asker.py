"""Asks the server, or the user's agent, within the limits of the whole run."""

import threading
from decimal import Decimal
from functools import partial
from time import monotonic
from typing import TYPE_CHECKING

from arithmeval.config import arms
from arithmeval.config.settings import Settings
from arithmeval.conversation.agent import as_response, converse_with_agent
from arithmeval.conversation.loop import converse
from arithmeval.conversation.secrets import hide
from arithmeval.conversation.throttle import Throttle
from arithmeval.conversation.types import RequestedCall, Response
from arithmeval.core.arm import Agent, Arm, ArmSpec
from arithmeval.core.errors import ArmRefused, TrialError
from arithmeval.core.tool import ERROR, Json, Tool
from arithmeval.core.trial import Conversation, TrialKey
from arithmeval.storage.cassette import TrialCassette
from arithmeval.tools.calls import run_call
from arithmeval.tools.function import as_tool
from arithmeval.tools.user_code import Raised, UserCode

if TYPE_CHECKING:
    from arithmeval.conversation.client import Client

ERRORS_IN_A_ROW = 6


def usual_requests(arm: ArmSpec) -> int:
    return 2 if arm.tools else 1


class Asker:
    def __init__(self, settings: Settings) -> None:
        options = settings.options
        self.throttle = Throttle(concurrency=options.concurrency, max_requests=options.max_requests)
        self._settings = settings
        self._user_code = UserCode(options.timeout)
        self._client: Client | None = None
        self._connecting = threading.Lock()
        self._tools: dict[str, list[Tool]] = {}
        self._errors_in_a_row = 0

    def ask(self, key: TrialKey, cassette: TrialCassette) -> Conversation:
        try:
            conversation = self._converse(key, cassette)
        except TrialError as error:
            self._errors_in_a_row += 1
            if self._errors_in_a_row >= ERRORS_IN_A_ROW:
                failing = "agent" if self._settings.arms[key.arm].agent else "server"
                self.throttle.halt(f"The {failing} keeps failing. Last: {error}")
            raise
        self._errors_in_a_row = 0
        return conversation

    def close(self) -> None:
        self.throttle.halt("The run has ended.")
        self._user_code.close()
        if self._client:
            self._client.close()

    def _converse(self, key: TrialKey, cassette: TrialCassette) -> Conversation:
        prompting, spec = self._settings.prompting, self._settings.arms[key.arm]
        arm = _declared(spec)
        if arm.agent:
            with self.throttle.trial(1):
                send = cassette.recording(partial(self._call_agent, arm.agent))
                return converse_with_agent(prompting, key.problem, send)
        send = cassette.recording(self._connect().send)
        with self.throttle.trial(usual_requests(spec)):
            return converse(prompting, spec, key.problem, send, partial(self._run_tools, arm))

    def _call_agent(self, agent: Agent, _endpoint: str, request: Json) -> Response:
        with self.throttle.request():
            started = monotonic()
            try:
                reply = self._user_code.call(partial(agent, request["question"]))
            except Raised as error:
                raise TrialError(hide(f"the agent raised {error}")[:400]) from None
            except TimeoutError:
                raise self._too_slow("the agent") from None
        if isinstance(reply, bool) or not isinstance(reply, str | int | float | Decimal):
            raise TrialError(f"the agent must return text, but returned a {type(reply).__name__}")
        return as_response(str(reply), round(monotonic() - started, 3))

    def _run_tools(self, arm: Arm, calls: list[RequestedCall]) -> list[str]:
        if arm.name not in self._tools:
            self._tools[arm.name] = [as_tool(each, self._user_code.call) for each in arm.tools]
        try:
            outputs = [run_call(self._tools[arm.name], call.name, call.arguments) for call in calls]
        except TimeoutError:
            raise self._too_slow("a tool") from None
        return [hide(output) if output.startswith(ERROR) else output for output in outputs]

    def _too_slow(self, what: str) -> TrialError:
        return TrialError(
            f"{what} did not return within --arith-timeout={self._settings.options.timeout:g}"
        )

    def _connect(self) -> "Client":
        with self._connecting:
            if self._client is None:
                from arithmeval.conversation.client import Client

                self._client = Client(
                    base_url=self._settings.options.base_url,
                    timeout=self._settings.options.timeout,
                    throttle=self.throttle,
                )
            return self._client


def _declared(spec: ArmSpec) -> Arm:
    """The arm's code. One that is only a prompt can be asked from what its recording says."""
    if arm := arms.known().get(spec.name):
        return arm
    if spec.tools or spec.agent:
        raise ArmRefused(
            f"The arm {spec.name} cannot be asked: conftest.py no longer registers it."
        )
    return Arm(spec.name)
