"""A run's settings. A flag beats the ini file, which beats the recording, then the default."""

import os
import shlex
from copy import deepcopy
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from arithmeval.config import parsers
from arithmeval.config.options import BY_NAME
from arithmeval.config.parsers import Given
from arithmeval.core.errors import BadInput
from arithmeval.core.formatting import shown
from arithmeval.core.prompting import Prompting
from arithmeval.core.selection import Selection
from arithmeval.core.tolerance import Tolerance
from arithmeval.core.tool import Json
from arithmeval.inputs.problem_file import read_problems
from arithmeval.stats.gate import DEFAULT_ALPHA
from arithmeval.storage.baseline import Baseline
from arithmeval.storage.manifest import Manifest
from arithmeval.storage.names import safe_name
from arithmeval.storage.recording import MANIFEST, Recording
from arithmeval.storage.versioned import DamagedFile
from generators import Problem

DEFAULT_SEARCH_BUDGET = 200
_DRAWING = ("seed", "cases", "digits", "sigma", "distributions")
_AS_GIVEN = (
    "mode",
    "base_url",
    "concurrency",
    "timeout",
    "max_requests",
    "search_budget",
    "alpha",
    "results",
    "strict",
)
_NOT_REPEATED = ("model", "mode", "name", "results", "report", "max_requests", "strict")


@dataclass(frozen=True, kw_only=True)
class Settings:
    root: Path
    folder: Path
    manifest: Manifest | None
    baseline: Baseline | None
    prompting: Prompting
    selection: Selection
    problems: list[Problem]
    tolerance: Tolerance
    flags: dict[str, list[str]]
    """The command line's own options, from which messages build the next command."""
    notes: dict[str, str] = field(default_factory=dict)
    floors: dict[str, float] = field(default_factory=dict)
    price: tuple[float, float] | None = None
    reports: list[Path] = field(default_factory=list)
    accept: bool = False
    mode: str = "replay"
    base_url: str | None = None
    concurrency: int = 8
    timeout: float = 300
    max_requests: int | None = None
    search_budget: int | None = None
    alpha: float = DEFAULT_ALPHA
    results: Path | None = None
    strict: bool = False

    @property
    def budget(self) -> int:
        return self.search_budget or DEFAULT_SEARCH_BUDGET

    def command(
        self, *extra: str, name: str | None = None, leaving_out: tuple[str, ...] = ()
    ) -> str:
        """A pytest command for the same model, problems and recording."""
        words = ["pytest", "--arith-model", self.prompting.model]
        if (name := name or self.folder.name) != safe_name(self.prompting.model):
            words += ["--arith-name", name]
        for option, texts in self.flags.items():
            # A URL with a query or a password may hold a key.
            hidden = option == "base_url" and not set(texts[0]).isdisjoint("?@")
            if option not in _NOT_REPEATED + leaving_out:
                words += [f"{BY_NAME[option].flag}={'URL' if hidden else text}" for text in texts]
        return shlex.join([*words, *extra])


def resolve(flags: Given, ini: Given, *, accept: bool = False) -> Settings:
    from_flags, from_ini = parsers.parse(flags), parsers.parse(ini)
    if "model" in from_flags and from_flags["model"] != from_ini.get("model", from_flags["model"]):
        # The ini file's folder name belongs to the ini file's model.
        from_ini.pop("name", None)
    if from_flags.keys() & _DRAWING:
        from_ini.pop("problems", None)
    chosen = from_ini | from_flags
    for name in ("param", "note", "price", "floor"):
        chosen[name] = from_ini.get(name, []) + from_flags.get(name, [])
    recording = Recording(recording_folder(chosen, ini.folder))
    manifest = recording.read_manifest()
    if manifest and ("model" not in chosen or ("name" in from_flags and "model" not in from_flags)):
        chosen["model"] = manifest.prompting.model
    if "model" not in chosen:
        raise BadInput(f"--arith-name: there is no recording in {shown(recording.folder)}")
    baseline = _baseline(recording, accept=accept)
    selection, problems = _problems(chosen, manifest)
    _check_outputs(chosen)
    settings = Settings(
        root=ini.folder,
        folder=recording.folder,
        manifest=manifest,
        baseline=baseline,
        prompting=_prompting(chosen, manifest),
        selection=selection,
        problems=problems,
        tolerance=_tolerance(chosen, baseline or manifest),
        notes=dict(chosen["note"]),
        floors=dict(chosen["floor"]),
        price=dict(chosen["price"]).get(chosen["model"]),
        reports=chosen.get("report", []),
        flags={
            name: texts if isinstance(texts, list) else [texts]
            for name, texts in flags.texts.items()
            if name in from_flags
        },
        accept=accept,
        **_plain_values(chosen),
    )
    _refuse_to_mix(settings)
    return settings


