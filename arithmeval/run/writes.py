"""What each mode writes at the end of a run. Each function returns the lines that say so."""

from dataclasses import replace

from arithmeval.config.options import Options
from arithmeval.config.settings import Settings
from arithmeval.core.arm import ArmSpec
from arithmeval.core.errors import BadInput, Stop, TrialError
from arithmeval.core.formatting import shown
from arithmeval.core.night import Night
from arithmeval.core.results import Results
from arithmeval.core.scope import Scope
from arithmeval.run import advice
from arithmeval.run.baseline import accept, forget
from arithmeval.run.expectations import Expectations
from arithmeval.run.outcome import Write
from arithmeval.run.promotion import promote
from arithmeval.run.source import Source
from arithmeval.storage.baseline import Baseline
from arithmeval.storage.history import add_night, read_history
from arithmeval.storage.manifest import Manifest
from arithmeval.storage.recording import RESULTS
from arithmeval.storage.results_file import write_results


def after_replay(source: Source, results: Results, may_write: Write) -> list[str]:
    """Replay writes only an accepted baseline."""
    if may_write < Write.BASELINE:
        return []
    return _accept(source, Baseline.of(results.tolerance, results.trials, results.searches))


def after_record(source: Source, results: Results, may_write: Write) -> list[str]:
    """The cassettes are written already. The rest depends on how well the run went."""
    recording = source.recording
    for log in source.recorder.pending_logs if source.recorder else ():
        is_new = not recording.log_path(log.id).exists()
        if may_write >= (Write.NEW_LOGS if is_new else Write.SCOPE):
            recording.write_log(log)
    if may_write < Write.SCOPE:
        return []
    _remove_outdated_cassettes(source)
    if may_write == Write.BASELINE:
        return after_replay(source, results, may_write)
    expectations = Expectations(source.settings)
    adds = may_write == Write.NEW_OUTCOMES and not expectations.other_tolerance
    new = expectations.new_outcomes(results) if adds else None
    return _accept(source, new) if new else _widen(source)


def after_live(source: Source, results: Results, may_write: Write) -> list[str]:
    """A live run becomes a whole recording, and may then replace the one it was compared with."""
    settings, recording = source.settings, source.recording
    if source.repeats_a_finished_run:
        return []
    if settings.options.history:
        add_night(settings.options.history, Night.of(results))
    if source.manifest is None:
        return []
    outcomes = Baseline.of(results.tolerance, results.trials, results.searches)
    recording.write_baseline(outcomes.over(recording.read_baseline()))
    write_results(recording.folder / RESULTS, results)
    if may_write < Write.BASELINE:
        return []
    try:
        promote(recording.folder, settings.folder)
    except BadInput as refusal:
        # Trials that the server failed are no fault of the user's options.
        raise Stop(str(refusal)) if results.errors else refusal from None
    return [advice.accepted(settings)]


AFTER = {"replay": after_replay, "record": after_record, "live": after_live}


def write_outputs(options: Options, results: Results) -> list[str]:
    """The results file and the reports, in any mode."""
    lines = []
    if options.results:
        write_results(options.results, results)
        lines.append(f"Results: {shown(options.results)}")
    for path in options.report:
        from arithmeval.report.output import write_report

        write_report(path, [results], read_history(options.history) if options.history else None)
        lines.append(f"Report: {shown(path)}")
    return lines


def _accept(source: Source, outcomes: Baseline) -> list[str]:
    accept(source.recording, outcomes, source.settings.scope.problems)
    return [*_widen(source), advice.accepted(source.settings)]


def _remove_outdated_cassettes(source: Source) -> None:
    """Once a changed arm is recorded again, a cassette of its old requests counts as missing."""
    settings, recording = source.settings, source.recording
    if not (source.changed_arms and (manifest := source.manifest)):
        return
    in_logs = (key for log in recording.read_logs() for key in log.trial_keys())
    for key in *manifest.scope.trial_keys(), *in_logs:
        arm = settings.arms[key.arm]
        if key.arm in source.changed_arms and not arm.request_changes(manifest.arms[key.arm]):
            try:
                recording.replay(settings.prompting, arm, key)
            except TrialError:
                recording.cassette_path(key).unlink(missing_ok=True)


def _widen(source: Source) -> list[str]:
    """Make this run's problems and arms part of what the recording replays by default."""
    if (known := source.manifest) is None:
        return []
    settings, lines = source.settings, []

    def widened(stored: Manifest | None) -> Manifest:
        stored = stored or known
        wider = stored.scope.widened_by(settings.scope)
        if lacking := _lacking_to_widen(source, stored, wider):
            lines.append(advice.not_widened(settings, stored.scope, lacking))
            wider = stored.scope
        else:
            lines.extend(advice.left_out_of(wider, recorded=stored.scope, run=settings.scope))
        return replace(stored, scope=wider, arms=stored.arms | _arms_to_store(settings, stored))

    scope = source.recording.update_manifest(widened).scope
    if dropped := set(map(str, known.scope.problems)) - set(map(str, scope.problems)):
        forget(source.recording, dropped)
    return lines


def _arms_to_store(settings: Settings, stored: Manifest) -> dict[str, ArmSpec]:
    """The run's arms that are new, or changed only in how their answer is read."""
    ours = (settings.arms[name] for name in settings.scope.arms)
    return {
        arm.name: arm for arm in ours if not arm.request_changes(stored.arms.get(arm.name, arm))
    }


def _lacking_to_widen(source: Source, stored: Manifest, wider: Scope) -> int:
    """Count the trials without which the wider scope would not replay, where the stored one did."""
    if wider == stored.scope:
        return 0
    holds = source.recording.holds
    # A test of the user's may ask every problem in an arm that is outside the scope.
    added = set(wider.arms) - set(stored.scope.arms)
    before = replace(stored.scope, arms=tuple(stored.arms.keys() - added))
    partly_recorded = {key.arm for key in before.trial_keys() if not holds(key)}
    arms = tuple(filter(source.supports, (stored.arms.keys() | added) - partly_recorded))
    return sum(not holds(key) for key in replace(wider, arms=arms).trial_keys())
