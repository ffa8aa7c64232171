"""A run's settings. A flag beats the ini file, which beats the recording, then the default."""

import os
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from arithmeval.config import parsers
from arithmeval.config.commands import Commands
from arithmeval.config.given import Given
from arithmeval.config.options import Options
from arithmeval.config.outputs import check_outputs
from arithmeval.config.prompting import choose_arms, choose_prompting, differences, prompt_warnings
from arithmeval.config.scope import check_scope, choose_scope
from arithmeval.conversation.providers import default_api
from arithmeval.core.arm import ArmSpec
from arithmeval.core.credentials import holds_secret
from arithmeval.core.errors import BadInput
from arithmeval.core.formatting import shown
from arithmeval.core.prompting import Prompting
from arithmeval.core.results import DEFAULT_ALPHA
from arithmeval.core.scope import Scope
from arithmeval.core.tolerance import Tolerance
from arithmeval.storage.baseline import Baseline
from arithmeval.storage.manifest import Manifest
from arithmeval.storage.names import safe_name
from arithmeval.storage.recording import MANIFEST, Recording
from arithmeval.storage.swap import recover
from arithmeval.storage.versioned import DamagedFile

DEFAULT_SEARCH_BUDGET = 200
DEFAULT_HORIZON_BUDGET = 60


@dataclass(kw_only=True)
class Settings:
    """A run changes `commands` as it learns its tests, and `prompting` if its API is missing."""

    options: Options
    root: Path
    folder: Path
    manifest: Manifest | None
    baseline: Baseline | None
    prompting: Prompting
    arms: dict[str, ArmSpec]
    """Every arm that a test may name, whether or not it is in the scope."""
    scope: Scope
    tolerance: Tolerance
    commands: Commands
    warnings: list[str] = field(default_factory=list)
    accept_new: bool = False
    """Whether outcomes that the baseline lacks are added to it, as `arithmeval run` does."""

    @property
    def is_live(self) -> bool:
        return self.options.mode == "live"

    @property
    def may_change_api(self) -> bool:
        """Whether the API is ours to choose, since neither the user nor a recording names one."""
        recorded = self.manifest and self.manifest.prompting.model == self.prompting.model
        return not (self.options.api or recorded)

    @property
    def search_budget(self) -> int:
        return self.options.search_budget or DEFAULT_SEARCH_BUDGET

    @property
    def horizon_budget(self) -> int:
        return self.options.horizon_budget or DEFAULT_HORIZON_BUDGET

    @property
    def alpha(self) -> float:
        return self.options.alpha or DEFAULT_ALPHA


def resolve(flags: Given, ini: Given, tests: tuple[str, ...] = ()) -> Settings:
    """`tests` are the words with which pytest was told which tests to run."""
    from_flags = flags.parse()
    options = _merge(from_flags, ini.parse())
    recording = Recording(recording_folder(options, ini.folder))
    recover(recording.folder)
    manifest = recording.read_manifest()
    model = options.model
    if manifest and (model is None or ("name" in from_flags and "model" not in from_flags)):
        model = manifest.prompting.model
    if model is None:
        raise BadInput(f"--arith-name: there is no recording in {shown(recording.folder)}")
    baseline = _read_baseline(recording, accept=options.accept)
    scope, warnings = choose_scope(options, manifest, root=ini.folder, flags=from_flags.keys())
    settings = Settings(
        options=options,
        root=ini.folder,
        folder=recording.folder,
        manifest=manifest,
        baseline=baseline,
        prompting=choose_prompting(options, model, manifest),
        arms=choose_arms(manifest, live=options.mode == "live"),
        scope=scope,
        tolerance=_tolerance(options, baseline or manifest),
        commands=Commands(
            model=model,
            name=recording.folder.name,
            flags=flags.listed(),
            server=_server_to_print(options, flags),
            tests=tests,
            ini_sets_mode="mode" in ini.listed(),
        ),
        warnings=warnings,
    )
    check_scope(options, scope, settings.prompting, settings.arms)
    check_outputs(options, _inputs(settings, ini.parse()))
    if settings.may_change_api:
        settings.prompting = _with_default_api(settings)
    if options.mode != "replay":
        warnings += prompt_warnings(settings.prompting, map(settings.arms.__getitem__, scope.arms))
    return settings