def of_recording(folder: Path) -> Settings:
    """The settings that replay a recording just as it was made, wherever it lies."""
    recording = Recording(folder)
    if (manifest := recording.read_manifest()) is None:
        raise BadInput(f"{shown(folder)} is not a recording: it has no {MANIFEST}.")
    baseline = recording.read_baseline()
    usual_place = folder.parent == Path.cwd() / "cassettes"
    return Settings(
        root=folder.parent,
        folder=folder,
        manifest=manifest,
        baseline=baseline,
        prompting=manifest.prompting,
        selection=manifest.selection,
        problems=manifest.problems,
        tolerance=(baseline or manifest).tolerance,
        flags={} if usual_place else {"cassettes": [shown(folder.parent)]},
    )


def recording_folder(chosen: dict[str, Any], root: Path) -> Path:
    if "name" not in chosen and "model" not in chosen:
        raise BadInput("--arith-model: no model is named, here or as arith_model in pytest.ini")
    cassettes: Path = chosen.get("cassettes", root / "cassettes")
    if cassettes.is_file():
        raise BadInput(f"--arith-cassettes: {shown(cassettes)} is a file, not a folder")
    return cassettes / str(chosen.get("name") or safe_name(chosen["model"]))


def _baseline(recording: Recording, *, accept: bool) -> Baseline | None:
    try:
        return recording.read_baseline()
    except DamagedFile:
        if accept:
            return None
        raise


def _plain_values(chosen: dict[str, Any]) -> dict[str, Any]:
    plain = {name: chosen[name] for name in _AS_GIVEN if name in chosen}
    if chosen.get("mode", "replay") != "replay" and "base_url" not in plain:
        try:
            url = os.environ.get("OPENAI_BASE_URL")
            plain["base_url"] = parsers.base_url(url) if url else None
        except ValueError as error:
            raise BadInput(f"OPENAI_BASE_URL {error}") from None
    return plain


def _prompting(chosen: dict[str, Any], manifest: Manifest | None) -> Prompting:
    own = manifest is not None and manifest.prompting.model == chosen["model"]
    prompting = manifest.prompting if manifest and own else Prompting(model=chosen["model"])
    params = deepcopy(prompting.params)
    for path, value in chosen["param"]:
        _set_param(params, path, value)
    wording = {name: chosen[name] for name in ("api", "question", "instruction") if name in chosen}
    return replace(prompting, params=params, **wording)


def _set_param(params: Json, path: list[str], value: Any) -> None:
    """A value of null takes the parameter out."""
    key, *deeper = path
    if deeper:
        inner = params[key] if isinstance(params.get(key), dict) else {}
        _set_param(inner, deeper, value)
        value = inner or None
    if value is None:
        params.pop(key, None)
    else:
        params[key] = value


def _problems(chosen: dict[str, Any], manifest: Manifest | None) -> tuple[Selection, list[Problem]]:
    drawing = {name: chosen[name] for name in _DRAWING if name in chosen}
    selection = replace(manifest.selection if manifest else Selection(), **drawing)
    if path := chosen.get("problems"):
        return replace(selection, file=path.name), read_problems(path)
    if manifest and not drawing:
        return selection, manifest.problems
    selection = replace(selection, file=None)
    return selection, selection.draw()


def _tolerance(chosen: dict[str, Any], recorded: Baseline | Manifest | None) -> Tolerance:
    held = recorded.tolerance if recorded else Tolerance()
    return Tolerance(
        relative=chosen.get("rel_tol", held.relative), absolute=chosen.get("abs_tol", held.absolute)
    )


def _check_outputs(chosen: dict[str, Any]) -> None:
    """Find out now, and not after the run is paid for."""
    outputs = [("--arith-report", path) for path in chosen.get("report", [])]
    outputs += [("--arith-results", chosen["results"])] if "results" in chosen else []
    for flag, path in outputs:
        nearest = next(place for place in (path, *path.parents) if place.exists())
        if nearest.is_dir() == (nearest == path) or not os.access(nearest, os.W_OK):
            raise BadInput(f"{flag}: cannot write a file at {shown(path)}")


def differences(ours: Prompting, theirs: Prompting) -> list[str]:
    """What the recording was made with, wherever that differs from ours."""
    mine = asdict(ours)
    return [
        f"--arith-{key.removesuffix('s')} {value!r}"
        for key, value in asdict(theirs).items()
        if value != mine[key] and key.removesuffix("s") in BY_NAME
    ]


def _refuse_to_mix(settings: Settings) -> None:
    if settings.mode == "live" or settings.manifest is None:
        return
    if made_with := differences(settings.prompting, settings.manifest.prompting):
        names = (f"{settings.folder.name}-{number}" for number in range(2, 10_000))
        spare = next(name for name in names if not settings.folder.with_name(name).exists())
        raise BadInput(
            f"{shown(settings.folder)} was recorded with {' and '.join(made_with)}. Other settings "
            f"need a recording of their own: {settings.command('--arith-mode=record', name=spare)}"
        )
