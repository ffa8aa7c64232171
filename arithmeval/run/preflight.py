"""Before the first request: which tests are wanted, and what they will cost."""

from collections.abc import Callable

from arithmeval.core.errors import Stop
from arithmeval.core.formatting import count
from arithmeval.core.trial import TrialKey
from arithmeval.run.cost import describe_cost, describe_missing
from arithmeval.run.horizons import Horizons
from arithmeval.run.ledger import Ledger
from arithmeval.run.plan import Plan, PlannedTest
from arithmeval.run.sources import Source


class Notices:
    """No request is sent before the user has been told that some will be."""

    def __init__(self, source: Source, announce: Callable[[str], None]) -> None:
        self._source = source
        self._announce = announce
        self._has_asked = False

    def warn(self, warning: str) -> None:
        self._announce(f"Warning: {warning}")

    def asking(self, cost: str) -> None:
        self._announce(f"Asking {self._source.settings.prompting.model}: {cost}.")
        if not self._has_asked:
            self._has_asked = True
            for line in self._source.opening_lines():
                self._announce(line)

    def before_asking(self, plan: Plan, key: TrialKey, learned: list[TrialKey]) -> None:
        """The cost of tests that did not declare their trials."""
        if lacking := _lacking(self._source, learned):
            self.asking(f"{describe_cost(self._source.settings, lacking)} in the {key.arm} arm")
        elif not self._has_asked and _lacking(self._source, [key]):
            self.asking(f"as many requests as {count(len(plan.unfinished), 'test')} call for")


def check(source: Source, plan: Plan, ledger: Ledger, horizons: Horizons, notices: Notices) -> None:
    """Announce the cost, or stop a replay that has no recording at all."""
    for warning in source.settings.warnings:
        notices.warn(warning)
    for ladder in dict.fromkeys(plan.ladders):
        if mismatch := horizons.mismatch(ladder):
            notices.warn(mismatch)
    if not source.asks and source.recording.folder.exists():
        return
    trials = _lacking(source, plan.declared)
    tests = [test for test in plan.tests.values() if not test.may_be_skipped]
    searches = {
        test.name for test in tests if test.kind == "search" and not _is_recorded(source, test)
    }
    ladders = [(ladder, horizons.trials_to_pay_for(ladder)) for ladder in plan.ladders]
    if source.asks:
        unpaid = [(arm, asked) for (arm, _), asked in ladders if asked]
        if cost := describe_cost(source.settings, trials, len(searches), unpaid):
            notices.asking(cost)
        return
    ledger.missing_trials.update(trials)
    ledger.missing_searches.update(searches)
    ledger.missing_horizons.update({ladder: horizons.lacking(ladder) for ladder in plan.ladders})
    if missing := describe_missing(source, plan, ledger):
        raise Stop(missing)


def unwanted(
    source: Source, ledger: Ledger, tests: list[PlannedTest], markers: frozenset[str]
) -> set[str]:
    """Nobody pays for a horizon without naming it, and replay runs those that are recorded."""
    searches = [test for test in tests if test.kind == "search"]
    horizons = [test for test in tests if test.kind == "horizon"]
    left_out = []
    if "search" not in markers:
        # Searches draw problems of their own, which a user who brought a file did not ask for.
        if source.settings.scope.selection.drawn:
            left_out += _of_arms_never_searched(source, searches)
            ledger.unsearched_arms = sorted({str(test.arm) for test in left_out})
            if left_out:
                nodeids = [test.nodeid for test in left_out]
                source.leave_out_searches(nodeids, every_one=left_out == searches)
        else:
            left_out += searches
    if source.asks:
        left_out += horizons * ("horizon" not in markers)
    else:
        unrecorded = [test for test in horizons if not _is_recorded(source, test)]
        # With none recorded, one who names them is told how to record them.
        ledger.selection_pays_for_horizons = "horizon" in markers and unrecorded == horizons
        if not ledger.selection_pays_for_horizons:
            left_out += unrecorded
            ledger.horizon_tests_left_out = len(unrecorded) * ("horizon" in markers)
    return {test.nodeid for test in left_out}


def _of_arms_never_searched(source: Source, searches: list[PlannedTest]) -> list[PlannedTest]:
    """An arm that was accepted, or added, without its searches does not fail the replay."""
    baseline, manifest = source.settings.baseline, source.manifest
    if source.asks or manifest is None:
        return []
    accepted = baseline.searches if baseline else {}
    searched = {
        test.arm for test in searches if test.name in accepted or _is_recorded(source, test)
    }
    return [
        test for test in searches if (baseline or searched) and test.arm not in (None, *searched)
    ]


def _is_recorded(source: Source, test: PlannedTest) -> bool:
    recording = source.recording
    if test.kind == "search":
        return recording.search_path(test.name).exists()
    if test.arm and test.operator:
        return recording.ladder_path(test.arm, test.operator).exists()
    return (recording.folder / "horizons").exists()


def _lacking(source: Source, keys: list[TrialKey]) -> list[TrialKey]:
    usable = (key for key in keys if source.supports(key.arm) and key.arm not in source.refusals)
    return [key for key in usable if not source.recording.holds(key)]
