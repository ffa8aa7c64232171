"""The arms that a run can name: those built in, and the user's own."""

import json
from dataclasses import replace

from arithmeval.core.arm import Arm, ArmSpec
from arithmeval.core.credentials import fault_of_param
from arithmeval.core.prompting import DIVISION_NOTE
from arithmeval.core.secrets import alike
from arithmeval.tools.calculate import CALCULATE
from arithmeval.tools.evaluate import EVALUATE
from arithmeval.tools.function import as_tool, schema_without_fields

STEPS = (
    "Work the problem out step by step, and show each step. "
    "Then write the answer alone on the last line, as a number in plain text."
)
BUILT_IN = {
    arm.name: arm
    for arm in (
        Arm("plain"),
        Arm("tool", tools=[CALCULATE], instructs_first=False),
        Arm("steps", instruction=STEPS, division_note=DIVISION_NOTE),
        Arm("expression", tools=[EVALUATE], instructs_first=False),
    )
}
DEFAULT = ("plain", "tool")
_registered: dict[str, Arm] = {}


def register(arm: Arm) -> None:
    """Add an arm of your own, which `--arith-arms` can then name."""
    if not isinstance(arm, Arm):
        raise TypeError(f"register takes an arithmeval.Arm, not a {type(arm).__name__}")
    try:
        tools = [as_tool(each) for each in arm.tools]
    except ValueError as error:
        raise ValueError(f"Arm {arm.name!r}: {error}") from None
    if len({tool.name for tool in tools}) < len(tools):
        raise ValueError(f"Arm {arm.name!r}: two of its tools have the same name")
    for name, value in arm.params.items():
        if fault := fault_of_param([name], value):
            raise ValueError(f"Arm {arm.name!r}: {fault}")
    # One process may load the same conftest.py twice, which is no clash.
    namesake = {name.lower(): each for name, each in known().items()}.get(arm.name.lower(), arm)
    if arm.name in BUILT_IN or _identity(namesake) != _identity(arm):
        raise ValueError(f"Arm {arm.name!r}: another arm has that name")
    _registered[arm.name] = arm


def known() -> dict[str, Arm]:
    return BUILT_IN | _registered


def spec_of(arm: Arm) -> ArmSpec:
    """Return the arm as data."""
    return ArmSpec(
        name=arm.name,
        system=arm.system,
        instruction=arm.instruction,
        division_note=arm.division_note,
        instructs_first=arm.instructs_first,
        tools=tuple(as_tool(each).schema for each in arm.tools),
        params=json.loads(json.dumps(dict(arm.params))),
        agent=arm.agent is not None,
        answer_field=arm.answer_field,
        answer_pattern=arm.answer_pattern,
    )


def spec_in_recording(arm: Arm, recorded: ArmSpec | None) -> ArmSpec:
    """Return the arm as data, with the recorded schemas of its tools where those still stand.

    Older recordings lack what a parameter's `= Field(...)` says. Their tools have not changed.
    """
    spec = spec_of(arm)
    if recorded and not alike(recorded.tools, spec.tools):
        older = tuple(schema_without_fields(each) for each in arm.tools)
        if alike(recorded.tools, older):
            return replace(spec, tools=older)
    return spec


def _identity(arm: Arm) -> tuple[ArmSpec, object]:
    return spec_of(arm), getattr(arm.agent, "__qualname__", None)
