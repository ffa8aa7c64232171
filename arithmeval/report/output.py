"""Writing the report in the form that its file's name asks for."""

from pathlib import Path

from arithmeval.core.results import Results
from arithmeval.report.differences import describe_verdict
from arithmeval.report.document import Block
from arithmeval.report.markdown import markdown
from arithmeval.report.series import arrange
from arithmeval.storage.atomic import write_atomically


def write_report(path: Path, results: list[Results]) -> None:
    gate: list[Block] = describe_verdict(results[-1])
    if path.suffix.lower() == ".md":
        write_atomically(path, markdown(arrange(results), gate))
    else:
        from arithmeval.report.page import page

        write_atomically(path, page(arrange(results), gate))
