"""Making a live run the recording that it was compared with, if nothing is lost by that."""

import shutil
from dataclasses import replace
from pathlib import Path

from arithmeval.config.settings import Settings, of_recording
from arithmeval.core.errors import BadInput
from arithmeval.core.formatting import count, shown
from arithmeval.core.trial import TrialKey
from arithmeval.run.acceptance import regraded
from arithmeval.storage.baseline import Baseline
from arithmeval.storage.ladder_log import LadderLog
from arithmeval.storage.live_run import RUN, RUN_FILE
from arithmeval.storage.manifest import Manifest
from arithmeval.storage.recording import RESULTS, Recording
from arithmeval.storage.search_log import SearchLog
from arithmeval.storage.swap import recover, replace_recording

Log = SearchLog | LadderLog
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
    losses = _losses(settings, new, old, held, set(own)) if held else []
    if losses:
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


def _losses(
    settings: Settings, new: Recording, old: Recording, held: Manifest, own: set[TrialKey]
) -> list[str]:
    """What the old recording has, and the run neither has nor set out to ask."""
    entries = {str(key) for key in held.scope.trial_keys() if old.holds(key)}
    if baseline := old.read_baseline():
        entries |= baseline.trials.keys()
    entries -= {str(key) for key in own}
    entries -= settings.baseline.trials.keys() if settings.baseline else set()
    logs = [log for log in _logs_only_in(old, new) if not _can_carry(log, held, settings)]
    searches = sum(isinstance(log, SearchLog) for log in logs)
    counts = (
        (len(entries), "trial", "trials"),
        (searches, "search", "searches"),
        (len(logs) - searches, "horizon", "horizons"),
    )
    return [count(*each) for each in counts if each[0]]


def _command_to_complete(settings: Settings, run: Recording) -> str:
    if marker := RUN_FILE.read_if_present(run.folder / RUN):
        return marker.complete_command
    commands = replace(settings.commands, server=run.server(settings.manifest))
    return commands.for_marker("accuracy").record("--arith-accept")


def _complete(copy: Recording, settings: Settings, old: Recording) -> None:
    """Turn the copy of a run into a recording, with the old searches and horizons that it lacks."""
    for name in RUN, RESULTS:
        (copy.folder / name).unlink(missing_ok=True)
    searches: dict[str, str | None] = {}
    if held := old.read_manifest():
        accepted = old.read_baseline()
        for log in _logs_only_in(old, copy):
            if _can_carry(log, held, settings):
                _carry(log, old, copy, held)
                if isinstance(log, SearchLog) and accepted and log.name in accepted.searches:
                    searches[log.name] = accepted.searches[log.name]
    own = Baseline.of(settings.tolerance, [], []).over(settings.baseline)
    # A run that was killed wrote no baseline, so every outcome is read from its cassette.
    unread = {str(key) for key in settings.scope.trial_keys() if copy.holds(key)}
    # A carried search may meet one of the run's new replies, and then end otherwise.
    draft = replace(
        own,
        trials={**dict.fromkeys(unread, "no_answer"), **own.trials},
        searches=searches | own.searches,
        stale=(*own.stale, *unread, *searches),
    )
    baseline = regraded(copy, draft, settings.scope.problems)
    if damaged := unread.intersection(baseline.stale):
        raise BadInput(
            f"{shown(settings.folder)} has {count(len(damaged), 'damaged cassette')}. "
            f"To complete it: {_command_to_complete(settings, Recording(settings.folder))}"
        )
    copy.write_baseline(baseline)


def _logs_only_in(old: Recording, new: Recording) -> list[Log]:
    logs: list[Log] = [*old.read_searches(), *old.read_ladders()]
    return [log for log in logs if not new.log_path(log).exists()]


def _can_carry(log: Log, held: Manifest, settings: Settings) -> bool:
    """Whether the old cassettes are what the run's settings would ask."""
    arms = {key.arm for key in log.trial_keys()} & settings.arms.keys()
    same_arms = all(settings.arms[arm] == held.arms.get(arm) for arm in arms)
    return same_arms and held.prompting == settings.prompting


def _carry(log: Log, old: Recording, new: Recording, held: Manifest) -> None:
    new.write_log(log)
    for key in log.trial_keys():
        source, copy = old.cassette_path(key), new.cassette_path(key)
        if source.exists() and not copy.exists():
            copy.parent.mkdir(exist_ok=True)
            shutil.copyfile(source, copy)
    used = {key.arm: held.arms[key.arm] for key in log.trial_keys() if key.arm in held.arms}
    new.update_manifest(lambda ours: replace(ours or held, arms=used | (ours or held).arms))
