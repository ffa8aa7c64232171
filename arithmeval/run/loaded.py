"""`arithmeval.load`: a run's trials for a program of the user's own."""

from os import PathLike
from pathlib import Path

from arithmeval.core.results import Results
from arithmeval.core.tool import Json
from arithmeval.run.offline import load_results
from arithmeval.storage.results_file import trial_rows


class LoadedRun:
    def __init__(self, results: Results) -> None:
        self._results = results

    def rows(self) -> list[Json]:
        """One flat dict for each trial, with the results file's keys."""
        return trial_rows(self._results)


def load(run: str | PathLike[str]) -> LoadedRun:
    """Read a results file or a recording's folder."""
    return LoadedRun(load_results(Path(run)))
