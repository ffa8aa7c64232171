"""Making a live run the baseline, if it is whole."""

import shutil
from dataclasses import replace
from pathlib import Path

from arithmeval.config.settings import Settings, of_recording
from arithmeval.conversation.types import ARMS
from arithmeval.core.errors import BadInput
from arithmeval.core.formatting import count, shown
from arithmeval.run import offline
from arithmeval.run.ledger import outcomes
from arithmeval.storage.manifest import Manifest
from arithmeval.storage.recording import Recording
from arithmeval.storage.swap import replace_recording


def promote(run: Path, target: Path) -> None:
    settings, old = of_recording(run), Recording(target)
    held = old.read_manifest()
    _require_whole(settings, old, held)

    def complete(copy: Path) -> None:
        if held and held.prompting == settings.prompting:
            _carry_searches(old, Recording(copy))
        results = offline.replay(copy)
        Recording(copy).accept(outcomes(results.tolerance, results.trials, results.searches))

    replace_recording(target, run, complete)


def _require_whole(settings: Settings, old: Recording, held: Manifest | None) -> None:
    """A run must have every trial of its own, but for those that the old recording lacks too."""
    results = offline.replay(settings.folder)
    measured = {(trial.problem, trial.arm) for trial in results.measured}
    arms = ARMS[:1] if results.about.tools_unsupported else ARMS
    needed = {(problem, arm) for problem in settings.problems for arm in arms}
    if held and held.problems == settings.problems:
        needed = {key for key in needed if old.cassette_path(*key).exists()}
    if lacking := needed - measured:
        resume = replace(settings, flags={"cassettes": [shown(settings.folder.parent)]})
        raise BadInput(
            f"{shown(settings.folder)} lacks {count(len(lacking), 'trial')}, so it cannot replace "
            f"{shown(old.folder)}. To complete it: {resume.command('--arith-mode=record')}"
        )


def _carry_searches(old: Recording, new: Recording) -> None:
    """A run that left the searches out keeps the old ones, or replay would find them missing."""
    for log in old.read_searches():
        if new.search_path(log.name).exists():
            continue
        new.write_search(log)
        for key in {key for example in log.examples for key in example.asked}:
            source, copy = old.cassette_path(*key), new.cassette_path(*key)
            if source.exists() and not copy.exists():
                copy.parent.mkdir(exist_ok=True)
                shutil.copyfile(source, copy)
