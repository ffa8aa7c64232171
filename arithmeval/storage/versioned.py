"""JSON files that carry a format version. Each kind of file counts its own."""

import dataclasses
import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Generic, TypeVar

from pydantic import TypeAdapter, ValidationError

from arithmeval.core.errors import BadInput
from arithmeval.core.formatting import shown
from arithmeval.core.tool import Json
from arithmeval.storage.atomic import write_atomically

MALFORMED = (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError)
"""What reading JSON of the wrong shape can raise."""

T = TypeVar("T")


class DamagedFile(BadInput):
    """A file that this release should be able to read, but cannot."""


@dataclass(frozen=True, kw_only=True)
class FileKind(Generic[T]):
    """pydantic checks and writes a file as its `shape`, which is a dataclass."""

    shape: type[T]
    remedy: str
    migrations: Mapping[int, Callable[[Json], Json]] = field(default_factory=dict)
    """From each older version to the next. The current version follows the last of them."""
    rows: tuple[str, ...] = ()
    """Lists that get one line for each entry, which diffs well."""

    @property
    def version(self) -> int:
        return len(self.migrations) + 1

    @cached_property
    def _adapter(self) -> TypeAdapter[T]:
        return TypeAdapter(self.shape)

    def read(self, path: Path) -> T:
        try:
            fields = json.loads(path.read_bytes())
            require_readable(path, fields["format"], self.version)
            for version in range(fields["format"], self.version):
                fields = self.migrations[version](fields)
            return self._adapter.validate_python(fields)
        except OSError as error:
            raise BadInput(f"Cannot read {shown(path)}: {error.strerror}.") from None
        except MALFORMED as error:
            raise DamagedFile(f"{shown(path)} is damaged ({fault(error)}). {self.remedy}") from None

    def read_if_present(self, path: Path) -> T | None:
        return self.read(path) if path.exists() else None

    def dump(self, content: T) -> Json:
        # pydantic's JSON mode refuses the lone surrogates that a reply may hold.
        return {"format": self.version, **self._adapter.dump_python(content)}

    def write(self, path: Path, content: T) -> None:
        members = (self._member(key, value) for key, value in self.dump(content).items())
        write_atomically(path, "{\n" + ",\n".join(members) + "\n}\n")

    def _member(self, key: str, value: Any) -> str:
        if key in self.rows and value:
            lines = (json.dumps(row, default=str) for row in value)
            return f' "{key}": [\n  ' + ",\n  ".join(lines) + "\n ]"
        return f' "{key}": ' + json.dumps(value, indent=1, default=str).replace("\n", "\n ")


def recast(source: object, shape: type[T], /, **given: Any) -> T:
    """A dataclass with the fields that are `given`, and the others from the source's namesakes."""
    names = (each.name for each in dataclasses.fields(shape) if each.name not in given)  # type: ignore[arg-type]
    return shape(**{name: getattr(source, name) for name in names}, **given)


def require_readable(path: Path, version: object, newest: int) -> None:
    if type(version) is not int or version < 1:
        raise ValueError(f"{version!r} is not a format version")
    if version > newest:
        raise BadInput(
            f"{shown(path)} has format {version}, which is newer than this arithmeval can read "
            f"(format {newest}). Upgrade arithmeval."
        )


def fault(error: Exception) -> str:
    if isinstance(error, ValidationError):
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        if first["type"] == "missing":
            return f"it lacks {place!r}"
        return f"{place}: {first['msg'].removeprefix('Value error, ')}".lstrip(": ")[:160]
    if isinstance(error, KeyError):
        return f"it lacks {error}"
    return "a number is malformed" if isinstance(error, ArithmeticError) else str(error)[:120]