def of_recording(folder: Path) -> Settings:
    """The settings that replay a recording just as it was made, wherever it lies."""
    recording = Recording(folder)
    if (manifest := recording.read_manifest()) is None:
        raise BadInput(f"{shown(folder)} is not a recording: it has no {MANIFEST}.")
    baseline = recording.read_baseline()
    usual_place = folder.parent == Path.cwd() / "cassettes"
    return Settings(
        options=Options(),
        root=folder.parent,
        folder=folder,
        manifest=manifest,
        baseline=baseline,
        prompting=manifest.prompting,
        arms=manifest.arms,
        scope=manifest.scope,
        tolerance=(baseline or manifest).tolerance,
        commands=Commands(
            model=manifest.prompting.model,
            name=folder.name,
            flags={} if usual_place else {"cassettes": [shown(folder.parent)]},
        ),
    )


def recording_folder(options: Options, root: Path) -> Path:
    if not (name := options.name or (options.model and safe_name(options.model))):
        raise BadInput("--arith-model: no model is named, here or as arith_model in pytest.ini")
    cassettes = options.cassettes or root / "cassettes"
    if cassettes.is_file():
        raise BadInput(f"--arith-cassettes: {shown(cassettes)} is a file, not a folder")
    return cassettes / name


def refuse_to_mix(settings: Settings) -> None:
    """One recording holds the replies to one way of prompting."""
    manifest = settings.manifest
    if manifest and (made_with := differences(settings.prompting, manifest.prompting)):
        raise BadInput(
            f"{shown(settings.folder)} was recorded with {' and '.join(made_with)}. Other settings "
            f"need a recording of their own: {command_for_a_new_recording(settings)}"
        )


def command_for_a_new_recording(settings: Settings) -> str:
    names = (f"{settings.folder.name}-{number}" for number in range(2, 10_000))
    spare = next(name for name in names if not settings.folder.with_name(name).exists())
    return replace(settings.commands, name=spare).record()


def _merge(flags: dict[str, Any], ini: dict[str, Any]) -> Options:
    if "model" in flags and flags["model"] != ini.get("model", flags["model"]):
        # The ini file's folder name belongs to the ini file's model.
        ini.pop("name", None)
    if "resume" in flags and flags.setdefault("mode", "live") != "live":
        raise BadInput("--arith-resume: only a live run needs it. A recording resumes by itself.")
    chosen = ini | flags
    for name in "param", "note", "price", "floor":
        chosen[name] = ini.get(name, ()) + flags.get(name, ())
    options = Options(**chosen)
    url = os.environ.get("OPENAI_BASE_URL")
    if url and options.mode != "replay" and not options.base_url:
        try:
            return replace(options, base_url=parsers.base_url(url))
        except ValueError as error:
            raise BadInput(f"OPENAI_BASE_URL {error}") from None
    return options


def _server_to_print(options: Options, flags: Given) -> str | None:
    """A secret URL from the ini file or the environment is found there again."""
    url = options.base_url
    return None if url and holds_secret(url) and "base_url" not in flags.listed() else url


def _read_baseline(recording: Recording, *, accept: bool) -> Baseline | None:
    try:
        return recording.read_baseline()
    except DamagedFile:
        if accept:
            return None
        raise


def _tolerance(options: Options, recorded: Baseline | Manifest | None) -> Tolerance:
    given: dict[str, Any] = {"relative": options.rel_tol, "absolute": options.abs_tol}
    tolerance = recorded.tolerance if recorded else Tolerance()
    return replace(tolerance, **{key: value for key, value in given.items() if value is not None})


def _inputs(settings: Settings, in_ini: dict[str, Any]) -> list[Path]:
    """What the run reads or was made from, whether or not this run names it."""
    options, manifest = settings.options, settings.manifest
    inputs = [settings.folder, options.resume, options.problems, in_ini.get("problems")]
    if options.against:
        inputs += [Path(options.against).expanduser(), settings.root / options.against]
    if manifest and (files := manifest.scope.selection.file):
        inputs += [settings.root / name for name in files.split(" + ")]
    # A git ref may have the name of a folder, such as docs.
    return [each for each in inputs if each and (each == settings.folder or not each.is_dir())]


def _with_default_api(settings: Settings) -> Prompting:
    params = settings.prompting.params
    for name in settings.scope.arms:
        params = settings.arms[name].params | params
    return replace(settings.prompting, api=default_api(settings.options.base_url, params))
