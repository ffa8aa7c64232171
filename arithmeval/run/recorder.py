"""Asks what a recording lacks, and stores each reply with the settings that it was made with."""

import threading
from dataclasses import replace
from datetime import UTC, datetime

from arithmeval.config.settings import Settings
from arithmeval.core.errors import NoSuchEndpoint, OutOfRequests, Stop, ToolsUnsupported
from arithmeval.core.formatting import shown
from arithmeval.core.trial import Conversation, TrialKey
from arithmeval.run.asker import Asker
from arithmeval.storage.atomic import write_atomically
from arithmeval.storage.cassette import TrialCassette
from arithmeval.storage.live_run import RUN, RUN_FILE, LiveRun
from arithmeval.storage.manifest import Manifest
from arithmeval.storage.recording import RESULTS, Log, Recording
from arithmeval.tools.user_code import UserCode


class Recorder:
    def __init__(
        self, settings: Settings, recording: Recording, manifest: Manifest | None, code: UserCode
    ) -> None:
        self.asker = Asker(settings, code)
        self.manifest = manifest
        self.trials_recorded = 0
        self.tools_unsupported = ""
        self.pending_logs: list[Log] = []
        """Written at the end of the run, if its outcome allows."""
        self._settings = settings
        self._recording = recording
        self._started = datetime.now(UTC)
        self._deferred: dict[TrialKey, TrialCassette] = {}
        self._arms_in_manifest: set[str] = set()
        self._adding_arm = threading.Lock()

    def record(self, key: TrialKey) -> Conversation:
        """Ask the trial, and write its cassette."""
        arm = self._settings.arms[key.arm]
        try:
            conversation, cassette = self._ask(key)
            if self.asker.user_arms.called_failing_tool(key):
                # Only the rest of the run can show whether the tool is broken.
                self._deferred[key] = cassette
            else:
                conversation = self._write(key, cassette) or conversation
            if arm.tools and self.tools_unsupported:
                raise self._halt_for_inconsistent_tools()
        except ToolsUnsupported as error:
            self.tools_unsupported = str(error)
            if self._has_tool_cassettes():
                raise self._halt_for_inconsistent_tools() from None
            raise
        except Stop as stop:
            # Under the cap, trials that have requests set aside may still finish.
            if not isinstance(stop, OutOfRequests):
                self.asker.throttle.halt(str(stop))
            raise
        self.trials_recorded += 1
        return conversation

    def _ask(self, key: TrialKey) -> tuple[Conversation, TrialCassette]:
        """Ask on Responses from now on, if we chose Chat and the server turns out to lack it."""
        settings, cassette = self._settings, TrialCassette()
        api = settings.prompting.api
        try:
            return self.asker.ask(key, cassette), cassette
        except NoSuchEndpoint:
            chat_has_worked = self.manifest and self.manifest.prompting.api == "chat"
            is_agent = settings.arms[key.arm].agent
            if api != "chat" or not settings.may_change_api or chat_has_worked or is_agent:
                raise
        settings.prompting = replace(settings.prompting, api="responses")
        return self._ask(key)

    def _write(self, key: TrialKey, cassette: TrialCassette) -> Conversation | None:
        """Write the cassette. If another run wrote it first, return that run's conversation."""
        settings = self._settings
        self._add_to_manifest(key)
        return self._recording.add_cassette(
            cassette,
            settings.prompting,
            settings.arms[key.arm],
            key,
            overwrite=settings.options.rerun,
        )

    def write_deferred(self) -> dict[TrialKey, str]:
        """Write the deferred cassettes whose tool has worked. Return the others' faults."""
        failed = self.asker.user_arms.failed_tools()
        for key, cassette in list(self._deferred.items()):
            if key not in failed:
                self._write(key, cassette)
        self._deferred.clear()
        return failed

    def save_log(self, log: Log) -> None:
        """Write the log at once into a new recording. An older one changes only at the end."""
        if self._settings.manifest and not self._settings.is_live:
            self.pending_logs.append(log)
        else:
            self._recording.write_log(log)

    def finish_manifest(self, *, measured: bool) -> None:
        """Store what only the whole run could show: its date, its notes and the lack of tools."""
        if not (self.manifest or (measured and self._recording.folder.exists())):
            return

        def updated(stored: Manifest | None) -> Manifest:
            stored = stored or self._new_manifest()
            no_tools = stored.tools_unsupported or bool(self.tools_unsupported)
            day = f"{datetime.now(UTC):%Y-%m-%d}" if self.trials_recorded else ""
            return replace(
                stored,
                last_recorded=max(stored.last_recorded, day),
                notes=stored.notes | dict(self._settings.options.note),
                tools_unsupported=no_tools and not self._has_tool_cassettes(),
            )

        self.manifest = self._recording.update_manifest(updated)
        self._recording.remove_partial_files()

    def _halt_for_inconsistent_tools(self) -> Stop:
        """Stop the run: dropping the arm would leave a score of the few trials that got through."""
        reason = "The server takes tools in some requests but not in others"
        self.asker.throttle.halt(message := f"{reason}: {self.tools_unsupported}")
        return Stop(message)

    def _has_tool_cassettes(self) -> bool:
        with_tools = (name for name, arm in self._settings.arms.items() if arm.tools)
        return any(any(self._recording.cassettes_of(name)) for name in with_tools)

    def _add_to_manifest(self, key: TrialKey) -> None:
        """Add the trial's arm to the manifest, before the arm's first cassette is written."""
        settings, recording, arm = self._settings, self._recording, key.arm

        def with_arm(stored: Manifest | None) -> Manifest:
            stored, spec = stored or self._new_manifest(), settings.arms[arm]
            changes = spec.request_changes(stored.arms.get(arm, spec))
            mixes = changes and not settings.options.rerun and any(recording.cassettes_of(arm))
            if mixes or stored.prompting != settings.prompting:
                raise Stop(f"Another run has recorded other settings in {shown(recording.folder)}.")
            if key.problem in settings.scope.problems and recording.has_only_horizons(stored):
                # Nobody has chosen its problems and arms yet.
                new = self._new_manifest()
                arms = new.arms | stored.arms
                stored = replace(stored, scope=new.scope, tolerance=new.tolerance, arms=arms)
            return replace(stored, arms=stored.arms | {arm: spec})

        with self._adding_arm:
            if arm not in self._arms_in_manifest:
                self.manifest = recording.update_manifest(with_arm)
                # results.json is now stale.
                (recording.folder / RESULTS).unlink(missing_ok=True)
                self._arms_in_manifest.add(arm)

    def _new_manifest(self) -> Manifest:
        settings, folder = self._settings, self._recording.folder
        if settings.is_live:
            commands = replace(settings.commands, flags=settings.commands.flags | {"accept": []})
            command = commands.for_marker("accuracy").resume(folder)
            RUN_FILE.write(folder / RUN, LiveRun(complete_command=command))
            write_atomically(folder.parent / ".gitignore", "*\n")
        return Manifest(
            prompting=settings.prompting,
            arms={name: settings.arms[name] for name in settings.scope.arms},
            scope=settings.scope,
            tolerance=settings.tolerance,
            recorded=f"{self._started:%Y-%m-%dT%H:%M:%SZ}",
            last_recorded=f"{self._started:%Y-%m-%d}",
            notes=dict(settings.options.note),
            compared_with=settings.folder.name if settings.is_live else None,
        )
