"""The last lines of a run: what was regraded, what was written, and the next step."""

from arithmeval.core.formatting import count
from arithmeval.run.conclusion import Ended
from arithmeval.run.run import Run

_REGRADED_SHOWN = 5


def advice(run: Run, ended: Ended, *, verbose: bool) -> list[str]:
    source, options = run.source, run.settings.options
    lines = [*_regraded(run, ended, verbose=verbose), *ended.lines]
    if arms := ", ".join(run.ledger.unsearched_arms):
        lines.insert(0, f"No search is recorded in {arms}, so those were left out.")
    if left_out := run.ledger.horizon_tests_left_out:
        tests = count(left_out, "test was", "tests were")
        lines.insert(0, f"For want of a recorded horizon, {tests} left out.")
    if source.is_fresh or ended.stopped or options.strict:
        return lines
    if ended.results.errors and source.asks:
        again = source.commands.record(*["--arith-accept"] * options.accept)
        return [*lines, f"To ask the errors again: {again}"]
    if not options.accept and _differs_from_baseline(run, ended):
        # A search that was drawn anew is not in the recording yet, so it needs the same mode.
        command = source.commands.record if source.asks else source.commands.replay
        return [*lines, f"To accept these outcomes as the baseline: {command('--arith-accept')}"]
    if source.spent.trials and not options.report:
        page = source.commands.replay("--arith-report=report.html")
        return [*lines, f"To replay it, and read it as a page: {page}"]
    return lines


def _regraded(run: Run, ended: Ended, *, verbose: bool) -> list[str]:
    expectations, baseline = run.expectations, run.settings.baseline
    if baseline is None or run.source.is_fresh or run.settings.options.accept:
        return []
    trials = [
        each for each in ended.results.trials if each.measured or each.key in run.ledger.excused
    ]
    changes = expectations.regraded(trials, ended.results.searches)
    if expectations.other_tolerance:
        held = baseline.tolerance.describe()
        why = f"the baseline's tolerance is {held}, so misses count as expected"
    elif changes:
        why = "the baseline was graded by other rules, and --arith-accept brings it up to date"
    else:
        return []
    listed = changes if verbose else changes[:_REGRADED_SHOWN]
    more = [f"  and {len(changes) - len(listed):,} more, which -v lists"] * (listed != changes)
    return [
        f"Regraded {count(len(changes), 'outcome')}: {why}.",
        *(f"  {each}" for each in listed),
        *more,
    ]


def _differs_from_baseline(run: Run, ended: Ended) -> bool:
    baseline, results = run.settings.baseline, ended.results
    if baseline is None:
        return bool(results.measured or results.searches)
    outcomes = [
        *map(run.expectations.for_trial, results.measured),
        *map(run.expectations.for_search, results.searches),
    ]
    unknown = any(str(trial.key) not in baseline.trials for trial in results.measured)
    return unknown or any(each.status == "fail" for each in outcomes)
