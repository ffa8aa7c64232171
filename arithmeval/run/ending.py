"""The end of a run: gathers its facts, has them decided, and writes what the outcome allows."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple
from urllib.parse import urlsplit

from arithmeval.config.settings import Settings
from arithmeval.core.errors import BadInput, Stop
from arithmeval.core.results import About, Results, Verdict
from arithmeval.core.trial import Trial
from arithmeval.run import advice, writes
from arithmeval.run.cost import describe_missing
from arithmeval.run.expectations import Expectations
from arithmeval.run.ledger import Ledger
from arithmeval.run.outcome import Facts, Outcome, Status, Write, decide
from arithmeval.run.promotion import can_promote
from arithmeval.run.recorder import Recorder
from arithmeval.run.source import Source
from arithmeval.stats.rules import find_rules


class Finished(NamedTuple):
    results: Results
    outcome: Outcome
    gate: Verdict | None
    """The floors, the baseline and the history alone, without the tests."""
    lines: list[str]
    """What was written, and what to do next."""


def end_run(
    source: Source,
    ledger: Ledger,
    facts: Facts,
    judge: Callable[[Results], Verdict | None],
    *,
    verbose: bool,
) -> Finished:
    settings = source.settings
    if source.recorder:
        _close_recording(source.recorder, ledger)
    results = results_of(source, ledger, ledger.trials())
    facts = _add_facts(facts, source, ledger, results)
    if not decide(facts).incomplete:
        facts = replace(facts, gate=judge(results))
    verdict, not_run = facts.gate or Verdict(), advice.code_not_run(settings, source.replayed_arms)
    verdict = replace(verdict, remarks=(*verdict.remarks, *not_run))
    results = replace(results, rules=find_rules(results.trials), verdict=verdict)
    outcome = decide(facts)
    results = _with_outcome(outcome, results)
    lines = [*not_run, *advice.regraded(settings, results, ledger.recorded_errors, verbose)]
    try:
        lines += writes.AFTER[settings.options.mode](source, results, outcome.may_write)
        lines += _next_steps(source, ledger, results, facts)
    except (Stop, BadInput, OSError) as error:
        facts = replace(facts, write_errors=(error,))
    try:
        lines[:0] = writes.write_outputs(settings.options, _with_outcome(decide(facts), results))
    except (BadInput, OSError) as error:
        facts = replace(facts, write_errors=(*facts.write_errors, error))
    outcome = decide(facts)
    return Finished(_with_outcome(outcome, results), outcome, facts.gate, lines)


def results_of(source: Source, ledger: Ledger, trials: list[Trial]) -> Results:
    settings, scope = source.settings, source.settings.scope
    asked = {trial.arm for trial in (*trials, *ledger.uncounted.copy().values())}
    arms = *scope.arms, *sorted(asked - set(scope.arms))
    return Results(
        about=_about(source, ledger),
        tolerance=settings.tolerance,
        arms=tuple(settings.arms[name] for name in arms),
        trials=trials,
        searches=[search for _, search in sorted(ledger.searches.copy().items())],
        horizons=ledger.sorted_horizons(),
    )


def _about(source: Source, ledger: Ledger) -> About:
    settings, manifest = source.settings, source.manifest
    prompting, scope, commands = settings.prompting, settings.scope, settings.commands
    if settings.is_live:
        commands = commands.into(source.recording.folder)
    return About(
        model=prompting.model,
        name=settings.folder.name,
        mode=settings.options.mode,
        recorded=manifest.recorded if manifest else "",
        last_recorded=manifest.last_recorded if manifest else "",
        api=prompting.api,
        params=prompting.params,
        system=prompting.system,
        question=prompting.question,
        instruction=prompting.instruction,
        division_note=prompting.division_note,
        problems=scope.selection.describe(),
        seed=scope.selection.seed if scope.selection.is_seeded else None,
        sigma=scope.selection.sigma,
        repeats=len(scope.problems) - len(set(scope.problems)),
        notes=manifest.notes if manifest else {},
        price=dict(settings.options.price).get(prompting.model, ()),
        server=urlsplit(source.recording.server(manifest) or "").netloc,
        replay_command=commands.replay(),
        horizon_command=_horizon_command(settings, ledger) if ledger.plan.has_horizons else "",
        tools_unsupported=source.tools_unsupported,
    )


def _horizon_command(settings: Settings, ledger: Ledger) -> str:
    commands = advice.online_commands(settings).for_marker("horizon")
    # Recording would only replay a horizon that is older than the baseline.
    is_old = any(each.recorded_by for each in ledger.sorted_horizons())
    return commands.live() if settings.is_live or is_old else commands.record()


def _close_recording(recorder: Recorder, ledger: Ledger) -> None:
    try:
        for key, reason in recorder.write_deferred().items():
            ledger.mark_as_error(key, reason)
            ledger.stop = ledger.stop or Stop(f"In the {key.arm} arm, {reason}")
        recorder.finish_manifest(measured=ledger.measured_something())
    except (Stop, BadInput) as error:
        ledger.stop = ledger.stop or error


def _add_facts(facts: Facts, source: Source, ledger: Ledger, results: Results) -> Facts:
    """Add the run's own facts to pytest's."""
    settings, refusals = source.settings, sorted(ledger.refusals)
    if isinstance(ledger.stop, BadInput):
        refusals.append(str(ledger.stop))
    changed = advice.changed_requests(settings, ledger.changed_requests)
    lacking = "\n".join(filter(None, (describe_missing(source, ledger), changed)))
    shortfall = lacking or str(ledger.stop or "")
    if source.repeats_a_finished_run and not shortfall:
        if error := ledger.last_error():
            shortfall = f"The errors were asked again, and failed again. Last: {error}"
        else:
            refusals.append(advice.already_finished(source.recording))
    return replace(
        facts,
        tests_with_errors=len(ledger.tests_with_errors),
        tests_not_run=len(ledger.plan.unfinished),
        refusals=tuple(refusals),
        shortfall=shortfall or ledger.excess_errors(results.trials),
        measured=ledger.measured_something(),
        unexpected=Expectations(settings).ruled_out(results),
        accept=settings.options.accept,
        accept_new=settings.accept_new,
        has_baseline=settings.baseline is not None,
    )


def _with_outcome(outcome: Outcome, results: Results) -> Results:
    verdict = replace(results.verdict or Verdict(), status=outcome.status, reasons=outcome.reasons)
    about = replace(results.about, incomplete=outcome.incomplete)
    return replace(results, about=about, verdict=verdict)


def _next_steps(source: Source, ledger: Ledger, results: Results, facts: Facts) -> list[str]:
    settings, recording, outcome = source.settings, source.recording, decide(facts)
    accepted = outcome.may_write == Write.BASELINE
    lines = [advice.NOT_ACCEPTED] if facts.accept and not accepted else []
    if source.trials_recorded and source.rerunner and outcome.status and not accepted:
        lines.append(advice.replies_replaced(settings))
    if not settings.is_live and outcome.status <= Status.FAILED:
        lines += advice.next_step(settings, results, facts, recorded=source.trials_recorded)
    elif settings.is_live and source.manifest and not (accepted or source.repeats_a_finished_run):
        promotable = can_promote(recording.folder, settings.folder)
        lines += advice.next_steps_live(
            settings, recording, results, ledger.tests_with_errors, can_promote=promotable
        )
    return lines
