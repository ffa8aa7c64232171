"""A recording's folder, and the order in which it may be read and changed."""

import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from hashlib import sha256
from pathlib import Path

from arithmeval.conversation.agent import converse_with_agent
from arithmeval.conversation.loop import APIS, converse
from arithmeval.conversation.types import RequestedCall
from arithmeval.core.arm import ArmSpec
from arithmeval.core.errors import BadInput, NeverRan, NotRecorded, Stop, TrialError
from arithmeval.core.formatting import shown
from arithmeval.core.prompting import Prompting
from arithmeval.core.trial import Conversation, TrialKey
from arithmeval.storage.atomic import PARTIAL_SUFFIX, create_atomically, write_atomically
from arithmeval.storage.baseline import BASELINE_FILE, Baseline
from arithmeval.storage.cassette import TrialCassette
from arithmeval.storage.ladder_log import LADDER_FILE, LadderLog
from arithmeval.storage.manifest import Manifest, read_manifest, write_manifest
from arithmeval.storage.names import cassette_name, safe_name
from arithmeval.storage.search_log import SEARCH_FILE, SearchLog
from arithmeval.storage.versioned import MALFORMED, fault
from generators.problem import OPERATORS

MANIFEST = "recording.json"
BASELINE = "baseline.json"
RESULTS = "results.json"
_MEND = "--arith-mode record mends it."


class Recording:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._writing = threading.Lock()

    def cassette_path(self, key: TrialKey) -> Path:
        return self.folder / f"{safe_name(key.arm)}/{cassette_name(key)}"

    def search_path(self, name: str) -> Path:
        return self.folder / "searches" / f"{safe_name(name)}.json"

    def ladder_path(self, arm: str, operator: str) -> Path:
        return self.folder / "horizons" / f"{safe_name(arm)}-{OPERATORS[operator]}.json"

    def holds(self, key: TrialKey) -> bool:
        return self.cassette_path(key).exists()

    def cassettes_of(self, arm: str) -> Iterator[Path]:
        return iter((self.folder / safe_name(arm)).glob("*.json"))

    def replay(self, prompting: Prompting, arm: ArmSpec, key: TrialKey) -> Conversation:
        """No tool and no agent runs: what they gave is in the cassette."""
        path = self.cassette_path(key)

        def recorded_outputs(calls: list[RequestedCall]) -> list[str]:
            return APIS[prompting.api].last_outputs(cassette.next_request(), len(calls))

        try:
            cassette = TrialCassette.load(path)
            if arm.agent:
                return converse_with_agent(prompting, key.problem, cassette.play)
            return converse(prompting, arm, key.problem, cassette.play, recorded_outputs)
        except FileNotFoundError:
            raise NotRecorded(f"{key.problem} is not recorded in the {key.arm} arm") from None
        except NeverRan:
            raise NeverRan(f"the model never ran for the recorded reply. {_MEND}") from None
        except (*MALFORMED, OSError, TrialError) as error:
            raise TrialError(f"{shown(path)} is damaged ({fault(error)}). {_MEND}") from None

    def server(self, manifest: Manifest | None) -> str | None:
        """The base URL in a cassette. It is only ever printed, as advice."""
        if manifest is None:
            return None
        endpoint = f"/{APIS[manifest.prompting.api].ENDPOINT}"
        for arm in manifest.arms:
            with suppress(*MALFORMED, OSError, StopIteration, BadInput):
                url = TrialCassette.load(next(self.cassettes_of(arm))).url
                if url.endswith(endpoint):
                    return url.removesuffix(endpoint)
        return None

    def read_manifest(self) -> Manifest | None:
        return read_manifest(self.folder / MANIFEST)

    def read_baseline(self) -> Baseline | None:
        return BASELINE_FILE.read_if_present(self.folder / BASELINE)

    def read_searches(self) -> list[SearchLog]:
        return [SEARCH_FILE.read(path) for path in sorted(self.folder.glob("searches/*.json"))]

    def read_ladders(self) -> list[LadderLog]:
        logs = {
            path: LADDER_FILE.read(path) for path in sorted(self.folder.glob("horizons/*.json"))
        }
        for path, log in logs.items():
            if path != (place := self.log_path(log)):
                raise BadInput(
                    f"For the horizon in it, {shown(path)} should be named {place.name}."
                )
        return list(logs.values())

    def log_path(self, log: SearchLog | LadderLog) -> Path:
        if isinstance(log, SearchLog):
            return self.search_path(log.name)
        return self.ladder_path(log.arm, log.operator)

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

    def add_cassette(
        self, cassette: TrialCassette, prompting: Prompting, arm: ArmSpec, key: TrialKey
    ) -> Conversation | None:
        """If another run was first with a sound cassette, its conversation is returned."""
        path = self.cassette_path(key)
        with self._stop_if_unwritable():
            if not create_atomically(path, cassette.serialized()):
                with suppress(TrialError):
                    return self.replay(prompting, arm, key)
                write_atomically(path, cassette.serialized())
        return None

    def update_manifest(self, change: Callable[[Manifest | None], Manifest]) -> Manifest:
        with self.changing():
            held = self.read_manifest()
            if (changed := change(held)) != held:
                write_manifest(self.folder / MANIFEST, changed)
            return changed

    def write_log(self, log: SearchLog | LadderLog) -> None:
        with self._stop_if_unwritable():
            if isinstance(log, SearchLog):
                SEARCH_FILE.write(self.log_path(log), log)
            else:
                LADDER_FILE.write(self.log_path(log), log)

    def write_baseline(self, baseline: Baseline) -> None:
        BASELINE_FILE.write(self.folder / BASELINE, baseline)

    def remove_partial_files(self) -> None:
        """Runs that were killed leave them."""
        with self.changing():
            for partial in self.folder.rglob(f".*{PARTIAL_SUFFIX}"):
                partial.unlink(missing_ok=True)
