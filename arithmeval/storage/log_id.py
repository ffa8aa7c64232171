"""Names the log of a search or a horizon, whether or not a recording has it."""

from typing import Literal, NamedTuple

from arithmeval.storage.names import safe_name
from generators.problem import OPERATORS

FOLDERS = {"search": "searches", "horizon": "horizons"}


class LogId(NamedTuple):
    kind: Literal["search", "horizon"]
    name: str
    """A search's name, or a horizon's operator."""
    arm: str | None = None
    """None for a search that names its arms in its body."""

    @property
    def path(self) -> str:
        """The log's place in a recording's folder."""
        if self.kind == "search":
            return f"{FOLDERS[self.kind]}/{safe_name(self.name)}.json"
        return f"{FOLDERS[self.kind]}/{safe_name(str(self.arm))}-{OPERATORS[self.name]}.json"
