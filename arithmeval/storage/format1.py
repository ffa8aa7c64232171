"""What files of format 1 took for granted."""

from arithmeval.core.tool import Json
from arithmeval.tools.calculate import CALCULATE

GRADING = 1


def arms(tool: Json = CALCULATE.schema) -> list[Json]:
    return [{"name": "plain"}, {"name": "tool", "instructs_first": False, "tools": [tool]}]


def tolerance(written: Json | None) -> Json:
    return (written or {}) | {"every_digit": False}
