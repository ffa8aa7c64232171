"""Replay: every conversation comes from its cassette, and only `--arith-accept` writes."""

import os
from dataclasses import fields, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, TypeVar

from arithmeval.config.commands import Commands
from arithmeval.config.scope import DRAWING
from arithmeval.config.settings import Settings, refuse_to_mix
from arithmeval.conversation.secrets import shown_url
from arithmeval.core.errors import ArmRefused, NotRecorded, ToolsUnsupported, TrialError
from arithmeval.core.formatting import count, shown
from arithmeval.core.results import Results
from arithmeval.core.tool import Json
from arithmeval.core.trial import Conversation, Trial, TrialKey
from arithmeval.run.acceptance import accept, accepted_trials, lacking_to_widen, left_out_of
from arithmeval.storage.ladder_log import LADDER_FILE, LadderLog
from arithmeval.storage.manifest import Manifest
from arithmeval.storage.names import safe_name
from arithmeval.storage.recording import Recording
from arithmeval.storage.search_log import SEARCH_FILE, SearchLog
from arithmeval.storage.versioned import DamagedFile, FileKind
from generators import AnyProblem

Log = TypeVar("Log", SearchLog, LadderLog)
NOT_ACCEPTED = "The baseline is left as it was, since this run was stopped or failed."


class Spent(NamedTuple):
    requests: int = 0
    retries: int = 0
    trials: int = 0


class Conclusion(NamedTuple):
    """How a run ended, as far as that decides what it may write."""

    results: Results
    sound: bool
    """It ran to its end, measured something, and met its floors."""
    acceptable: bool
    """It is sound, and no test failed but by an error of the server."""
    passed: bool
    without_errors: tuple[str, ...] = ()
    """Words for pytest that leave out the tests which ended in errors."""


