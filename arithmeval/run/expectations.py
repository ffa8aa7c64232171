"""What a trial's or a search's outcome means for its test."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from arithmeval.config.settings import Settings
from arithmeval.core.results import Search
from arithmeval.core.tolerance import Tolerance
from arithmeval.core.trial import Trial
from arithmeval.storage.baseline import Baseline


class Ruling(NamedTuple):
    status: Literal["pass", "xfail", "fail"]
    remark: str = ""


@dataclass(frozen=True, kw_only=True)
class Expectations:
    baseline: Baseline | None
    tolerance: Tolerance
    live: bool
    strict: bool
    accept: bool

    @classmethod
    def of(cls, settings: Settings) -> "Expectations":
        return cls(
            baseline=settings.baseline,
            tolerance=settings.tolerance,
            live=settings.mode == "live",
            strict=settings.strict,
            accept=settings.accept,
        )

    @property
    def gated(self) -> bool:
        """Whether the regression gate, and not each test, decides the run."""
        return self.live and self.baseline is not None and not self.strict

    @property
    def regraded(self) -> bool:
        return self.baseline is not None and self.baseline.tolerance != self.tolerance

    def for_trial(self, trial: Trial) -> Ruling:
        accepted = self.baseline.outcome(trial.problem, trial.arm) if self.baseline else None
        return self._rule(missed=not trial.correct, now=trial.outcome, accepted=accepted)

    def for_search(self, search: Search) -> Ruling:
        accepted = None
        if self.baseline and search.name in self.baseline.searches:
            accepted = self.baseline.searches[search.name] or "no miss"
        now = search.smallest_miss or "no miss"
        return self._rule(missed=bool(search.smallest), now=now, accepted=accepted)

    def _rule(self, *, missed: bool, now: str, accepted: str | None) -> Ruling:
        if missed and self.strict:
            return Ruling("fail")
        if (
            self.accept
            or self.gated
            or self.regraded
            or (self.live and not missed)
            or now == accepted
        ):
            return Ruling("xfail" if missed else "pass")
        if accepted is None:
            return Ruling("fail" if missed else "pass")
        return Ruling("fail", f"The baseline has {accepted}, but this run has {now}.")
