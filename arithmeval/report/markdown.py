"""The short report, for a pull request or a job's page."""

from arithmeval.core.night import History
from arithmeval.core.results import Results
from arithmeval.report import horizons, leaderboard, method, scorecard, series
from arithmeval.report.document import Block, as_markdown, escape_markdown
from arithmeval.report.findings import findings
from arithmeval.report.trend import trend
from arithmeval.report.verdict import describe_verdict, every_slice, verdict_title


def markdown(runs: series.Series, history: History | None) -> str:
    """Write the report. Verdicts come first, though among several runs only those that failed."""
    latest = series.latest(runs)
    leading = [
        name
        for name, run in latest.items()
        if run.verdict and (len(runs) == 1 or not run.verdict.passed)
    ]
    parts = [_verdict(name, latest[name]) for name in leading]
    if len(runs) > 1:
        blocks = [*leaderboard.table(latest), *leaderboard.differences(latest)]
        blocks += horizons.side_by_side(latest)
        parts.append(_section("Side by side", blocks))
    if history is not None:
        blocks = [*trend(history)]
        if any(len(nights) > 1 for nights in runs.values()):
            blocks.append("The sections below show the last night.")
        parts.append(_section("Trend", blocks))
    for name, run in latest.items():
        if run.verdict and name not in leading:
            parts.append(_verdict(name, run))
        ranking = leaderboard.table(latest) if len(runs) == 1 else []
        parts.append(_section(name, _run(run, ranking)))
    return "\n".join(parts)


def _section(title: str, blocks: list[Block]) -> str:
    return f"## {escape_markdown(title)}\n\n{as_markdown(blocks)}"


def _verdict(name: str, results: Results) -> str:
    blocks = [*describe_verdict(results, verbose=True), *every_slice(results)]
    return _section(f"{verdict_title(results)}: {name}", blocks).rstrip() + "\n"


def _run(results: Results, ranking: list[Block]) -> list[Block]:
    blocks = [*scorecard.shortfalls(results, with_reason=True), *ranking, *findings(results)]
    return [*blocks, *scorecard.figures(results), *method.replay(results)]
