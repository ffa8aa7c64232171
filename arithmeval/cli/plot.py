"""`arithmeval plot`."""

import argparse
from pathlib import Path

from arithmeval.cli import suite
from arithmeval.core.errors import BadInput
from arithmeval.report.figures import accuracy, canvas, horizons, operands
from arithmeval.storage.atomic import write_atomically
from generators.distributions import DEFAULT_SIGMA


def run(arguments: argparse.Namespace) -> None:
    given, output = arguments.run, arguments.output
    if given and not output and given.suffix.lower() in canvas.SUFFIXES:
        given, output = None, given
    output = output or Path("accuracy.png" if given else "operands.png")
    if output.suffix.lower() not in canvas.SUFFIXES:
        raise BadInput(f"--output: {output} must end in .png or .svg")
    if given:
        from arithmeval.run.offline import load_results

        results = load_results(given)
        title, panels = results.about.model, horizons.panels(results)
        if results.measured:
            panels = [accuracy.headline(results), *accuracy.by_slice(results)]
        if not panels:
            raise BadInput(f"{given} has no accuracy and no horizon to draw.")
    else:
        chosen = suite.flags(arguments).parse()
        rows = operands.rows(seed=chosen.get("seed", 0), sigma=chosen.get("sigma", DEFAULT_SIGMA))
        title, panels = "", [panel for row in rows for panel in row]
    write_atomically(output, canvas.render(panels, output.suffix.lower()[1:], title=title))
    print(f"Plot: {output}")
