"""Making a live run the recording that it was compared with, if nothing is lost by that."""

import shutil
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from urllib.parse import urlsplit

from arithmeval.config.settings import Settings, of_recording
from arithmeval.core.errors import BadInput
from arithmeval.core.formatting import count, shown
from arithmeval.core.trial import Measured
from arithmeval.run.advice import online_commands
from arithmeval.run.baseline import accepted_keys, regraded
from arithmeval.storage.baseline import Baseline
from arithmeval.storage.ladder_log import LadderLog
from arithmeval.storage.live_run import RUN, RUN_FILE
from arithmeval.storage.manifest import Manifest
from arithmeval.storage.recording import RESULTS, Log, Recording
from arithmeval.storage.swap import recover, replace_recording
from arithmeval.storage.versioned import DamagedFile

_FORCE = "`arithmeval promote --force` replaces it all the same."


def promote(run: Path, target: Path, *, force: bool = False) -> None:
    # A recording that is a link stays one.
    target = target.resolve() if target.is_symlink() else target
    recover(target)
    settings = of_recording(run)
    if not force:
        _require_no_loss(settings, Recording(target))
    replace_recording(
        target, run, lambda copy: _complete(Recording(copy), settings, Recording(target))
    )


def can_promote(run: Path, target: Path) -> bool:
    try:
        _require_no_loss(of_recording(run), Recording(target))
    except BadInput:
        return False
    return True


def require_same_model(model: str, target: Path, manifest: Manifest) -> None:
    if model != (recorded := manifest.prompting.model):
        raise BadInput(f"{shown(target)} holds the replies of {recorded}, not of {model}. {_FORCE}")


def _require_no_loss(run: Settings, old: Recording) -> None:
    new, manifest = Recording(run.folder), old.read_manifest()
    if manifest:
        require_same_model(run.prompting.model, old.folder, manifest)
        if losses := _Leftovers(old, manifest, new, run).losses():
            raise BadInput(
                f"{shown(new.folder)} cannot replace {shown(old.folder)}, which would lose "
                f"{' and '.join(losses)}. {_FORCE}"
            )
    # A run must have every trial of its own, but for those that the old recording lacks too.
    old_scope = set(manifest.scope.trial_keys() if manifest else ())
    no_tools = run.manifest and run.manifest.tools_unsupported
    needed = (
        key
        for key in run.scope.trial_keys()
        if old.holds(key) or not (key in old_scope or (no_tools and run.arms[key.arm].tools))
    )
    if lacking := sum(not new.holds(key) for key in needed):
        lacks = f"lacks {count(lacking, 'trial')}, so it cannot replace {shown(old.folder)}"
        raise _incomplete(run, lacks)


def _incomplete(run: Settings, fault: str) -> BadInput:
    if marker := RUN_FILE.read_if_present(run.folder / RUN):
        command = marker.complete_command
    else:
        command = online_commands(run).for_marker("accuracy").record("--arith-accept")
    return BadInput(f"{shown(run.folder)} {fault}. To complete it: {command}")


def _complete(copy: Recording, run: Settings, old: Recording) -> None:
    """Turn the copy of a run into a recording, with what it can take over from the old one."""
    for name in RUN, RESULTS:
        (copy.folder / name).unlink(missing_ok=True)
    manifest = old.read_manifest()
    for path in old.other_files(manifest):
        kept = copy.folder / path.relative_to(old.folder)
        kept.parent.mkdir(parents=True, exist_ok=True)
        kept.unlink(missing_ok=True)
        shutil.copy2(path, kept, follow_symlinks=False)
    carried = _Leftovers(old, manifest, copy, run).carry() if manifest else None
    own = Baseline.of(run.tolerance).over(run.baseline)
    if carried:
        # A carried search may meet one of the run's new replies, and then end otherwise.
        own = own.over(replace(carried, stale=(*carried.trials, *carried.searches)))
    # A run that was killed wrote no baseline, so every outcome is read from its cassette.
    to_regrade = {str(key) for key in run.scope.trial_keys() if copy.holds(key)}
    trials: dict[str, Measured] = dict.fromkeys(to_regrade, "no_answer")
    draft = replace(own, trials=trials | own.trials, stale=(*own.stale, *to_regrade))
    baseline = regraded(copy, draft, manifest.scope.problems if manifest else [])
    if damaged := to_regrade.intersection(baseline.stale):
        raise _incomplete(run, f"has {count(len(damaged), 'damaged cassette')}")
    copy.write_baseline(baseline)


