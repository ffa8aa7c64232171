"""The files that make a ready suite. The wheel's build reads this too, so it imports nothing."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
SUITE = _PACKAGE / "_suite" if (_PACKAGE / "_suite").is_dir() else _PACKAGE.parent
_PARTS = ("tests/evals", "conftest.py", "pytest.ini", "cassettes", ".github/workflows/nightly.yml")


def suite_files(root: Path) -> list[Path]:
    found = (path for part in _PARTS for path in (root / part, *(root / part).rglob("*")))
    return [path for path in found if path.is_file() and "__pycache__" not in path.parts]
