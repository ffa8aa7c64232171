"""Record: what has no sound cassette is asked, and gets one."""

import threading
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime

from arithmeval.config.commands import Commands
from arithmeval.config.settings import Settings
from arithmeval.core.errors import BadInput, OutOfRequests, Stop, ToolsUnsupported, TrialError
from arithmeval.core.formatting import shown
from arithmeval.core.tool import Json
from arithmeval.core.trial import Conversation, TrialKey
from arithmeval.run.asker import Asker
from arithmeval.run.sources.replay import Conclusion, ReplaySource, Spent
from arithmeval.storage.cassette import TrialCassette
from arithmeval.storage.ladder_log import LadderLog
from arithmeval.storage.manifest import Manifest
from arithmeval.storage.recording import RESULTS
from arithmeval.storage.search_log import SearchLog


class RecordSource(ReplaySource):
    asks = True

    def __init__(self, settings: Settings) -> None:
        self._started = datetime.now(UTC)
        super().__init__(settings)
        self._asker = Asker(settings)
        self._recorded = 0
        self._declared: set[str] = set()
        self._declaring = threading.Lock()
        self._held_back: list[SearchLog | LadderLog] = []

    @property
    def spent(self) -> Spent:
        throttle = self._asker.throttle
        return Spent(throttle.sent, throttle.retries, self._recorded)

    @property
    def commands(self) -> Commands:
        return self.settings.commands

    def conversation(self, key: TrialKey) -> Conversation:
        with suppress(TrialError):
            return super().conversation(key)
        cassette, arm = TrialCassette(), self.settings.arms[key.arm]
        try:
            conversation = self._asker.ask(key, cassette)
            self._declare(key)
            theirs = self.recording.add_cassette(cassette, self.settings.prompting, arm, key)
            if arm.tools and self.tools_unsupported:
                raise self._tools_come_and_go(self.tools_unsupported)
        except ToolsUnsupported as error:
            self.tools_unsupported = str(error)
            if self._has_tool_cassettes():
                raise self._tools_come_and_go(str(error)) from None
            raise
        except OutOfRequests:
            # Trials that have requests set aside may still finish.
            raise
        except Stop as stop:
            self.halt(str(stop))
            raise
        self._recorded += 1
        return theirs or conversation

    def search_log(self, name: str, arm: str | None, drawn_with: Json) -> SearchLog | None:
        with suppress(TrialError):
            log = super().search_log(name, arm, drawn_with)
            if log and self.settings.options.search_budget is None:
                # A recording's own budget beats the default.
                drawn_with = drawn_with | {"budget": log.drawn_with.get("budget")}
            return log if log and log.drawn_with == drawn_with else None
        return None

    def ladder_log(self, arm: str, operator: str) -> LadderLog | None:
        with suppress(TrialError):
            log = super().ladder_log(arm, operator)
            return log if log and log.suits(self.settings.options.seed) else None
        return None

    def save_log(self, log: SearchLog | LadderLog) -> None:
        """A recording that was there before changes only at the end, if the run gets there."""
        if self.settings.manifest and not self.is_fresh:
            self._held_back.append(log)
        else:
            self.recording.write_log(log)

    def halt(self, reason: str) -> None:
        self._asker.throttle.halt(reason)

    def close(self) -> None:
        self._asker.close()

    def conclude(self, end: Conclusion) -> list[str]:
        if not self._update_manifest(measured=end.sound):
            return super().conclude(end)
        # Where no baseline says what to expect, a miss is no sign that the run went wrong.
        accepted = end.acceptable and self.settings.options.accept
        adopted = end.sound and (end.passed or accepted or not self.settings.baseline)
        for log in self._held_back if end.sound else ():
            if adopted or not self.recording.log_path(log).exists():
                self.recording.write_log(log)
        return super().conclude(end) or (self._widen() if adopted else [])

    def _tools_come_and_go(self, refusal: str) -> Stop:
        """Dropping the arm would leave a score of the few trials that got through."""
        self.halt(
            message := f"The server takes tools in some requests but not in others: {refusal}"
        )
        return Stop(message)

    def _has_tool_cassettes(self) -> bool:
        with_tools = (name for name, arm in self.settings.arms.items() if arm.tools)
        return any(any(self.recording.cassettes_of(name)) for name in with_tools)

    def _declare(self, key: TrialKey) -> None:
        """Before an arm's first cassette, put down what it is made with."""
        if (arm := key.arm) in self._declared:
            return
        spec = self.settings.arms[arm]

        def with_arm(held: Manifest | None) -> Manifest:
            held = held or self._new_manifest()
            changed = held.arms.get(arm, spec) != spec
            if held.prompting != self.settings.prompting or (
                changed and any(self.recording.cassettes_of(arm))
            ):
                raise Stop(
                    f"Another run has recorded other settings in {shown(self.recording.folder)}."
                )
            if key.problem in self.settings.scope.problems and self._has_only_horizons(held):
                # Nobody has chosen its problems and arms yet.
                fresh = self._new_manifest()
                arms = fresh.arms | held.arms
                held = replace(held, scope=fresh.scope, tolerance=fresh.tolerance, arms=arms)
            return replace(held, arms=held.arms | {arm: spec})

        with self._declaring:
            if arm not in self._declared:
                self.manifest = self.recording.update_manifest(with_arm)
                # They no longer tell of all that is here.
                (self.recording.folder / RESULTS).unlink(missing_ok=True)
                self._declared.add(arm)

    def _has_only_horizons(self, held: Manifest) -> bool:
        recording, baseline = self.recording, self.settings.baseline
        if baseline and baseline.trials:
            return False
        with suppress(BadInput):
            keys = (key for log in recording.read_ladders() for key in log.trial_keys())
            if theirs := set(map(recording.cassette_path, keys)):
                return all(theirs.issuperset(recording.cassettes_of(arm)) for arm in held.arms)
        return False

    def _update_manifest(self, *, measured: bool) -> bool:
        """Put down what only the whole run could show. False if there is no recording."""
        if not (self.manifest or (measured and self.recording.folder.exists())):
            return False

        def updated(held: Manifest | None) -> Manifest:
            held = held or self._new_manifest()
            no_tools = held.tools_unsupported or bool(self.tools_unsupported)
            day = f"{datetime.now(UTC):%Y-%m-%d}" if self._recorded else ""
            return replace(
                held,
                last_recorded=max(held.last_recorded, day),
                notes=held.notes | dict(self.settings.options.note),
                tools_unsupported=no_tools and not self._has_tool_cassettes(),
            )

        self.manifest = self.recording.update_manifest(updated)
        self.recording.remove_partial_files()
        return True

    def _new_manifest(self) -> Manifest:
        settings = self.settings
        return Manifest(
            prompting=settings.prompting,
            arms={name: settings.arms[name] for name in settings.scope.arms},
            scope=settings.scope,
            tolerance=settings.tolerance,
            recorded=f"{self._started:%Y-%m-%dT%H:%M:%SZ}",
            last_recorded=f"{self._started:%Y-%m-%d}",
            notes=dict(settings.options.note),
        )
