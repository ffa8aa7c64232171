"""Making a live run the committed recording."""

import shutil
from collections.abc import Callable
from pathlib import Path

from arithmeval.core.errors import BadInput
from arithmeval.core.formatting import shown
from arithmeval.storage.recording import MANIFEST, Recording


def replace_recording(target: Path, run: Path, complete: Callable[[Path], None]) -> None:
    """`complete` may add to the copy. Only then is the old recording moved aside and removed."""
    if target.exists() and any(target.iterdir()) and not (target / MANIFEST).exists():
        raise BadInput(f"{shown(target)} is not a recording, so it is left as it is.")
    if run.resolve().is_relative_to(target.resolve()):
        raise BadInput(f"{shown(run)} is already that recording.")
    incoming = target.with_name(f".{target.name}.new")
    outgoing = target.with_name(f".{target.name}.old")
    with Recording(target).changing():
        shutil.rmtree(incoming, ignore_errors=True)
        try:
            shutil.copytree(run, incoming)
            complete(incoming)
            if target.exists():
                shutil.rmtree(outgoing, ignore_errors=True)
                target.rename(outgoing)
            incoming.rename(target)
        finally:
            shutil.rmtree(incoming, ignore_errors=True)
            if outgoing.exists() and not target.exists():
                outgoing.rename(target)
        shutil.rmtree(outgoing, ignore_errors=True)
