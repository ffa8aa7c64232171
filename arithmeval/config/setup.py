"""What is asked and how: the options laid over what a recording was made with."""

from copy import deepcopy
from dataclasses import replace
from string import Formatter
from typing import Any

from arithmeval.config import arms
from arithmeval.config.options import Options
from arithmeval.core.arm import ArmSpec
from arithmeval.core.errors import BadInput
from arithmeval.core.prompting import Prompting
from arithmeval.core.scope import Scope
from arithmeval.core.selection import Selection
from arithmeval.core.tool import Json
from arithmeval.inputs.problem_file import read_problems
from arithmeval.storage.manifest import Manifest
from generators.distributions import MAX_DIGITS

DRAWING = ("seed", "cases", "digits", "sigma", "terms", "distributions")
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
    return replace(prompting, params=params, **_given(options, _WORDING))


def choose_scope(options: Options, manifest: Manifest | None) -> tuple[Scope, list[str]]:
    """The scope, and what the user should know of its problems."""
    held = (
        manifest.scope if manifest else Scope(selection=Selection(), problems=[], arms=arms.DEFAULT)
    )
    scope = replace(held, **_given(options, ("arms", "samples")))
    drawing = _given(options, DRAWING)
    selection = replace(held.selection, **drawing)
    if path := options.problems:
        problems, warnings = read_problems(path)
        selection = replace(selection, file=path.name, drawn=False)
        return replace(scope, selection=selection, problems=problems), warnings
    if manifest and not drawing:
        return scope, []
    selection = replace(selection, file=None, drawn=True)
    rounded = [name for name in selection.distributions if not name.startswith("integer")]
    if rounded and selection.digits > MAX_DIGITS:
        raise BadInput(
            f"--arith-digits: '{selection.digits}' must be at most {MAX_DIGITS} for {rounded[0]}. "
            "For longer operands, add --arith-distributions integer."
        )
    return replace(scope, selection=selection, problems=selection.draw()), selection.warnings()


def choose_arms(manifest: Manifest | None) -> dict[str, ArmSpec]:
    """A recording's own version of a built-in arm stands. A user's arm is as it is declared."""
    declared = {name: arms.spec_of(arm) for name, arm in arms.known().items()}
    own = {name: spec for name, spec in declared.items() if name not in arms.BUILT_IN}
    return declared | (manifest.arms if manifest else {}) | own


def check_scope(
    options: Options, scope: Scope, prompting: Prompting, known: dict[str, ArmSpec]
) -> None:
    for flag, names in ("--arith-arms", scope.arms), ("--arith-floor", dict(options.floor)):
        if unknown := [name for name in names if name not in known]:
            raise BadInput(
                f"{flag}: {unknown[0]!r} is not one of {', '.join(known)}. "
                "Register an arm of your own in the conftest.py beside pytest.ini."
            )
    needs_operands = {name for _, name, _, _ in Formatter().parse(prompting.question) if name}
    if needs_operands - {"problem"} and any((each.terms or 2) > 2 for each in scope.problems):
        raise BadInput("--arith-question: with more than two operands it can hold only {problem}")


def differences(ours: Prompting, theirs: Prompting) -> list[str]:
    """What the recording was made with, wherever that differs from ours."""
    found = [
        f"--arith-{name.removesuffix('s')} {getattr(theirs, name)!r}"
        for name in ("model", "params", *_WORDING)
        if getattr(theirs, name) != getattr(ours, name)
    ]
    return found or ["the default instruction"] * (ours != theirs)


def _given(options: Options, names: tuple[str, ...]) -> dict[str, Any]:
    return {name: value for name in names if (value := getattr(options, name)) is not None}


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
