"""A history: a folder with one small file for each live run."""

import json
import re
from hashlib import sha256
from pathlib import Path

from arithmeval.core.errors import BadInput
from arithmeval.core.formatting import shown
from arithmeval.core.night import History, Night
from arithmeval.storage.versioned import DamagedFile, FileKind

_NIGHT = FileKind(shape=Night, remedy="It is left out.", migrations={1: dict}, rows=("problems",))
NIGHT_FILES = "night-*.json"


def add_night(folder: Path, night: Night) -> None:
    """The file is named after the run, so a resumed run replaces its own and no other."""
    stamp = re.sub(r"\D", "", night.recorded)
    digest = sha256(json.dumps(_identity(night)).encode()).hexdigest()[:12]
    try:
        _NIGHT.write(folder / f"night-{stamp[:8]}-{stamp[8:14]}-{digest}.json", night)
    except OSError as error:
        raise BadInput(f"Cannot add to the history {shown(folder)}: {error.strerror}.") from None


def read_history(folder: Path) -> History:
    if folder.exists() and not folder.is_dir():
        raise BadInput(f"{shown(folder)} is a file, but a history is a folder.")
    nights: dict[tuple[str, ...], Night] = {}
    left_out = []
    for path in sorted(folder.glob("*.json")):
        if not (path.match(NIGHT_FILES) and path.is_file()):
            left_out.append(f"{shown(path)} is not a night's file. It is left out.")
            continue
        try:
            night = _NIGHT.read(path)
        except DamagedFile as error:
            left_out.append(str(error))
            continue
        if nights.setdefault(_identity(night), night) is not night:
            left_out.append(f"{shown(path)} repeats another night's file. It is left out.")
    return History(nights=[nights[run] for run in sorted(nights)], left_out=left_out)


def is_history(folder: Path) -> bool:
    return folder.is_dir() and any(folder.glob(NIGHT_FILES))


def _identity(night: Night) -> tuple[str, ...]:
    return *night.run, night.setup.model
