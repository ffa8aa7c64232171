"""The results in a recording or a results file, without pytest."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from arithmeval.config.settings import of_recording
from arithmeval.conversation.types import ARMS
from arithmeval.core.errors import BadInput, NotRecorded, ToolsUnsupported
from arithmeval.core.formatting import shown
from arithmeval.core.results import Results, Search
from arithmeval.run.run import Run
from arithmeval.storage.recording import MANIFEST
from arithmeval.storage.results_file import read_results


def load(path: Path) -> Results:
    path = path.parent if path.name == MANIFEST else path
    results = replay(path.resolve()) if path.is_dir() else read_results(path)
    if not results.measured and not results.searches:
        raise BadInput(f"{shown(path)} holds no measured trial.")
    return results


def replay(folder: Path) -> Results:
    settings = of_recording(folder)
    run = Run(settings, announce=lambda _: None)
    run.plan([(each, arm) for arm in ARMS for each in settings.problems], [], may_stop_early=False)
    for problem, arm in run.planned:
        with suppress(NotRecorded, ToolsUnsupported):
            run.ask(problem, arm, counts=True)
    for log in run.source.recording.read_searches():
        try:
            run.finish_search(log, keep=False, error=None)
        except (NotRecorded, ToolsUnsupported):
            lost = Search(name=log.name, arm="", asked=0, error="a cassette is missing")
            run.ledger.searches[log.name] = lost
    results = run.results()
    if results.about.incomplete:
        return replace(results, about=replace(results.about, incomplete="Some are not recorded."))
    return results
