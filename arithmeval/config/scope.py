"""Which problems and arms a run asks: the options laid over a recording's own."""

from dataclasses import replace
from string import Formatter

from arithmeval.config import arms
from arithmeval.config.options import Options
from arithmeval.core.arm import ArmSpec
from arithmeval.core.errors import BadInput
from arithmeval.core.prompting import Prompting
from arithmeval.core.scope import Scope
from arithmeval.core.selection import Selection
from arithmeval.inputs.problem_file import read_problems
from arithmeval.storage.manifest import Manifest
from generators.distributions import MAX_DIGITS

DRAWING = ("seed", "cases", "digits", "sigma", "terms", "distributions")


def choose_scope(options: Options, manifest: Manifest | None) -> tuple[Scope, list[str]]:
    """The scope, and what the user should know of its problems."""
    held = (
        manifest.scope if manifest else Scope(selection=Selection(), problems=[], arms=arms.DEFAULT)
    )
    scope = replace(held, **options.given(("arms", "samples")))
    drawing = options.given(DRAWING)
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
