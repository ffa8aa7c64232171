"""Writing the report in the form that its file's name asks for."""

from pathlib import Path

from arithmeval.report.differences import describe_verdict
from arithmeval.report.document import Block
from arithmeval.report.markdown import markdown
from arithmeval.report.series import arrange
from arithmeval.stats.gate import Verdict
from arithmeval.storage.atomic import write_atomically
from arithmeval.storage.results_file import Results


def write_report(path: Path, results: list[Results], verdict: Verdict | None = None) -> None:
    gate: list[Block] = []
    if verdict:
        gate = [f"The gate {'passed' if verdict.passed else 'FAILED'}.", *describe_verdict(verdict)]
    if path.suffix.lower() == ".md":
        write_atomically(path, markdown(arrange(results), gate))
    else:
        from arithmeval.report.page import page

        write_atomically(path, page(arrange(results), gate))