class ReplaySource:
    asks = False
    is_fresh = False
    """Whether the replies are others than those that the baseline was made from."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.recording = self._open()
        self.manifest = settings.manifest
        self._accepted: tuple[list[AnyProblem], list[Trial]] | None = None
        self.tools_unsupported = ""
        if self.manifest and self.manifest.tools_unsupported and not self.asks:
            self.tools_unsupported = "the server took no tools when this was recorded"

    def _open(self) -> Recording:
        refuse_to_mix(self.settings)
        return Recording(self.settings.folder)

    @property
    def threads(self) -> int:
        """How many trials are asked at once."""
        return self.settings.options.concurrency if self.asks else 0

    @property
    def spent(self) -> Spent:
        return Spent()

    @property
    def commands(self) -> Commands:
        """Advice to record names the server of the cassettes, unless the user named one."""
        commands = self.settings.commands
        return replace(commands, server=commands.server or self._recorded_server)

    @cached_property
    def _recorded_server(self) -> str | None:
        return _unless_in_environment(self.recording.server(self.manifest))

    def accepted(self, trials: list[Trial]) -> list[Trial]:
        """The baseline's trials. The gate's test and the run's end share one replay of them."""
        problems = [trial.problem for trial in trials]
        if (held := self._accepted) is None or held[0] != problems:
            held = self._accepted = problems, accepted_trials(self.settings, problems)
        return held[1]

    def select(self, tests: list[str]) -> None:
        """Name these tests in every command that is printed from now on."""
        self.settings = replace(self.settings, commands=self.settings.commands.selecting(*tests))

    def leave_out_searches(self, tests: list[str], *, every_one: bool) -> None:
        """Keep the commands that record from paying for searches that this run does not want."""
        commands = self.settings.commands.without_searches(tests, every_one=every_one)
        self.settings = replace(self.settings, commands=commands)

    def replay_command(self) -> str:
        return self.settings.commands.replay()

    def opening_lines(self) -> list[str]:
        return []

    def conversation(self, key: TrialKey) -> Conversation:
        arm = self.settings.arms[key.arm]
        if refusal := self.refusals.get(key.arm):
            raise ArmRefused(refusal)
        try:
            return self.recording.replay(self.settings.prompting, arm, key)
        except NotRecorded:
            self.require_support(key.arm)
            raise

    def require_support(self, arm: str | None) -> None:
        if not self.supports(arm):
            raise ToolsUnsupported(self.tools_unsupported)

    def supports(self, arm: str | None) -> bool:
        spec = self.settings.arms.get(arm or "")
        return not (self.tools_unsupported and spec and spec.tools)

    @cached_property
    def refusals(self) -> dict[str, str]:
        """The arms that are declared otherwise than when their cassettes were made."""
        found = {}
        for name, held in self.manifest.arms.items() if self.manifest else ():
            ours = self.settings.arms.get(name, held)
            if ours != held and any(self.recording.cassettes_of(name)):
                changed = [
                    f.name for f in fields(ours) if getattr(ours, f.name) != getattr(held, f.name)
                ]
                folder = shown(self.recording.folder / safe_name(name))
                found[name] = (
                    f"The arm {name} has changed its {' and '.join(changed)} since it was "
                    f"recorded, so it is not run. Give it a new name, or delete {folder} and "
                    f"record it again:\n  {self.commands.record('--arith-accept')}"
                )
        return found

    def search_log(self, name: str, arm: str | None, drawn_with: Json) -> SearchLog | None:
        """The examples to run again, or None if Hypothesis is to draw new ones."""
        return self._read_log(SEARCH_FILE, self.recording.search_path(name), arm)

    def ladder_log(self, arm: str, operator: str) -> LadderLog | None:
        """The problems to ask again, or None if a new ladder is to be climbed."""
        return self._read_log(LADDER_FILE, self.recording.ladder_path(arm, operator), arm)

    def _read_log(self, kind: FileKind[Log], path: Path, arm: str | None) -> Log:
        try:
            log = kind.read_if_present(path)
        except DamagedFile as damage:
            raise TrialError(str(damage)) from None
        if log is None:
            self.require_support(arm)
            raise NotRecorded
        return log

    def save_log(self, log: SearchLog | LadderLog) -> None:
        """Replay has no new log."""

    def halt(self, reason: str) -> None:
        """Replay has no request to refuse."""

    def close(self) -> None:
        """Replay holds nothing open."""

    def conclude(self, end: Conclusion) -> list[str]:
        """Write what the run may leave behind, and say what that was."""
        if not self.settings.options.accept:
            return []
        if not end.acceptable:
            return [NOT_ACCEPTED]
        accept(self.recording, self.settings, end.results)
        return [*self._widen(), f"Baseline accepted in {shown(self.recording.folder)}"]

    def _widen(self) -> list[str]:
        """Make this run's problems and arms part of what the recording replays by default."""
        if (known := self.manifest) is None:
            return []
        ours, lines = self.settings.scope, []

        def widened(held: Manifest | None) -> Manifest:
            held = held or known
            wider = held.scope.widened_by(ours)
            if lacking := lacking_to_widen(self.recording, held, wider, self.supports):
                lines.append(
                    f"The recording replays what it did before, since it lacks "
                    f"{count(lacking, 'trial')} of this run's problems and arms. "
                    f"To complete it: {self._command_to_complete(held)}"
                )
                return held
            lines.extend(left_out_of(wider, held=held.scope, run=ours))
            arms = {name: self.settings.arms[name] for name in ours.arms} | held.arms
            return replace(held, scope=wider, arms=arms)

        self.manifest = self.recording.update_manifest(widened)
        return lines

    def _command_to_complete(self, held: Manifest) -> str:
        commands, ours = self.commands.for_marker("accuracy"), self.settings.scope
        asked, recorded = set(ours.problems), set(held.scope.problems)
        if asked - recorded and not set(held.scope.arms) <= set(ours.arms):
            arms = ",".join(dict.fromkeys(held.scope.arms + ours.arms))
            commands = replace(commands, flags=commands.flags | {"arms": [arms]})
        elif recorded - asked:
            flags = {name: texts for name, texts in commands.flags.items() if name not in DRAWING}
            commands = replace(commands, flags=flags)
        return commands.record(*["--arith-accept"] * self.settings.options.accept)


def _unless_in_environment(recorded: str | None) -> str | None:
    """None where the environment names the same server, perhaps with a key in its URL."""
    named = os.environ.get("OPENAI_BASE_URL")
    return None if named and recorded and shown_url(named) == recorded else recorded
