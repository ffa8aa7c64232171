"""How a run asks: the options laid over what a recording was made with."""

from copy import deepcopy
from dataclasses import replace
from typing import Any

from arithmeval.config import arms
from arithmeval.config.options import Options
from arithmeval.core.arm import ArmSpec
from arithmeval.core.prompting import Prompting
from arithmeval.core.tool import Json
from arithmeval.storage.manifest import Manifest

_WORDING = ("api", "system", "question", "instruction")


def choose_prompting(options: Options, model: str, manifest: Manifest | None) -> Prompting:
    own = manifest is not None and manifest.prompting.model == model
    prompting = manifest.prompting if manifest and own else Prompting(model=model)
    params = deepcopy(prompting.params)
    for path, value in options.param:
        _set_param(params, path, value)
    if options.instruction is not None:
        # The user's instruction is the whole of it.
        prompting = replace(prompting, division_note="")
    return replace(prompting, params=params, **options.given(_WORDING))


def choose_arms(manifest: Manifest | None) -> dict[str, ArmSpec]:
    """A recording's own version of a built-in arm stands. A user's arm is as it is declared."""
    declared = {name: arms.spec_of(arm) for name, arm in arms.known().items()}
    own = {name: spec for name, spec in declared.items() if name not in arms.BUILT_IN}
    return declared | (manifest.arms if manifest else {}) | own


def differences(ours: Prompting, theirs: Prompting) -> list[str]:
    """What the recording was made with, wherever that differs from ours."""
    found = [
        f"--arith-{name.removesuffix('s')} {getattr(theirs, name)!r}"
        for name in ("model", "params", *_WORDING)
        if getattr(theirs, name) != getattr(ours, name)
    ]
    return found or ["the default instruction"] * (ours != theirs)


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
