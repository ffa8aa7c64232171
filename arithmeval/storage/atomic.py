"""Writes each file whole or not at all, and with no secret in its text."""

import os
from collections.abc import Callable
from pathlib import Path

from arithmeval.core.secrets import hide

PARTIAL_SUFFIX = ".partial"


def write_atomically(path: Path, content: str | bytes) -> None:
    data = _encoded(content) if isinstance(content, str) else content
    if path.exists() and not path.is_file():
        # Renaming would replace a pipe or a device such as /dev/stdout.
        path.write_bytes(data)
    else:
        _publish(path, data, os.replace)


def create_atomically(path: Path, content: str) -> bool:
    """Write the file, or return False if it exists. The first of several writers wins."""
    try:
        _publish(path, _encoded(content), os.link)
    except FileExistsError:
        return False
    except OSError:
        # Not every file system has hard links.
        if path.exists():
            return False
        write_atomically(path, content)
    return True


def _encoded(text: str) -> bytes:
    return hide(text).encode("utf-8", "backslashreplace")


def _publish(path: Path, data: bytes, put_in_place: Callable[[Path, Path], None]) -> None:
    partial = path.with_name(f".{os.urandom(8).hex()}{PARTIAL_SUFFIX}")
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
