"""The end of a run: its results, its verdict, and what it leaves behind."""

from dataclasses import replace
from typing import NamedTuple

from arithmeval.core.errors import BadInput, Stop
from arithmeval.core.results import About, Horizon, Results, Verdict
from arithmeval.run.cost import describe_missing
from arithmeval.run.regression import judge_gate
from arithmeval.run.run import Run
from arithmeval.run.sources.replay import Conclusion
from arithmeval.run.verdict import BAD_INPUT, FAILED, UNMEASURED, Session, decide, why_stopped


class Ended(NamedTuple):
    results: Results
    verdict: Verdict
    gate: Verdict | None
    """The floors, the baseline and the history alone, without the tests."""
    lines: list[str]
    """What was written, and what to do next."""
    stopped: bool
    """Whether the verdict's reasons are ours to tell, and not a failed test's."""


def conclude(run: Run, session: Session) -> Ended:
    source, ledger, plan = run.source, run.ledger, run.plan
    missing = describe_missing(source, plan, ledger)
    unfinished = len(plan.unfinished)
    stopped = why_stopped(session, ledger, unfinished=unfinished, missing=missing)
    results, gate = gather(run), None
    if stopped or unfinished:
        # An outage is no regression, so the gate does not judge such a run.
        why = stopped.reasons[0] if stopped else "It was stopped early."
        results = replace(results, about=replace(results.about, incomplete=why))
    else:
        gate = judge_gate(source, results.trials, demanded=plan.gate_demanded)
        gate = _with_history(run, results, gate)
    unexpected = run.expectations.broken_by(results.trials, results.searches)
    verdict = decide(session, stopped, gate, unexpected=unexpected)
    sound = (
        not results.about.incomplete and ledger.measured_something() and (gate or Verdict()).passed
    )
    end = Conclusion(
        results=replace(results, verdict=verdict),
        sound=sound,
        acceptable=sound
        and not unexpected
        and session.tests_failed <= len(ledger.tests_with_errors),
        passed=verdict.passed,
        without_errors=tuple(f"--deselect={test}" for test in sorted(ledger.tests_with_errors)),
    )
    untold = bool(stopped) or (
        not verdict.passed and not session.status and (gate or Verdict()).passed
    )
    try:
        lines = source.conclude(end)
    except (Stop, BadInput, OSError) as error:
        lines, verdict, untold = [], failed_by(error, verdict), True
    results = replace(results, verdict=verdict, about=_dated(run, results.about))
    return Ended(results, verdict, gate, lines, stopped=untold)


def failed_by(error: Exception, verdict: Verdict) -> Verdict:
    """The verdict of a run that could not write what it should."""
    reason = f"Cannot write the results: {error}" if isinstance(error, OSError) else str(error)
    status = BAD_INPUT if isinstance(error, BadInput) else UNMEASURED
    return replace(verdict, status=status, reasons=(*verdict.reasons, reason))


def gather(run: Run) -> Results:
    settings, source, ledger = run.settings, run.source, run.ledger
    prompting, scope = settings.prompting, settings.scope
    trials, horizons = ledger.trials(), ledger.sorted_horizons()
    about = About(
        model=prompting.model,
        name=settings.folder.name,
        mode=settings.options.mode,
        api=prompting.api,
        params=prompting.params,
        system=prompting.system,
        question=prompting.question,
        instruction=prompting.instruction,
        division_note=prompting.division_note,
        problems=scope.selection.describe(),
        seed=scope.selection.seed if scope.selection.drawn else None,
        sigma=scope.selection.sigma,
        repeats=len(scope.problems) - len(set(scope.problems)),
        price=dict(settings.options.price).get(prompting.model, ()),
        replay_command=source.replay_command(),
        horizon_command=_horizon_command(run, horizons) if run.plan.has_horizons else "",
        tools_unsupported=source.tools_unsupported,
    )
    asked = (trial.arm for trial in (*trials, *ledger.uncounted.values()))
    return Results(
        about=_dated(run, about),
        tolerance=settings.tolerance,
        arms=tuple(
            settings.arms[name] for name in (*scope.arms, *sorted(set(asked) - set(scope.arms)))
        ),
        trials=trials,
        searches=[search for _, search in sorted(ledger.searches.items())],
        horizons=horizons,
    )


def _horizon_command(run: Run, found: list[Horizon]) -> str:
    """Recording would only replay a horizon that is older than the baseline."""
    commands = run.source.commands.for_marker("horizon")
    afresh = run.source.is_fresh or any(each.recorded_by for each in found)
    return commands.live() if afresh else commands.record()


def _dated(run: Run, about: About) -> About:
    if (manifest := run.source.manifest) is None:
        return about
    return replace(
        about,
        recorded=manifest.recorded,
        last_recorded=manifest.last_recorded,
        notes=manifest.notes,
    )


def _with_history(run: Run, results: Results, gate: Verdict | None) -> Verdict | None:
    options = run.settings.options
    if not (options.history and run.source.is_fresh and results.measured) or options.accept:
        return gate
    from arithmeval.run.history import judge_night

    gate = gate or Verdict(alpha=run.settings.alpha)
    reasons, remarks = judge_night(
        options.history, replace(results, verdict=gate), alpha=gate.alpha
    )
    return replace(
        gate,
        status=FAILED if reasons else gate.status,
        reasons=(*gate.reasons, *reasons),
        remarks=(*gate.remarks, *remarks),
    )
