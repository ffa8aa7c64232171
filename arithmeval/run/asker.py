"""Asks the server, or the user's agent, within the limits of the whole run."""

import threading
from typing import TYPE_CHECKING

from arithmeval.config import arms
from arithmeval.config.settings import Settings
from arithmeval.conversation.agent import conversation_of
from arithmeval.conversation.throttle import Throttle
from arithmeval.core.arm import ArmSpec
from arithmeval.core.errors import TrialError, UserCodeError
from arithmeval.core.secrets import hide_all
from arithmeval.core.trial import Conversation, TrialKey
from arithmeval.run.user_arms import TooSlow, UserArms, code_of, takes_client
from arithmeval.storage.cassette import TrialCassette
from arithmeval.tools.user_code import UserCode
from generators import AnyProblem

if TYPE_CHECKING:
    from arithmeval.conversation.client import Client

ERRORS_IN_A_ROW = 6
"""An outage is errors in this many different problems, with no success between them."""


def usual_requests(arm: ArmSpec) -> int:
    """Estimate the requests of one trial."""
    return 2 if arm.tools or (arm.agent and takes_client(arms.known().get(arm.name))) else 1


class Asker:
    def __init__(self, settings: Settings, code: UserCode) -> None:
        options = settings.options
        self.throttle = Throttle(concurrency=options.concurrency, max_requests=options.max_requests)
        self._settings = settings
        self.user_arms = UserArms(settings, code)
        self._client: Client | None = None
        self._connecting = threading.Lock()
        self._failing: set[AnyProblem] = set()

    def ask(self, key: TrialKey, cassette: TrialCassette) -> Conversation:
        """Hold the trial's conversation, and add it to the cassette."""
        try:
            conversation = self._converse(key, cassette)
        except UserCodeError:
            raise
        except TrialError as error:
            self._failing.add(key.problem)
            if len(self._failing) >= ERRORS_IN_A_ROW:
                failing = "Your code" if isinstance(error, TooSlow) else "The server"
                self.throttle.halt(f"{failing} keeps failing. Last: {error}")
            raise
        self._failing.clear()
        # A live run then grades exactly what a replay will read.
        return hide_all(conversation)

    def close(self) -> None:
        self.throttle.halt("The run has ended.")
        if self._client:
            self._client.close()

    def _converse(self, key: TrialKey, cassette: TrialCassette) -> Conversation:
        spec = self._settings.arms[key.arm]
        arm = code_of(spec)
        if not arm.agent:
            send = cassette.recording(self._connect().send)
            with self.throttle.trial(usual_requests(spec)):
                return self.user_arms.converse(key, arm, send)
        if takes_client(arm):
            client = self._connect()
            with self.throttle.trial(usual_requests(spec)):
                run = self.user_arms.run_agent_with_client(key, arm, client.relay, client.base_url)
        else:
            with self.throttle.trial(1), self.throttle.request():
                run = self.user_arms.run_agent(key, arm)
        cassette.record_agent(run)
        conversation = conversation_of(run)
        self.user_arms.note_agents_calls(key, conversation.calls)
        return conversation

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
