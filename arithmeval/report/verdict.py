"""A run's verdict in words, for the terminal, Markdown and the page alike."""

from dataclasses import replace

from arithmeval.core.change import Change
from arithmeval.core.results import Results
from arithmeval.report.change import details, headline, slice_table
from arithmeval.report.document import Block, Grid, Verbatim
from arithmeval.stats.change import change_from

BASELINE = "the baseline"


def verdict_title(results: Results) -> str:
    """Whether the run passed, in a word or three. Empty where nothing judged it."""
    if (verdict := results.verdict) is None:
        return ""
    return {0: "Passed", 1: "Failed"}.get(verdict.status, "Failed to measure")


def describe_verdict(results: Results, *, verbose: bool = False) -> list[Block]:
    """Why the run failed, and how it differs from its base.

    `verbose` lists every finding, and more of the lost problems.
    """
    if (verdict := results.verdict) is None:
        return []
    compared = changes(results)
    headlines = [headline(change) for change in (verdict.against, verdict.gate) if change]
    blocks: list[Block] = [Verbatim(each) for each in verdict.reasons if each not in headlines]
    for change in compared:
        blocks += [headline(change), *details(change, verbose=verbose)]
    return [*blocks, *verdict.remarks]


def every_slice(results: Results) -> list[Grid]:
    """The table of every slice, for each base that `describe_verdict` shows."""
    return [grid for change in changes(results) for grid in slice_table(change)]


def changes(results: Results) -> list[Change]:
    """The comparisons to show, with that of `--arith-against` first.

    A base is often the baseline itself, so the gate's is added only if it fails another arm.
    """
    if (verdict := results.verdict) is None:
        return []
    against, gate = verdict.against, verdict.gate
    if against:
        return [against, gate] if gate and gate.failed_arms - against.failed_arms else [against]
    if gate is None and verdict.baseline:
        # A results file of an earlier release has the baseline's trials, and no comparison.
        baseline = replace(results, trials=list(verdict.baseline), searches=[], horizons=[])
        gate = change_from(baseline, results, name=BASELINE, alpha=verdict.alpha)
    return [gate] if gate else []
