"""`arithmeval report`."""

import argparse

from arithmeval.cli import suite
from arithmeval.config.parsers import REPORT_SUFFIXES
from arithmeval.core.errors import BadInput
from arithmeval.report.output import write_report
from arithmeval.storage.history import is_history, read_history


def run(arguments: argparse.Namespace) -> None:
    if arguments.output.suffix.lower() not in REPORT_SUFFIXES:
        raise BadInput(f"--output: {arguments.output} must end in .html, .md or .csv")
    histories = [path for path in arguments.runs if is_history(path)]
    if len(histories) > 1:
        raise BadInput("A report shows one history. Name one folder of nights.")
    runs = suite.load_runs((path for path in arguments.runs if path not in histories), arguments)
    write_report(arguments.output, runs, read_history(histories[0]) if histories else None)
    print(f"Report: {arguments.output}")
