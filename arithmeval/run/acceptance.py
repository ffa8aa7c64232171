"""The baseline as trials, and what accepting a run changes in a recording."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from arithmeval.config.settings import Settings
from arithmeval.core.errors import TrialError
from arithmeval.core.formatting import count
from arithmeval.core.results import Results
from arithmeval.core.scope import Scope
from arithmeval.core.tolerance import Tolerance
from arithmeval.core.trial import Conversation, Trial, TrialKey
from arithmeval.grading.grade import grade
from arithmeval.storage.baseline import Baseline
from arithmeval.storage.manifest import Manifest
from arithmeval.storage.recording import Recording
from arithmeval.storage.versioned import DamagedFile
from generators import AnyProblem, restore


def accepted_keys(baseline: Baseline, known: list[AnyProblem]) -> list[TrialKey]:
    """A question in words can only be found among the `known` problems, which have its answer."""
    by_text = {str(problem): problem for problem in reversed(known)}
    keys = []
    for entry in baseline.trials:
        name, _, text = entry.partition(": ")
        arm, _, sample = name.partition("#")
        with suppress(ValueError):
            keys.append(TrialKey(arm, by_text.get(text) or restore(text), int(sample or 0)))
    return keys


def accepted_trials(settings: Settings, asked: list[AnyProblem]) -> list[Trial]:
    """The baseline's trials with their replies, read as this release reads a reply."""
    baseline, manifest = settings.baseline, settings.manifest
    if baseline is None:
        return []
    known = [*asked, *(manifest.scope.problems if manifest else ())]
    recording, found = Recording(settings.folder), []
    # A question's answer may have been corrected, so its recorded reply is graded again too.
    current, stale = baseline.graded_as_now(settings.tolerance), set(baseline.stale)
    for key in accepted_keys(baseline, known):
        outcome = baseline.trials[str(key)]
        trial = _regraded(recording, manifest, key, settings.tolerance)
        if trial is None:
            lost = Conversation(question=str(key.problem), text="(its cassette cannot be read)")
            trial = Trial(key=key, conversation=lost, outcome=outcome)
        elif current and str(key) not in stale and key.problem.terms:
            trial = replace(trial, outcome=outcome)
        found.append(trial)
    return found


def accept(recording: Recording, settings: Settings, results: Results) -> None:
    outcomes = Baseline.of(results.tolerance, results.trials, results.searches)
    with recording.changing():
        older = None
        with suppress(DamagedFile):
            older = recording.read_baseline()
        recording.write_baseline(regraded(recording, outcomes.over(older), settings.scope.problems))


def regraded(recording: Recording, baseline: Baseline, known: list[AnyProblem]) -> Baseline:
    """The baseline with each stale trial graded again from its cassette."""
    if not (stale := set(baseline.stale)) or not (manifest := recording.read_manifest()):
        return baseline
    keys = accepted_keys(baseline, known + manifest.scope.problems)
    found = (
        _regraded(recording, manifest, key, baseline.tolerance) for key in keys if str(key) in stale
    )
    return Baseline.of(baseline.tolerance, filter(None, found), []).over(baseline)


def lacking_to_widen(
    recording: Recording, held: Manifest, wider: Scope, supports: Callable[[str], bool]
) -> int:
    """The trials without which the wider scope would not replay, where the held one did."""
    if wider == held.scope:
        return 0
    # A test of the user's may ask every problem in an arm that is outside the scope.
    added = set(wider.arms) - set(held.scope.arms)
    before = replace(held.scope, arms=tuple(held.arms.keys() - added))
    never_whole = {key.arm for key in before.trial_keys() if not recording.holds(key)}
    arms = tuple(filter(supports, (held.arms.keys() | added) - never_whole))
    return sum(not recording.holds(key) for key in replace(wider, arms=arms).trial_keys())


def left_out_of(wider: Scope, *, held: Scope, run: Scope) -> list[str]:
    """A sentence on each group of problems that the recording will not replay by default."""
    kept, lines = set(map(str, wider.problems)), []
    if dropped := len(set(map(str, held.problems)) - kept):
        lines.append(f"The file's new version leaves out {count(dropped, 'problem')} of the old.")
    if apart := len(set(map(str, run.problems)) - kept):
        lines.append(
            f"Drawn otherwise than the recording's own, {count(apart, 'problem')} of this run "
            "will replay only with the same options."
        )
    return lines


def _regraded(
    recording: Recording, manifest: Manifest | None, key: TrialKey, tolerance: Tolerance
) -> Trial | None:
    if manifest is None or (arm := manifest.arms.get(key.arm)) is None:
        return None
    try:
        return grade(key, arm, recording.replay(manifest.prompting, arm, key), tolerance)
    except TrialError:
        return None
