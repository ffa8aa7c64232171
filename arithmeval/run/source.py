"""Where conversations come from: a recording and, unless the mode is replay, a recorder."""

from contextlib import suppress
from datetime import UTC, datetime
from functools import cached_property

from arithmeval.config.prompting import differences
from arithmeval.config.settings import Settings, refuse_to_mix
from arithmeval.core.errors import ArmRefused, BadInput, NotRecorded, ToolsUnsupported, TrialError
from arithmeval.core.formatting import shown
from arithmeval.core.trial import Conversation, TrialKey
from arithmeval.run import advice
from arithmeval.run.promotion import require_same_model
from arithmeval.run.recorder import Recorder
from arithmeval.storage.history import read_history
from arithmeval.storage.live_run import RUN
from arithmeval.storage.log_id import LogId
from arithmeval.storage.manifest import Manifest
from arithmeval.storage.recording import Log, Recording
from arithmeval.storage.versioned import DamagedFile


class Source:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        opened = _open_live_run if settings.is_live else _open_recording
        self.recording, self._manifest = opened(settings)
        self.recorder: Recorder | None = None
        if settings.options.mode != "replay":
            self.recorder = Recorder(settings, self.recording, self._manifest)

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
        """Replay the trial. A recorder asks it if its cassette is missing or damaged."""
        if refusal := self._changed_arms.get(key.arm):
            raise ArmRefused(refusal)
        try:
            return self.recording.replay(self.settings.prompting, self.settings.arms[key.arm], key)
        except TrialError as error:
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

    def can_answer(self, key: TrialKey) -> bool:
        return bool(self.recorder) or self.recording.holds(key)

    def unrecorded(self, keys: list[TrialKey]) -> list[TrialKey]:
        """Those of the trials that recording would pay for."""
        usable = (k for k in keys if self.supports(k.arm) and k.arm not in self._changed_arms)
        return [key for key in usable if not self.recording.holds(key)]

    def supports(self, arm: str | None) -> bool:
        spec = self.settings.arms.get(arm or "")
        return not (self.tools_unsupported and spec and spec.tools)

    def _require_support(self, arm: str | None) -> None:
        if not self.supports(arm):
            raise ToolsUnsupported(self.tools_unsupported) from None

    @cached_property
    def _changed_arms(self) -> dict[str, str]:
        """The refusal of each arm that is declared otherwise than when it was recorded."""
        refusals = {}
        for name, recorded in self._manifest.arms.items() if self._manifest else ():
            changed = self.settings.arms.get(name, recorded).request_changes(recorded)
            if changed and any(self.recording.cassettes_of(name)):
                refusals[name] = advice.changed_arm(self.settings, self.recording, name, changed)
        return refusals


def _open_recording(settings: Settings) -> tuple[Recording, Manifest | None]:
    refuse_to_mix(settings)
    return Recording(settings.folder), settings.manifest


def _open_live_run(settings: Settings) -> tuple[Recording, Manifest | None]:
    """A new recording under `runs/`, or the one that is resumed."""
    options, runs = settings.options, settings.root / "runs"
    # What would fail at the end is refused now, before the run is paid for.
    if options.history:
        read_history(options.history)
    if options.accept and settings.manifest:
        require_same_model(settings.prompting.model, settings.folder, settings.manifest)
    if (folder := options.resume) is None:
        now = datetime.now(UTC)
        stamp = f"{now:%Y%m%d-%H%M%S}-{now.microsecond // 1000:03d}"
        return Recording(runs / f"{settings.folder.name}-{stamp}"), None
    stopped_before_any_reply = not folder.exists() and folder.resolve().parent == runs.resolve()
    if not (stopped_before_any_reply or (folder / RUN).exists()):
        raise BadInput(f"--arith-resume: {shown(folder)} is not the folder of a live run")
    manifest = Recording(folder).read_manifest()
    if manifest and (made_with := differences(settings.prompting, manifest.prompting)):
        raise BadInput(f"--arith-resume: that run was made with {' and '.join(made_with)}")
    if manifest and manifest.scope != settings.scope:
        raise BadInput("--arith-resume: that run was made with other problems, arms or samples")
    return Recording(folder), manifest
