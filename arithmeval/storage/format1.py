"""What files of format 1 took for granted."""

from arithmeval.core.tool import Json
from arithmeval.tools.calculate import CALCULATE


def arms_of_format_1(tool: Json) -> list[Json]:
    return [{"name": "plain"}, {"name": "tool", "instructs_first": False, "tools": [tool]}]


ARMS_OF_FORMAT_1 = arms_of_format_1(CALCULATE.schema)
