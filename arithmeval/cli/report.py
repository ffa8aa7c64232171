"""`arithmeval report`."""

import argparse

from arithmeval.core.errors import BadInput
from arithmeval.report.output import write_report
from arithmeval.run.offline import load


def run(arguments: argparse.Namespace) -> None:
    if arguments.output.suffix.lower() not in (".html", ".md"):
        raise BadInput(f"--output: {arguments.output} must end in .html or .md")
    write_report(arguments.output, [load(path) for path in arguments.runs])
    print(f"Report: {arguments.output}")
