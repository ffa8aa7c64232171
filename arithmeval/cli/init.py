"""`arithmeval init`."""

import argparse
import re
import shlex
from pathlib import Path

from arithmeval.cli.shipped import read_suite
from arithmeval.core.errors import BadInput
from arithmeval.storage.atomic import write_atomically
from arithmeval.storage.names import safe_name
from arithmeval.storage.recording import MANIFEST, Recording

_IGNORED = b"""__pycache__/
.hypothesis/
.pytest_cache/
.venv/
/runs/
/report.*
/results.json
/junit.xml
"""
_FIRST_RECORDING = "pytest --arith-model NAME --arith-mode record --arith-accept"
_CLASHES_SHOWN = 3


def run(arguments: argparse.Namespace) -> None:
    folder: Path = arguments.folder
    suite, kept = read_suite(), [".gitignore"]
    step, command = "replay the shipped recording", "pytest"
    is_suite = (folder / "tests/evals/test_accuracy.py").exists()
    if recording := None if is_suite else _own_recording(folder, suite):
        # `arithmeval run` has worked here, with the folder's own wiring if it has any.
        suite, step = _without_recordings(suite, _settings_for(recording)), "replay your recording"
        kept += "conftest.py", "pytest.ini"
    elif arguments.bare:
        suite = _without_recordings(suite, "arith_model = my-model")
        step, command = "record your model", _FIRST_RECORDING
    kept = [name for name in kept if (folder / name).exists()]
    suite[".gitignore"] = _IGNORED
    _write_new({folder / name: content for name, content in suite.items() if name not in kept})
    if recording and b"arith_model" not in (folder / "pytest.ini").read_bytes():
        command = shlex.join(["pytest", "--arith-name", recording.name])
    if folder.samefile("."):
        print(f"The suite is in this folder. To {step}:\n  {command}")
    else:
        print(f"The suite is in {folder}. To {step}:")
        print(f"  cd {shlex.quote(str(folder))} && {command}")
    if kept:
        print(f"Your own files are kept: {', '.join(kept)}.")
    print("The top of each file in .github/workflows says how to turn that check on.")


def _write_new(files: dict[Path, bytes]) -> None:
    """Write those that are not there yet, or none if that would change a file."""
    present = {path for path in files if path.exists() or path.is_symlink()}
    if clashes := sorted(p for p in present if not p.is_file() or p.read_bytes() != files[p]):
        named = ", ".join(map(str, clashes[:_CLASHES_SHOWN]))
        if len(clashes) > _CLASHES_SHOWN:
            named += f" and {len(clashes) - _CLASHES_SHOWN} more"
        raise BadInput(
            f"Nothing was written, because that would overwrite {named}. Choose a new folder."
        )
    for path in files.keys() - present:
        write_atomically(path, files[path])


def _own_recording(folder: Path, suite: dict[str, bytes]) -> Path | None:
    """The first recording in the folder that is not a shipped one."""
    for path in sorted(folder.glob(f"cassettes/[!.]*/{MANIFEST}")):
        if suite.get(path.relative_to(folder).as_posix()) != path.read_bytes():
            return path.parent
    return None


def _settings_for(recording: Path) -> str:
    """The lines of pytest.ini with which bare `pytest` replays a recording."""
    manifest = Recording(recording).read_manifest()
    model = manifest.prompting.model if manifest else recording.name
    lines = f"arith_model = {model}"
    return (
        lines if safe_name(model) == recording.name else f"{lines}\narith_name = {recording.name}"
    )


def _without_recordings(suite: dict[str, bytes], settings: str) -> dict[str, bytes]:
    kept = {name: content for name, content in suite.items() if not name.startswith("cassettes/")}
    ini = re.sub(rb"(?m)^arith_model =.*", lambda _: settings.encode(), suite["pytest.ini"])
    return kept | {"pytest.ini": ini}