class _Leftovers:
    """What the old recording has and the run has not.

    Searches, horizons and other tests' cassettes are carried over, if they were asked as the
    run asks. Trials of the old scope never are, since a score would then mix two nights.
    """

    def __init__(self, old: Recording, manifest: Manifest, new: Recording, run: Settings) -> None:
        self._old, self._manifest, self._new, self._run = old, manifest, new, run
        servers = old.server(manifest), new.server(run.manifest)
        one_host = len({urlsplit(each).hostname for each in servers if each}) < 2
        self._unchanged_arms = {
            name
            for name, arm in manifest.arms.items()
            if one_host
            and manifest.prompting == run.prompting
            and not run.arms.get(name, arm).request_changes(arm)
        }
        self._old_logs = old.read_logs()

    def losses(self) -> list[str]:
        asked = set(self._run.scope.trial_keys())
        scope = (key for key in self._manifest.scope.trial_keys() if key not in asked)
        trials = sum(self._old.holds(key) and not self._new.holds(key) for key in scope)
        trials += sum(arm not in self._unchanged_arms for arm, _ in self._other_cassettes())
        lost = [log.id.kind for log in self._old_logs if self._is_lost(log)]
        counts = (
            (trials, "trial", "trials"),
            (lost.count("search"), "search", "searches"),
            (lost.count("horizon"), "horizon", "horizons"),
        )
        return [count(*each) for each in counts if each[0]]

    def carry(self) -> Baseline | None:
        """Copy what can be kept into the new recording, and return its accepted outcomes."""
        logs = list(filter(self._can_carry, self._old_logs))
        cassettes = [each for each in self._other_cassettes() if each[0] in self._unchanged_arms]
        for log in logs:
            if isinstance(log, LadderLog) and not log.recorded_by:
                # An old horizon must not pass for a figure of the new baseline.
                log = replace(log, recorded_by=self._manifest.last_recorded)
            self._new.write_log(log)
            cassettes += [(key.arm, self._old.cassette_path(key)) for key in log.trial_keys()]
        for _, path in cassettes:
            if path.exists() and not (copy := self._in_new(path)).exists():
                copy.parent.mkdir(exist_ok=True)
                shutil.copyfile(path, copy)
        arms = {arm: self._manifest.arms[arm] for arm, _ in cassettes}
        if ours := self._new.read_manifest():
            self._new.update_manifest(lambda _: replace(ours, arms=arms | ours.arms))
        return self._outcomes_of({log.id.name for log in logs})

    def _outcomes_of(self, searches: set[str]) -> Baseline | None:
        with suppress(DamagedFile):
            if accepted := self._old.read_baseline():
                keys = accepted_keys(accepted, self._manifest.scope.problems)
                kept = (str(key) for key in keys if self._new.holds(key))
                return replace(
                    accepted,
                    trials={entry: accepted.trials[entry] for entry in kept},
                    searches={
                        name: accepted.searches[name] for name in searches & {*accepted.searches}
                    },
                )
        return None

    def _other_cassettes(self) -> list[tuple[str, Path]]:
        """Those of no scope and no log that the run has not asked again, each with its arm."""
        keys = [*self._manifest.scope.trial_keys(), *self._run.scope.trial_keys()]
        keys += (key for log in self._old_logs for key in log.trial_keys())
        known = set(map(self._old.cassette_path, keys))
        return [
            (arm, path)
            for arm in self._manifest.arms
            for path in self._old.cassettes_of(arm)
            if path not in known and not self._in_new(path).exists()
        ]

    def _is_lost(self, log: Log) -> bool:
        new = self._new.read_log(log.id)
        if isinstance(log, LadderLog) and isinstance(new, LadderLog):
            return new.budget < log.budget
        return new is None and not self._can_carry(log)

    def _can_carry(self, log: Log) -> bool:
        arms = {key.arm for key in log.trial_keys()}
        return arms <= self._unchanged_arms and not self._new.log_path(log.id).exists()

    def _in_new(self, path: Path) -> Path:
        return self._new.folder / path.relative_to(self._old.folder)
