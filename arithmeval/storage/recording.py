"""A recording's folder, and the order in which it may be read and changed."""

import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from hashlib import sha256
from pathlib import Path

from arithmeval.conversation.loop import converse
from arithmeval.core.errors import NotRecorded, Stop, TrialError
from arithmeval.core.formatting import shown
from arithmeval.core.prompting import Prompting
from arithmeval.core.trial import Conversation
from arithmeval.storage.atomic import (
    PARTIAL_SUFFIX,
    create_atomically,
    read_versioned,
    write_atomically,
    write_versioned,
)
from arithmeval.storage.baseline import Baseline
from arithmeval.storage.cassette import TrialCassette
from arithmeval.storage.manifest import Manifest
from arithmeval.storage.names import cassette_name, safe_name
from arithmeval.storage.search_log import SearchLog
from arithmeval.storage.versioned import MALFORMED, DamagedFile, fault
from generators import Problem

MANIFEST = "recording.json"
BASELINE = "baseline.json"
_MEND = "--arith-mode record mends it."


class Recording:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._writing = threading.Lock()

    def cassette_path(self, problem: Problem, arm: str) -> Path:
        return self.folder / f"{arm}/{cassette_name(problem)}"

    def search_path(self, name: str) -> Path:
        return self.folder / "searches" / f"{safe_name(name)}.json"

    def replay(self, prompting: Prompting, problem: Problem, arm: str) -> Conversation:
        path = self.cassette_path(problem, arm)
        cassette = TrialCassette(path)
        try:
            cassette.load()
            return converse(prompting, problem, arm, cassette.play)
        except FileNotFoundError:
            raise NotRecorded(f"{problem} is not recorded in the {arm} arm") from None
        except (*MALFORMED, OSError, TrialError) as error:
            raise TrialError(f"{shown(path)} is damaged ({fault(error)}). {_MEND}") from None

    def read_manifest(self) -> Manifest | None:
        path = self.folder / MANIFEST
        remedy = "Restore it from version control, or record under another --arith-name."
        return read_versioned(path, Manifest.from_json, remedy=remedy) if path.exists() else None

    def read_baseline(self) -> Baseline | None:
        path = self.folder / BASELINE
        remedy = "Restore it from version control, or write it anew with --arith-accept."
        return read_versioned(path, Baseline.from_json, remedy=remedy) if path.exists() else None

    def read_search(self, name: str) -> SearchLog | None:
        path = self.search_path(name)
        return self._read_search(path) if path.exists() else None

    def read_searches(self) -> list[SearchLog]:
        return [self._read_search(path) for path in sorted(self.folder.glob("searches/*.json"))]

    @staticmethod
    def _read_search(path: Path) -> SearchLog:
        return read_versioned(path, SearchLog.from_json, remedy=_MEND)

    @contextmanager
    def changing(self) -> Iterator[None]:
        """Hold the recording against other threads and other runs."""
        from filelock import FileLock

        # The lock lies outside the folder, which stays clean and can be replaced whole.
        digest = sha256(bytes(self.folder.resolve())).hexdigest()[:16]
        lock = FileLock(Path(tempfile.gettempdir(), f"arithmeval-{digest}.lock"))
        with self._stop_if_unwritable(), self._writing, lock:
            yield

    @contextmanager
    def _stop_if_unwritable(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise Stop(f"Cannot write to {shown(self.folder)}: {error.strerror}.") from None

    def keep(
        self, cassette: TrialCassette, prompting: Prompting, problem: Problem, arm: str
    ) -> Conversation | None:
        """Save a new cassette. If another run was first with a sound one, that is returned."""
        path = self.cassette_path(problem, arm)
        with self._stop_if_unwritable():
            if not create_atomically(path, cassette.serialized()):
                with suppress(TrialError):
                    return self.replay(prompting, problem, arm)
                write_atomically(path, cassette.serialized())
        return None

    def sweep(self) -> None:
        """Remove the partial files of runs that were killed."""
        for partial in self.folder.rglob(f".*{PARTIAL_SUFFIX}"):
            partial.unlink(missing_ok=True)

    def enter(self, ours: Manifest) -> None:
        """Note a run's settings before its first write. Call this inside `changing`."""
        if held := self.read_manifest():
            if held.prompting != ours.prompting:
                raise Stop(f"Another run has recorded other settings in {shown(self.folder)}.")
            larger = ours if ours.selection.extends(held.selection) else held
            ours = replace(
                ours,
                selection=larger.selection,
                problems=larger.problems,
                recorded=held.recorded,
                last_recorded=max(ours.last_recorded, held.last_recorded),
                notes=held.notes | ours.notes,
                compared_with=held.compared_with,
            )
        if ours != held:
            write_versioned(self.folder / MANIFEST, ours.to_json(), rows=("problems",))

    def write_search(self, log: SearchLog) -> None:
        write_versioned(self.search_path(log.name), log.to_json(), rows=("examples",))

    def accept(self, outcomes: Baseline) -> None:
        with self.changing():
            older = None
            with suppress(DamagedFile):
                older = self.read_baseline()
            write_versioned(self.folder / BASELINE, outcomes.over(older).to_json())
