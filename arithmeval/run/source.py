"""Where a conversation comes from: its cassette, or the server and then a new cassette."""

import threading
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

from arithmeval.config.settings import Settings
from arithmeval.conversation.loop import converse
from arithmeval.conversation.throttle import Throttle
from arithmeval.conversation.types import USUAL_REQUESTS
from arithmeval.core.errors import NotRecorded, OutOfRequests, Stop, ToolsUnsupported, TrialError
from arithmeval.core.trial import Conversation
from arithmeval.storage.atomic import write_atomically
from arithmeval.storage.cassette import TrialCassette
from arithmeval.storage.manifest import Manifest
from arithmeval.storage.recording import Recording
from arithmeval.storage.search_log import SearchLog
from generators import Problem

if TYPE_CHECKING:
    from arithmeval.conversation.client import Client

ERRORS_IN_A_ROW = 6


class Source:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.started = datetime.now(UTC)
        self.throttle = Throttle(
            concurrency=settings.concurrency, max_requests=settings.max_requests
        )
        self.recording = Recording(self._new_run() if settings.mode == "live" else settings.folder)
        self.tools_unsupported: str | None = None
        self._had_no_tools = bool(settings.manifest and settings.manifest.tools_unsupported)
        if settings.mode == "replay" and self._had_no_tools:
            self.tools_unsupported = "the server took no tools when this was recorded"
        self.fresh = 0
        self._client: Client | None = None
        self._connecting = threading.Lock()
        self._entered = False
        self._errors_in_a_row = 0

    def _new_run(self) -> Path:
        stamp = f"{self.started:%Y%m%d-%H%M%S}-{self.started.microsecond // 1000:03d}"
        return self._settings.root / "runs" / f"{self._settings.folder.name}-{stamp}"

    def conversation(self, problem: Problem, arm: str) -> Conversation:
        try:
            return self.recording.replay(self._settings.prompting, problem, arm)
        except TrialError as error:
            if arm == "tool" and self.tools_unsupported and isinstance(error, NotRecorded):
                raise ToolsUnsupported(self.tools_unsupported) from None
            if self._settings.mode == "replay":
                raise
        try:
            return self._record(problem, arm)
        except OutOfRequests:
            # Trials that have requests set aside may still finish.
            raise
        except Stop as stop:
            self.throttle.halt(str(stop))
            raise

    def _record(self, problem: Problem, arm: str) -> Conversation:
        cassette = TrialCassette(self.recording.cassette_path(problem, arm))
        conversation = self.ask_server(problem, arm, cassette)
        self._enter()
        theirs = self.recording.keep(cassette, self._settings.prompting, problem, arm)
        self.fresh += 1
        return theirs or conversation

    def ask_server(
        self, problem: Problem, arm: str, cassette: TrialCassette | None = None
    ) -> Conversation:
        send = self._connect().send
        try:
            with self.throttle.trial(USUAL_REQUESTS[arm]):
                conversation = converse(
                    self._settings.prompting,
                    problem,
                    arm,
                    cassette.recording(send) if cassette else send,
                )
        except ToolsUnsupported as error:
            self.tools_unsupported = str(error)
            raise
        except TrialError as error:
            self._errors_in_a_row += 1
            if self._errors_in_a_row >= ERRORS_IN_A_ROW:
                self.throttle.halt(f"The server keeps failing. Last: {error}")
            raise
        self._errors_in_a_row = 0
        if arm == "tool":
            self._had_no_tools = False
        return conversation

    def _connect(self) -> "Client":
        with self._connecting:
            if self._client is None:
                from arithmeval.conversation.client import Client

                self._client = Client(
                    base_url=self._settings.base_url,
                    timeout=self._settings.timeout,
                    params=self._settings.prompting.params,
                    throttle=self.throttle,
                )
            return self._client

    def keep_search(self, log: SearchLog) -> None:
        self._enter()
        with self.recording.changing():
            self.recording.write_search(log)

    def close(self) -> None:
        """Note what only the whole run could show."""
        if self._settings.mode == "replay":
            return
        self.throttle.halt("The run has ended.")
        with self.recording.changing():
            if self.recording.folder.exists() and (self.tools_unsupported or self._entered):
                self.recording.enter(self._manifest())
            self.recording.sweep()

    def _enter(self) -> None:
        if self._entered:
            return
        with self.recording.changing():
            if not self._entered:
                self.recording.enter(self._manifest())
                if self._settings.mode == "live":
                    write_atomically(self.recording.folder.parent / ".gitignore", "*\n")
                self._entered = True

    def _manifest(self) -> Manifest:
        settings = self._settings
        manifest = Manifest(
            prompting=settings.prompting,
            selection=settings.selection,
            problems=settings.problems,
            tolerance=settings.tolerance,
            recorded=f"{self.started:%Y-%m-%dT%H:%M:%SZ}",
            last_recorded=f"{self.started:%Y-%m-%d}",
            notes=settings.notes,
            tools_unsupported=self._had_no_tools or self.tools_unsupported is not None,
        )
        live = settings.mode == "live"
        return replace(manifest, compared_with=settings.folder.name) if live else manifest
