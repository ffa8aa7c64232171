"""The short report, for a pull request or a job's page."""

from arithmeval.core.results import Results
from arithmeval.report import method, scorecard, series
from arithmeval.report.document import Block, as_markdown, escape_markdown
from arithmeval.report.findings import findings


def markdown(runs: series.Series, gate: list[Block]) -> str:
    parts = [_section("Regression gate", gate)] if gate else []
    if len(runs) > 1:
        latest = {name: nights[-1] for name, nights in runs.items()}
        parts.append(_section("Side by side", series.overview("model", latest)))
    for name, nights in runs.items():
        if len(nights) > 1:
            parts.append(
                _section(f"Trend of {name}", series.overview("night", series.dated(nights)))
            )
        parts.append(_section(name, _run(nights[-1])))
    return "\n".join(parts)


def _section(title: str, blocks: list[Block]) -> str:
    return f"## {escape_markdown(title)}\n\n{as_markdown(blocks)}"


def _run(results: Results) -> list[Block]:
    blocks = [*scorecard.shortfalls(results, with_reason=True), *findings(results)]
    return [*blocks, *scorecard.figures(results), *method.replay(results)]
