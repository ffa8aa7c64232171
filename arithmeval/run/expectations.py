"""What a trial's or a search's outcome means for its test."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple, Self

from arithmeval.config.settings import Settings
from arithmeval.core.results import Results, Search
from arithmeval.core.tolerance import Tolerance
from arithmeval.core.trial import Trial
from arithmeval.grading.grade import GRADING
from arithmeval.storage.baseline import Baseline

_NO_MISS = "no miss"


class TestOutcome(NamedTuple):
    status: Literal["pass", "xfail", "fail"]
    remark: str = ""


@dataclass(frozen=True, kw_only=True)
class Expectations:
    baseline: Baseline | None
    tolerance: Tolerance
    fresh: bool
    """The replies are not those that the baseline was made from."""
    strict: bool
    accept: bool
    accept_new: bool
    """Outcomes that the baseline lacks are accepted, and the others are judged as usual."""
    gated: bool
    """The gate, and not each test, decides the run."""

    @classmethod
    def of(cls, settings: Settings) -> Self:
        options = settings.options
        has_base = bool(settings.baseline or options.against)
        return cls(
            baseline=settings.baseline,
            tolerance=settings.tolerance,
            fresh=settings.is_live,
            strict=options.strict,
            accept=options.accept,
            accept_new=settings.accept_new,
            gated=settings.is_live and has_base and not options.strict,
        )

    @cached_property
    def other_tolerance(self) -> bool:
        return self.baseline is not None and self.baseline.tolerance != self.tolerance

    def graded_otherwise(self, entry: str) -> bool:
        """Whether the baseline's entry comes from another grading or tolerance."""
        if self.baseline is None or self.fresh:
            return False
        return self.other_tolerance or self.baseline.grading != GRADING or entry in self._stale

    @cached_property
    def _stale(self) -> frozenset[str]:
        return frozenset(self.baseline.stale if self.baseline else ())

    def for_trial(self, trial: Trial) -> TestOutcome:
        entry = str(trial.key)
        accepted = self.baseline.trials.get(entry) if self.baseline else None
        return self._compare(entry, missed=not trial.correct, now=trial.outcome, accepted=accepted)

    def for_search(self, search: Search) -> TestOutcome:
        now, accepted = search.smallest_miss or _NO_MISS, self._accepted_search(search)
        return self._compare(search.name, missed=bool(search.smallest), now=now, accepted=accepted)

    def ruled_out(self, results: Results) -> int:
        """Count the outcomes that fail the run, whatever their tests made of them."""
        searches = (self.for_search(each) for each in results.searches if not each.error)
        return sum(bool(e.remark) for e in (*map(self.for_trial, results.measured), *searches))

    def new_outcomes(self, results: Results) -> Baseline:
        """The run's outcomes that the baseline has no entry for."""
        known = self.baseline or Baseline.of(self.tolerance, [], [])
        return Baseline.of(
            self.tolerance,
            (each for each in results.trials if str(each.key) not in known.trials),
            (each for each in results.searches if each.name not in known.searches),
        )

    def differs_from_baseline(self, results: Results) -> bool:
        new = self.new_outcomes(results)
        unaccepted = (new.trials or new.searches) and not self.accept_new
        return bool(unaccepted or self.ruled_out(results))

    def regraded(self, trials: list[Trial], searches: list[Search]) -> list[str]:
        """A line for each outcome that differs from the baseline's, and is let pass."""
        accepted = self.baseline.trials if self.baseline else {}
        pairs = [
            (entry := str(each.key), accepted.get(entry), str(each.outcome)) for each in trials
        ]
        found = (each for each in searches if not each.error)
        changes = [
            *pairs,
            *((s.name, self._accepted_search(s), s.smallest_miss or _NO_MISS) for s in found),
        ]
        return [
            f"{entry} was {old}, and is now {new}"
            for entry, old, new in changes
            if old not in (None, new) and self.graded_otherwise(entry)
        ]

    def _accepted_search(self, search: Search) -> str | None:
        if self.baseline is None or search.name not in self.baseline.searches:
            return None
        return self.baseline.searches[search.name] or _NO_MISS

    def _compare(self, entry: str, *, missed: bool, now: str, accepted: str | None) -> TestOutcome:
        if missed and self.strict:
            return TestOutcome("fail", "Under --arith-strict every miss fails.")
        unjudged = self.accept or self.gated or self.other_tolerance or (self.fresh and not missed)
        if now == accepted or unjudged or (accepted and self.graded_otherwise(entry)):
            return TestOutcome("xfail" if missed else "pass")
        if accepted is None:
            return TestOutcome("pass" if not missed else "xfail" if self.accept_new else "fail")
        return TestOutcome("fail", f"The baseline has {accepted}, but this run has {now}.")
