"""`arithmeval init`."""

import argparse
import shlex
from pathlib import Path

from arithmeval.cli.shipped import read_suite
from arithmeval.core.errors import BadInput
from arithmeval.storage.atomic import write_atomically


def run(arguments: argparse.Namespace) -> None:
    folder: Path = arguments.folder
    files = {folder / name: content for name, content in read_suite().items()}
    present = {path for path in files if path.exists() or path.is_symlink()}
    if clashes := sorted(p for p in present if not p.is_file() or p.read_bytes() != files[p]):
        more = f" and {len(clashes) - 3} more" * (len(clashes) > 3)
        raise BadInput(
            f"Nothing was written, because that would overwrite {', '.join(map(str, clashes[:3]))}"
            f"{more}. Choose a new folder."
        )
    for path in files.keys() - present:
        write_atomically(path, files[path])
    print(f"The suite is in {folder}. To replay the shipped recording:")
    print(f"  cd {shlex.quote(str(folder))} && pytest")
    print("The top of .github/workflows/nightly.yml says how to turn on the nightly check.")
