"""The results in a recording or a results file, without pytest."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from arithmeval.config.settings import of_recording
from arithmeval.core.errors import BadInput, NeverRan, NotRecorded, ToolsUnsupported
from arithmeval.core.formatting import count, shown
from arithmeval.core.results import Results, Search
from arithmeval.run.conclusion import gather
from arithmeval.run.run import Run
from arithmeval.storage.recording import MANIFEST, RESULTS
from arithmeval.storage.results_file import read_results


def load_results(path: Path) -> Results:
    """A live run's folder gives the results that it ended with, and so its verdict."""
    path = path.parent if path.name == MANIFEST else path
    if path.is_dir() and not (path / RESULTS).exists():
        results = replay(path.resolve())
    else:
        results = read_results(path / RESULTS if path.is_dir() else path)
    if not (results.measured or results.searches or results.horizons or results.verdict):
        raise BadInput(f"{shown(path)} holds no measured trial.")
    return results


def replay(folder: Path) -> Results:
    settings = of_recording(folder)
    run = Run(settings)
    for key in settings.scope.trial_keys():
        with suppress(NotRecorded, NeverRan, ToolsUnsupported):
            run.ask(key, test="", counts=True)
    # A trial that the baseline lacks too was left out on purpose, by a selection of tests.
    accepted = settings.baseline.trials if settings.baseline else None
    lacking = sum(accepted is None or str(key) in accepted for key in run.ledger.missing_trials)
    for log in run.source.recording.read_searches():
        try:
            run.finish_search(log, is_new=False, error=None)
        except (NotRecorded, ToolsUnsupported):
            lost = Search(name=log.name, arm="", asked=0, error="a cassette is missing")
            run.ledger.searches[log.name] = lost
    ladders = run.source.recording.read_ladders()
    if ladders and not (accepted or run.ledger.trials() or run.ledger.searches):
        lacking = 0
        run.source.select(["-m", "horizon"])
    for ladder in ladders:
        try:
            run.horizon(ladder.arm, ladder.operator, test="", may_ask=False)
        except (NotRecorded, ToolsUnsupported):
            lacking += sum(not run.can_ask(key) for key in ladder.trial_keys())
    results = gather(run)
    incomplete = f"No cassette is recorded for {count(lacking, 'trial')}." if lacking else ""
    return replace(results, about=replace(results.about, incomplete=incomplete))
