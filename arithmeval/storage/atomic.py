"""Writing files whole or not at all."""

import os
import secrets
from collections.abc import Callable
from pathlib import Path

PARTIAL_SUFFIX = ".partial"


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
