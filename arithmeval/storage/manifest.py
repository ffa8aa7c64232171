"""`recording.json`: what a recording was made with. It never holds a server's address."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

from pydantic import Field

from arithmeval.core.arm import ArmSpec
from arithmeval.core.prompting import Prompting
from arithmeval.core.scope import Scope
from arithmeval.core.selection import Selection
from arithmeval.core.tolerance import Tolerance
from arithmeval.core.tool import Json
from arithmeval.storage import format1
from arithmeval.storage.stored import StoredProblem
from arithmeval.storage.versioned import FileKind, recast
from generators import restore


@dataclass(frozen=True, kw_only=True)
class Manifest:
    prompting: Prompting
    arms: dict[str, ArmSpec]
    """Each arm that has a cassette here, in the scope or not."""
    scope: Scope
    """What is replayed when no option says otherwise."""
    tolerance: Tolerance
    recorded: str
    """When the first reply was recorded, in ISO 8601."""
    last_recorded: str
    """The day on which the last one was."""
    notes: dict[str, str] = field(default_factory=dict)
    tools_unsupported: bool = False
    compared_with: str | None = None
    """For a live run, the recording that it would replace."""


@dataclass(frozen=True, kw_only=True)
class _File(Prompting):
    recorded: str
    last_recorded: str
    notes: dict[str, str]
    tools_unsupported: bool
    compared_with: str | None
    tolerance: Tolerance
    arms: list[ArmSpec]
    default_arms: tuple[str, ...]
    samples: Annotated[int, Field(ge=1)]
    selection: Selection
    problems: list[StoredProblem]

    def __post_init__(self) -> None:
        self.question_for(restore("1 + 1"))
        if unknown := set(self.default_arms) - {arm.name for arm in self.arms}:
            raise ValueError(f"it does not describe the arm {unknown.pop()!r}")


def _from_format_1(content: Json) -> Json:
    selection = content["selection"]
    return content | {
        # The instruction of format 1 ends with that sentence, whatever the problem.
        "division_note": "",
        "tolerance": format1.tolerance(content["tolerance"]),
        "arms": format1.arms(content["tool"]),
        "default_arms": ["plain", "tool"],
        "samples": 1,
        "selection": selection | {"drawn": selection["file"] is None},
    }


MANIFEST_FILE = FileKind(
    shape=_File,
    remedy="Restore it from version control, or record under another --arith-name.",
    migrations={1: _from_format_1, 2: dict},
    rows=("problems",),
)


def read_manifest(path: Path) -> Manifest | None:
    if (stored := MANIFEST_FILE.read_if_present(path)) is None:
        return None
    return recast(
        stored,
        Manifest,
        prompting=recast(stored, Prompting),
        arms={arm.name: arm for arm in stored.arms},
        scope=recast(stored, Scope, arms=stored.default_arms),
    )


def write_manifest(path: Path, manifest: Manifest) -> None:
    scope = manifest.scope
    content = recast(
        manifest,
        _File,
        **vars(manifest.prompting),
        arms=list(manifest.arms.values()),
        default_arms=scope.arms,
        samples=scope.samples,
        selection=scope.selection,
        problems=scope.problems,
    )
    MANIFEST_FILE.write(path, content)
