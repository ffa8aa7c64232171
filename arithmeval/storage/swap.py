"""Replacing a whole recording, so that a crash at any moment leaves the old one or the new."""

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
    incoming, outgoing = target.with_name(f".{target.name}.new"), _outgoing(target)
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
            _put_back(target)
        shutil.rmtree(outgoing, ignore_errors=True)


def recover(target: Path) -> None:
    """Undo a replacement that was killed between its two renames."""
    if _outgoing(target).exists() and not target.exists():
        with Recording(target).changing():
            _put_back(target)


def _put_back(target: Path) -> None:
    if _outgoing(target).exists() and not target.exists():
        _outgoing(target).rename(target)


def _outgoing(target: Path) -> Path:
    return target.with_name(f".{target.name}.old")
