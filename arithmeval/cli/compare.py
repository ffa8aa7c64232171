"""`arithmeval compare`."""

import argparse

from arithmeval.cli import suite
from arithmeval.config import parsers
from arithmeval.core.errors import BadInput
from arithmeval.report.differences import compare_runs
from arithmeval.report.document import as_markdown, as_text
from arithmeval.run.offline import load
from arithmeval.stats.gate import DEFAULT_ALPHA
from arithmeval.storage.atomic import write_atomically


def run(arguments: argparse.Namespace) -> None:
    alpha = parsers.parse(suite.flags(arguments)).get("alpha", DEFAULT_ALPHA)
    try:
        blocks = compare_runs(load(arguments.before), load(arguments.after), alpha=alpha)
    except ValueError as error:
        raise BadInput(str(error)) from None
    if arguments.output:
        write_atomically(arguments.output, as_markdown(blocks))
        print(f"Comparison: {arguments.output}")
    else:
        print(as_markdown(blocks).rstrip() if arguments.markdown else as_text(blocks))
