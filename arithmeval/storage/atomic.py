"""Writing files whole or not at all, and reading those that carry a format version."""

import json
import os
import secrets
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from arithmeval.core.errors import BadInput

FORMAT = 1
PARTIAL_SUFFIX = ".partial"
MALFORMED = (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError)
"""What reading JSON of the wrong shape can raise."""

T = TypeVar("T")


class DamagedFile(BadInput):
    """A file that this release should be able to read, but cannot."""


def write_atomically(path: Path, content: str | bytes) -> None:
    data = content.encode("utf-8", "backslashreplace") if isinstance(content, str) else content
    if path.exists() and not path.is_file():
        # Renaming would replace a pipe or a device such as /dev/stdout.
        path.write_bytes(data)
    else:
        _publish(path, data, os.replace)


def create_atomically(path: Path, content: str) -> bool:
    """False if the file exists, so that the first of several writers wins without a lock."""
    try:
        _publish(path, content.encode(), os.link)
    except FileExistsError:
        return False
    except OSError:
        # Not every file system has hard links.
        if path.exists():
            return False
        write_atomically(path, content)
    return True


def _publish(path: Path, data: bytes, put_in_place: Callable[[Path, Path], None]) -> None:
    partial = path.with_name(f".{secrets.token_hex(8)}{PARTIAL_SUFFIX}")
    try:
        try:
            partial.write_bytes(data)
            put_in_place(partial, path)
        except FileNotFoundError:
            # The folder is new, or another run has just swept the partial file away.
            path.parent.mkdir(parents=True, exist_ok=True)
            partial.write_bytes(data)
            put_in_place(partial, path)
    finally:
        partial.unlink(missing_ok=True)


def write_versioned(path: Path, fields: dict[str, Any], *, rows: tuple[str, ...] = ()) -> None:
    """Write JSON. The lists named in `rows` get one line for each entry, which diffs well."""

    def member(key: str, value: Any) -> str:
        if key in rows and value:
            return f' "{key}": [\n  ' + ",\n  ".join(map(json.dumps, value)) + "\n ]"
        return f' "{key}": ' + json.dumps(value, indent=1).replace("\n", "\n ")

    members = (member(key, value) for key, value in {"format": FORMAT, **fields}.items())
    write_atomically(path, "{\n" + ",\n".join(members) + "\n}\n")


def read_versioned(path: Path, build: Callable[[dict[str, Any]], T], *, remedy: str) -> T:
    try:
        fields = json.loads(path.read_bytes())
        require_readable_format(path, fields["format"])
        return build(fields)
    except OSError as error:
        raise BadInput(f"Cannot read {shown(path)}: {error.strerror}.") from None
    except MALFORMED as error:
        raise DamagedFile(f"{shown(path)} is damaged ({fault(error)}). {remedy}") from None


def require_readable_format(path: Path, version: object) -> None:
    if type(version) is not int or version < 1:
        raise ValueError(f"{version!r} is not a format version")
    if version > FORMAT:
        raise BadInput(
            f"{shown(path)} has format {version}, which is newer than this arithmeval can read "
            f"(format {FORMAT}). Upgrade arithmeval."
        )


def typed(value: Any, kind: type[T]) -> T:
    """The value from a file, if it is of the kind that the format promises."""
    if not isinstance(value, kind):
        raise TypeError(f"{str(value)[:40]!r} is not of type {kind.__name__}")
    return value


def fault(error: Exception) -> str:
    if isinstance(error, KeyError):
        return f"it lacks {error}"
    return "a number is malformed" if isinstance(error, ArithmeticError) else str(error)[:120]


def shown(path: Path) -> str:
    """A path as the user would type it from here."""
    here = Path.cwd()
    return path.relative_to(here).as_posix() if path.is_relative_to(here) else str(path)
