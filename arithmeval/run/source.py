"""Where conversations come from: a recording and, unless the mode is replay, a recorder."""

from contextlib import suppress
from functools import cached_property
from urllib.parse import urlsplit

from arithmeval.config import arms
from arithmeval.config.settings import Settings, refuse_to_mix
from arithmeval.conversation.providers import OPENAI_URL
from arithmeval.core.credentials import environment_key, shown_url
from arithmeval.core.errors import (
    ArmRefused,
    BadInput,
    NotRecorded,
    RequestChanged,
    ToolsUnsupported,
    TrialError,
)
from arithmeval.core.trial import Conversation, TrialKey
from arithmeval.run import advice
from arithmeval.run.live import had_finished, open_live_run
from arithmeval.run.recorder import Recorder
from arithmeval.run.rerun import Rerunner, runs_user_code
from arithmeval.run.user_arms import takes_client
from arithmeval.storage.log_id import LogId
from arithmeval.storage.manifest import Manifest
from arithmeval.storage.recording import Log, Recording
from arithmeval.storage.versioned import DamagedFile
from arithmeval.tools.user_code import UserCode


class Source:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        opened = open_live_run if settings.is_live else _open_recording
        self.recording, self._manifest = opened(settings)
        self.user_code = UserCode(settings.options.timeout)
        self.recorder: Recorder | None = None
        if settings.options.mode != "replay":
            self.recorder = Recorder(settings, self.recording, self._manifest, self.user_code)
            _require_same_host(settings, self.recording, self._manifest)
        reruns = settings.options.rerun and not settings.is_live
        self.rerunner = Rerunner(settings, self.user_code) if reruns else None
        self.replayed_arms: set[str] = set()
        self._had_finished = settings.is_live and had_finished(settings, self.recording)

    @property
    def repeats_a_finished_run(self) -> bool:
        """Whether a live run was resumed after its end, and has had no new reply since."""
        return self._had_finished and not self.trials_recorded

    @property
    def trials_recorded(self) -> int:
        return self.recorder.trials_recorded if self.recorder else 0

    @property
    def manifest(self) -> Manifest | None:
        return self.recorder.manifest if self.recorder else self._manifest

    @property
    def tools_unsupported(self) -> str:
        """Why arms with tools cannot be asked, or "" if they can."""
        if self.recorder:
            return self.recorder.tools_unsupported
        if self._manifest and self._manifest.tools_unsupported:
            return "the server took no tools when this was recorded"
        return ""

    def conversation(self, key: TrialKey) -> Conversation:
        """Replay the trial. A recorder asks it if its cassette is missing, damaged or outdated."""
        changes = self.changed_arms.get(key.arm)
        if changes and not self.rerunner:
            raise ArmRefused(advice.changed_arm(self.settings, self.recording, key.arm, changes))
        try:
            if changes and self.rerunner and self.recording.holds(key):
                return self.rerunner.check(key, recorded=None)
            arm = self.settings.arms[key.arm]
            recorded = self.recording.replay(self.settings.prompting, arm, key)
            self.replayed_arms.add(key.arm)
            if self.rerunner and runs_user_code(arm):
                return self.rerunner.check(key, recorded)
            return recorded
        except (TrialError, RequestChanged) as error:
            if isinstance(error, NotRecorded):
                self._require_support(key.arm)
            if not self.recorder:
                raise
        return self.recorder.record(key)

    def log(self, log_id: LogId) -> Log | None:
        """The recorded trials of a search or a horizon, or None if it is to choose new ones."""
        try:
            log = self.recording.read_log(log_id)
        except DamagedFile as damage:
            if not self.recorder:
                raise TrialError(str(damage)) from None
            return None
        if log is None:
            self._require_support(log_id.arm)
            if not self.recorder:
                raise NotRecorded
        return log

    def readable_log(self, log_id: LogId) -> Log | None:
        with suppress(DamagedFile):
            return self.recording.read_log(log_id)
        return None

    def reruns(self, key: TrialKey) -> bool:
        """Whether the trial is recorded, and `--arith-rerun` may find that it has changed."""
        if self.rerunner is None or not self.recording.holds(key):
            return False
        return key.arm in self.changed_arms or runs_user_code(self.settings.arms[key.arm])

    def unrecorded(self, keys: list[TrialKey]) -> list[TrialKey]:
        """Those of the trials that recording would pay for."""
        usable = (k for k in keys if self.supports(k.arm) and k.arm not in self.changed_arms)
        return [key for key in usable if not self.recording.holds(key)]

    def supports(self, arm: str | None) -> bool:
        spec = self.settings.arms.get(arm or "")
        return not (self.tools_unsupported and spec and spec.tools)

    def _require_support(self, arm: str | None) -> None:
        if not self.supports(arm):
            raise ToolsUnsupported(self.tools_unsupported) from None

    @cached_property
    def changed_arms(self) -> dict[str, list[str]]:
        """Each arm that is declared otherwise than when it was recorded, with what differs."""
        changes = {
            name: self.settings.arms.get(name, recorded).request_changes(recorded)
            for name, recorded in (self._manifest.arms if self._manifest else {}).items()
        }
        cassettes_of = self.recording.cassettes_of
        return {arm: each for arm, each in changes.items() if each and any(cassettes_of(arm))}


def _open_recording(settings: Settings) -> tuple[Recording, Manifest | None]:
    refuse_to_mix(settings)
    return Recording(settings.folder), settings.manifest


def _require_same_host(settings: Settings, recording: Recording, manifest: Manifest | None) -> None:
    """A recording holds the replies of one host. A local server often changes its port."""
    ours = settings.options.base_url or (OPENAI_URL if environment_key() else None)
    declared = (arms.known().get(name) for name in settings.scope.arms)
    needs_server = any(not (arm and arm.agent) or takes_client(arm) for arm in declared)
    if not (ours and needs_server and (recorded := recording.server(manifest))):
        return
    if urlsplit(ours).hostname != urlsplit(recorded).hostname:
        raise BadInput(advice.other_host(settings, recording, recorded=recorded, ours=ours))
    if urlsplit(ours).port != urlsplit(recorded).port:
        settings.warnings.append(
            f"the recorded replies came from {recorded}. Only what is missing is asked of "
            f"{shown_url(ours)}. If that is another model, give it an --arith-name of its own."
        )
