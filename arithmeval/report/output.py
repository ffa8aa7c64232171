"""Writing the report in the form that its file's name asks for."""

from pathlib import Path

from arithmeval.core.errors import BadInput
from arithmeval.core.night import History
from arithmeval.core.results import Results
from arithmeval.report.markdown import markdown
from arithmeval.report.series import arrange, history_of
from arithmeval.report.spreadsheet import spreadsheet
from arithmeval.storage.atomic import write_atomically


def write_report(path: Path, runs: list[Results], history: History | None = None) -> None:
    """`runs` may be empty if there is a history."""
    suffix = path.suffix.lower()
    if suffix == ".csv":
        if not runs:
            raise BadInput(f"{path}: a .csv report needs a run. A history keeps no replies.")
        write_atomically(path, spreadsheet(runs))
        return
    series = arrange(runs)
    history = history_of(series, history)
    if suffix == ".md":
        write_atomically(path, markdown(series, history))
    else:
        from arithmeval.report.page import page

        write_atomically(path, page(series, history))
