"""The end of a run: gathers its results, judges them, and writes what the outcome allows."""

import threading
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple
from urllib.parse import urlsplit

from arithmeval.config.settings import Settings, of_recording
from arithmeval.core.errors import BadInput, Stop
from arithmeval.core.results import About, Results, Verdict
from arithmeval.core.trial import Trial
from arithmeval.run import advice, writes
from arithmeval.run.baseline import accepted_trials
from arithmeval.run.cost import describe_missing
from arithmeval.run.expectations import Expectations
from arithmeval.run.gate import judge
from arithmeval.run.ledger import Ledger
from arithmeval.run.outcome import Facts, Outcome, Status, Write, decide
from arithmeval.run.plan import Plan
from arithmeval.run.promotion import can_promote
from arithmeval.run.recorder import Recorder
from arithmeval.run.source import Source
from arithmeval.stats.rules import find_rules
from arithmeval.storage.baseline import Baseline
from arithmeval.storage.recording import Log, Recording


class Finished(NamedTuple):
    results: Results
    outcome: Outcome
    gate: Verdict | None
    """The floors, the baseline and the history alone, without the tests."""
    lines: list[str]
    """What was written, and what to do next."""


class Ending:
    def __init__(
        self,
        source: Source,
        ledger: Ledger,
        base: Results | None,
        replay_logs: Callable[[Settings, list[Log]], Results],
    ) -> None:
        self._source = source
        self._settings = source.settings
        self._ledger = ledger
        self._expectations = Expectations(source.settings)
        self._base = base
        self._replay_logs = replay_logs
        self._judged: tuple[object, Verdict | None] | None = None
        self._judging = threading.Lock()

    def finish(self, plan: Plan, facts: Facts, *, verbose: bool) -> Finished:
        source, ledger, options = self._source, self._ledger, self._settings.options
        if source.recorder:
            self._close_recording(source.recorder)
        results = self.results(plan, ledger.trials())
        results = replace(results, rules=find_rules(results.trials))
        facts = self._completed(facts, plan, results)
        if not decide(facts).incomplete:
            facts = replace(facts, gate=self.gate(plan, results))
        outcome = decide(facts)
        verdict, not_run = (
            facts.gate or Verdict(),
            advice.code_not_run(self._settings, source.replayed_arms),
        )
        results = replace(results, verdict=replace(verdict, remarks=(*verdict.remarks, *not_run)))
        results = _with_outcome(results, outcome)
        lines = [*not_run, *advice.regraded(self._settings, results, ledger, verbose)]
        try:
            lines += writes.AFTER[options.mode](source, results, outcome.may_write)
            lines += self._next_steps(results, outcome)
        except (Stop, BadInput, OSError) as error:
            facts = replace(facts, write_errors=(error,))
        try:
            lines[:0] = writes.write_outputs(options, _with_outcome(results, decide(facts)))
        except (BadInput, OSError) as error:
            facts = replace(facts, write_errors=(*facts.write_errors, error))
        outcome = decide(facts)
        return Finished(_with_outcome(results, outcome), outcome, facts.gate, lines)

    def gate(self, plan: Plan, results: Results) -> Verdict | None:
        """Judge the results. The gate's test and the end of the run share one judgement."""
        judged = results.trials, results.searches, results.horizons, plan.gate_demanded
        with self._judging:
            if self._judged is None or self._judged[0] != judged:
                verdict = judge(
                    self._settings,
                    results,
                    baseline=self._baseline(results),
                    base=self._base,
                    demanded=plan.gate_demanded,
                )
                self._judged = judged, verdict
            return self._judged[1]

    def results(self, plan: Plan, trials: list[Trial]) -> Results:
        settings, ledger, scope = self._settings, self._ledger, self._settings.scope
        asked = {trial.arm for trial in (*trials, *ledger.uncounted.copy().values())}
        arms = *scope.arms, *sorted(asked - set(scope.arms))
        return Results(
            about=self._about(plan),
            tolerance=settings.tolerance,
            arms=tuple(settings.arms[name] for name in arms),
            trials=trials,
            searches=[search for _, search in sorted(ledger.searches.copy().items())],
            horizons=ledger.sorted_horizons(),
        )

    def _close_recording(self, recorder: Recorder) -> None:
        ledger = self._ledger
        try:
            for key, reason in recorder.settle_tools().items():
                ledger.void(key, reason)
                ledger.stop = ledger.stop or Stop(f"In the {key.arm} arm, {reason}")
            recorder.finish_manifest(measured=ledger.measured_something())
        except (Stop, BadInput) as error:
            ledger.stop = ledger.stop or error

    def _about(self, plan: Plan) -> About:
        settings, manifest = self._settings, self._source.manifest
        prompting, scope, commands = settings.prompting, settings.scope, settings.commands
        if settings.is_live:
            commands = commands.into(self._source.recording.folder)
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
            server=urlsplit(self._source.recording.server(manifest) or "").netloc,
            replay_command=commands.replay(),
            horizon_command=self._horizon_command() if plan.has_horizons else "",
            tools_unsupported=self._source.tools_unsupported,
        )

    def _horizon_command(self) -> str:
        commands = advice.online_commands(self._settings).for_marker("horizon")
        # Recording would only replay a horizon that is older than the baseline.
        is_old = any(each.recorded_by for each in self._ledger.sorted_horizons())
        return commands.live() if self._settings.is_live or is_old else commands.record()

    def _baseline(self, results: Results) -> Results | None:
        """What a live run is compared with: the accepted trials, and the logs that it ran too."""
        settings, baseline = self._settings, self._settings.baseline
        # A horizon has no accepted outcome, so its recording is its baseline.
        has_horizons = results.horizons and Recording(settings.folder).has_horizons()
        if not (settings.is_live and settings.manifest and (baseline or has_horizons)):
            return None
        logs = (
            Recording(settings.folder).read_logs() if results.searches or results.horizons else []
        )
        recorded = self._replay_logs(of_recording(settings.folder), logs)
        baseline = baseline or Baseline.of(recorded.tolerance)
        return replace(
            recorded,
            arms=tuple(settings.manifest.arms.values()),
            trials=accepted_trials(settings, baseline),
            searches=[each for each in recorded.searches if each.name in baseline.searches],
        )

    def _completed(self, facts: Facts, plan: Plan, results: Results) -> Facts:
        """pytest's facts, with those of the ledger."""
        ledger, refusals = self._ledger, list(self._ledger.refusals.values())
        if isinstance(ledger.stop, BadInput):
            refusals.append(str(ledger.stop))
        shortfalls = (
            describe_missing(self._source, plan, ledger),
            advice.changed_requests(self._settings, ledger.changed_requests),
        )
        shortfall = "\n".join(filter(None, shortfalls)) or str(ledger.stop or "")
        if self._source.repeats_a_finished_run and not shortfall:
            refusals.append(advice.already_finished(self._source.recording))
        return replace(
            facts,
            tests_with_errors=len(ledger.tests_with_errors),
            tests_not_run=len(plan.unfinished),
            refusals=tuple(refusals),
            shortfall=shortfall or ledger.excess_errors(results.trials),
            measured=ledger.measured_something(),
            unexpected=self._expectations.ruled_out(results),
            accept=self._settings.options.accept,
            accept_new=self._settings.accept_new,
            has_baseline=self._settings.baseline is not None,
        )

    def _next_steps(self, results: Results, outcome: Outcome) -> list[str]:
        settings, source = self._settings, self._source
        promoted = outcome.may_write == Write.BASELINE
        lines = [advice.NOT_ACCEPTED] if settings.options.accept and not promoted else []
        if source.repeats_a_finished_run:
            return lines
        replaced = source.recorder and source.recorder.trials_recorded and source.rerunner
        if replaced and outcome.status and not promoted:
            lines.append(advice.replies_replaced(settings))
        if settings.is_live and source.manifest and not promoted:
            lines += advice.next_steps_live(
                settings,
                source.recording,
                results,
                self._ledger,
                can_promote=can_promote(source.recording.folder, settings.folder),
            )
        elif not settings.is_live and outcome.status <= Status.FAILED:
            unaccepted = not settings.accept_new and self._expectations.new_outcomes(results)
            lines += advice.next_step(
                settings,
                results,
                differs_from_baseline=bool(unaccepted or self._expectations.ruled_out(results)),
                recorded=source.recorder.trials_recorded if source.recorder else 0,
            )
        return lines


def _with_outcome(results: Results, outcome: Outcome) -> Results:
    verdict = replace(results.verdict or Verdict(), status=outcome.status, reasons=outcome.reasons)
    about = replace(results.about, incomplete=outcome.incomplete)
    return replace(results, about=about, verdict=verdict)
