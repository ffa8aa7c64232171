"""`run.json`: marks a folder as a live run, and says how to finish it."""

from dataclasses import dataclass

from arithmeval.storage.versioned import FileKind

RUN = "run.json"


@dataclass(frozen=True, kw_only=True)
class LiveRun:
    complete_command: str
    """Asks every trial that the run lacks, selected or not."""


RUN_FILE = FileKind(shape=LiveRun, remedy="Delete it.")
