"""All that a test may call of the run. Under xdist these calls cross to the controller."""

from typing import Protocol

from arithmeval.core.results import Horizon, Search, Verdict
from arithmeval.core.tool import Json
from arithmeval.core.trial import Trial, TrialKey
from arithmeval.run.plan import PlannedTest
from arithmeval.storage.search_log import SearchLog


class RunApi(Protocol):
    def unwanted(self, tests: list[PlannedTest], markers: frozenset[str]) -> set[str]:
        """The searches and horizons to deselect, given the markers that `-m` names."""

    def start(self, tests: list[PlannedTest], *, may_stop_early: bool, has_horizons: bool) -> None:
        """Take the selected tests. Every worker sends the same."""

    def ask(self, key: TrialKey, *, test: str, counts: bool) -> Trial:
        """The trial, which may be an error. Only one that `counts` is part of the accuracy."""

    def search_log(self, name: str, arm: str | None, drawn_with: Json) -> SearchLog | None:
        """The examples to run again, or None if Hypothesis is to draw new ones."""

    def can_ask(self, key: TrialKey) -> bool:
        """False where replay has no reply."""

    def finish_search(self, log: SearchLog, *, is_new: bool, error: str | None) -> Search: ...

    def horizon(self, arm: str, operator: str, *, test: str, may_ask: bool) -> Horizon: ...

    def gate(self) -> Verdict | None:
        """The gate's verdict so far, or None if only the end of the run can give one."""
