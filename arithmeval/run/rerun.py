"""Runs the user's tools and agents again, against the recorded replies and with no server."""

from dataclasses import replace

from arithmeval.config import arms
from arithmeval.config.settings import Settings
from arithmeval.conversation.agent import conversation_of
from arithmeval.conversation.playback import Playback
from arithmeval.core.arm import Arm, ArmSpec
from arithmeval.core.errors import RequestChanged
from arithmeval.core.secrets import alike, hide_all
from arithmeval.core.trial import Conversation, TrialKey
from arithmeval.run.user_arms import UserArms, code_of, takes_client
from arithmeval.storage.cassette import TrialCassette
from arithmeval.storage.recording import Recording
from arithmeval.storage.versioned import MALFORMED
from arithmeval.tools.user_code import UserCode


def runs_user_code(arm: ArmSpec) -> bool:
    """Whether the arm has an agent, or a tool that is not built in."""
    if arm.name in arms.BUILT_IN:
        return False
    built_in = [schema for each in arms.BUILT_IN.values() for schema in arms.spec_of(each).tools]
    return arm.agent or any(schema not in built_in for schema in arm.tools)


class Rerunner:
    def __init__(self, settings: Settings, code: UserCode) -> None:
        self._settings = settings
        self._user_arms = UserArms(settings, code)

    def check(self, key: TrialKey, recorded: Conversation | None) -> Conversation:
        """Rerun a trial of the recording. `recorded` is None if the arm has changed."""
        options, path = self._settings.options, Recording(self._settings.folder).cassette_path(key)
        try:
            conversation = self.rerun(key, TrialCassette.load(path))
        except MALFORMED:
            raise RequestChanged("its cassette was not made by an arm of this kind") from None
        # A baseline may hold only outcomes that the cassettes give without the user's code.
        if (options.mode == "record" or options.accept) and not alike(conversation, recorded):
            raise RequestChanged("its answer is not the recorded one")
        return conversation

    def rerun(self, key: TrialKey, cassette: TrialCassette) -> Conversation:
        """Return the conversation that today's code has with the recorded replies.

        It equals the recorded one unless the code's answer has changed, or it left a request
        out. Raises RequestChanged where the cassette cannot answer the code.
        """
        arm = code_of(self._settings.arms[key.arm])
        if arm.agent:
            return hide_all(self._rerun_agent(key, arm, cassette))
        return hide_all(self._user_arms.converse(key, arm, Playback(cassette.exchanges()).send))

    def _rerun_agent(self, key: TrialKey, arm: Arm, cassette: TrialCassette) -> Conversation:
        if not takes_client(arm):
            raise RequestChanged(
                "the agent takes no `client`, so it cannot be run offline. "
                "Give it that parameter, and make its requests with it"
            )
        recorded = cassette.agent_run(self._settings.prompting.question_for(key.problem))
        if recorded.base_url is None:
            raise RequestChanged("the agent took no `client` then, so no request was recorded")
        playback = Playback(recorded.exchanges)
        # Frameworks shape their requests by the server's address, so the client has the old one.
        run = self._user_arms.run_agent_with_client(key, arm, playback.relay, recorded.base_url)
        return conversation_of(replace(recorded, reply=run.reply, exchanges=playback.played))
