"""Making a live run the recording that it was compared with, if nothing is lost by that."""

from dataclasses import replace
from pathlib import Path

from arithmeval.config.settings import Settings, of_recording
from arithmeval.core.errors import BadInput
from arithmeval.core.formatting import count, shown
from arithmeval.core.trial import Measured
from arithmeval.run.acceptance import regraded
from arithmeval.run.leftovers import Leftovers
from arithmeval.storage.baseline import Baseline
from arithmeval.storage.live_run import RUN, RUN_FILE
from arithmeval.storage.manifest import Manifest
from arithmeval.storage.recording import RESULTS, Recording
from arithmeval.storage.swap import recover, replace_recording

_FORCE = "`arithmeval promote --force` replaces it all the same."


def promote(run: Path, target: Path, *, force: bool = False) -> None:
    if not force:
        require_no_loss(run, target)
    recover(target)
    settings = of_recording(run)
    replace_recording(
        target, run, lambda copy: _complete(Recording(copy), settings, Recording(target))
    )


def require_same_model(model: str, target: Path, held: Manifest) -> None:
    if model != held.prompting.model:
        raise BadInput(
            f"{shown(target)} holds the replies of {held.prompting.model}, not of {model}. {_FORCE}"
        )


def require_no_loss(run: Path, target: Path) -> None:
    recover(target)
    settings, new, old = of_recording(run), Recording(run), Recording(target)
    held = old.read_manifest()
    if held:
        require_same_model(settings.prompting.model, target, held)
    own = settings.scope.trial_keys()
    if held and (losses := Leftovers(old, held, new, settings).losses()):
        raise BadInput(
            f"{shown(run)} cannot replace {shown(target)}, which would lose "
            f"{' and '.join(losses)}. {_FORCE}"
        )
    # A run must have every trial of its own, but for those that the old recording lacks too.
    excused = {key for key in held.scope.trial_keys() if not old.holds(key)} if held else set()
    no_tools = settings.manifest and settings.manifest.tools_unsupported
    needed = (
        key
        for key in own
        if key not in excused
        and (old.holds(key) or not (no_tools and settings.arms[key.arm].tools))
    )
    if lacking := sum(not new.holds(key) for key in needed):
        raise BadInput(
            f"{shown(run)} lacks {count(lacking, 'trial')}, so it cannot replace {shown(target)}. "
            f"To complete it: {_command_to_complete(settings, new)}"
        )


def _command_to_complete(settings: Settings, run: Recording) -> str:
    if marker := RUN_FILE.read_if_present(run.folder / RUN):
        return marker.complete_command
    commands = replace(settings.commands, server=run.server(settings.manifest))
    return commands.for_marker("accuracy").record("--arith-accept")


def _complete(copy: Recording, settings: Settings, old: Recording) -> None:
    """Turn the copy of a run into a recording, with what it can take over from the old one."""
    for name in RUN, RESULTS:
        (copy.folder / name).unlink(missing_ok=True)
    held = old.read_manifest()
    carried = Leftovers(old, held, copy, settings).carry() if held else None
    own = Baseline.of(settings.tolerance, [], []).over(settings.baseline)
    if carried:
        # A carried search may meet one of the run's new replies, and then end otherwise.
        stale = (*carried.trials, *carried.searches)
        own = own.over(replace(carried, stale=stale))
    # A run that was killed wrote no baseline, so every outcome is read from its cassette.
    unread = {str(key) for key in settings.scope.trial_keys() if copy.holds(key)}
    trials: dict[str, Measured] = dict.fromkeys(unread, "no_answer")
    draft = replace(own, trials=trials | own.trials, stale=(*own.stale, *unread))
    baseline = regraded(copy, draft, held.scope.problems if held else [])
    if damaged := unread.intersection(baseline.stale):
        raise BadInput(
            f"{shown(settings.folder)} has {count(len(damaged), 'damaged cassette')}. "
            f"To complete it: {_command_to_complete(settings, Recording(settings.folder))}"
        )
    copy.write_baseline(baseline)
