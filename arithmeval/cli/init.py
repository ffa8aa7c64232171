"""`arithmeval init`."""

import argparse
import re
import shlex
from pathlib import Path

from arithmeval.cli.shipped import read_suite
from arithmeval.core.errors import BadInput
from arithmeval.storage.atomic import write_atomically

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


def run(arguments: argparse.Namespace) -> None:
    folder: Path = arguments.folder
    suite = _bare(read_suite()) if arguments.bare else read_suite()
    files = {folder / name: content for name, content in suite.items()}
    # A project's own .gitignore is no reason to refuse, and is left as it is.
    if not (folder / ".gitignore").exists():
        files[folder / ".gitignore"] = _IGNORED
    present = {path for path in files if path.exists() or path.is_symlink()}
    if clashes := sorted(p for p in present if not p.is_file() or p.read_bytes() != files[p]):
        more = f" and {len(clashes) - 3} more" * (len(clashes) > 3)
        raise BadInput(
            f"Nothing was written, because that would overwrite {', '.join(map(str, clashes[:3]))}"
            f"{more}. Choose a new folder."
        )
    for path in files.keys() - present:
        write_atomically(path, files[path])
    step, command = (
        ("record your model", _FIRST_RECORDING)
        if arguments.bare
        else ("replay the shipped recording", "pytest")
    )
    print(f"The suite is in {folder}. To {step}:")
    print(f"  cd {shlex.quote(str(folder))} && {command}")
    print("The top of each file in .github/workflows says how to turn that check on.")


def _bare(suite: dict[str, bytes]) -> dict[str, bytes]:
    kept = {name: content for name, content in suite.items() if not name.startswith("cassettes/")}
    ini = re.sub(rb"(?m)^(arith_model =).*", rb"\1 my-model", suite["pytest.ini"])
    return kept | {"pytest.ini": ini}
