"""`arithmeval promote`."""

import argparse
from pathlib import Path

from arithmeval import values
from arithmeval.cli import suite
from arithmeval.errors import BadInput
from arithmeval.files import shown
from arithmeval.recording.names import is_portable
from arithmeval.run.promotion import promote
from arithmeval.settings import of_recording, recording_folder


def run(arguments: argparse.Namespace) -> None:
    folder = arguments.run.resolve()
    flags, ini = values.parse(suite.flags(arguments)), suite.nearest_ini()
    manifest = of_recording(folder).manifest
    name = flags.get("name") or (manifest and manifest.compared_with)
    if not name or not is_portable(name):
        raise BadInput(f"{shown(folder)} is not a live run. Name its recording with --name.")
    chosen = (values.parse(ini) if ini else {}) | flags | {"name": name}
    target = recording_folder(chosen, ini.folder if ini else Path.cwd())
    promote(folder, target)
    print(f"{shown(target)} now holds this run, with its outcomes as the baseline.")
