"""The exit status, from what was really asked, however the tests were written or selected."""

from dataclasses import replace
from typing import NamedTuple

from arithmeval.core.errors import BadInput
from arithmeval.core.formatting import count
from arithmeval.core.results import Verdict
from arithmeval.core.trial import Trial
from arithmeval.run.ledger import Ledger
from arithmeval.run.regression import MAX_ERROR_SHARE

PASSED, FAILED, UNMEASURED, BAD_INPUT = 0, 1, 2, 4


class Session(NamedTuple):
    """What pytest knows at its end."""

    status: int = PASSED
    tests_failed: int = 0
    interrupted: bool = False


def why_stopped(
    session: Session, ledger: Ledger, *, unfinished: int, missing: str
) -> Verdict | None:
    """The verdict on a run whose figures cannot be trusted, or None if they can."""
    refused = list(ledger.refusals.values())
    if isinstance(ledger.stop, BadInput):
        refused.append(str(ledger.stop))
    if refused:
        return Verdict(status=BAD_INPUT, reasons=tuple(refused))
    reason = _why_unmeasured(session, ledger, unfinished, missing)
    return Verdict(status=UNMEASURED, reasons=(reason,)) if reason else None


def decide(
    session: Session, stopped: Verdict | None, gate: Verdict | None, *, unexpected: int
) -> Verdict:
    """Status 0 means that something was measured, with few errors, and that the gate was met.

    An `unexpected` outcome counts even if its test was marked xfail or swallowed the failure.
    """
    verdict = stopped or gate or Verdict()
    if verdict.passed and session.status != PASSED:
        reason = f"{count(session.tests_failed, 'test')} failed."
        return replace(verdict, status=session.status, reasons=(reason,))
    if verdict.passed and unexpected:
        outcomes = count(unexpected, "outcome")
        reason = f"No test failed, but the baseline or --arith-strict rules out {outcomes}."
        return replace(verdict, status=FAILED, reasons=(reason,))
    return verdict


def too_many_errors(errors: int, trials: int) -> str | None:
    if errors <= MAX_ERROR_SHARE * trials:
        return None
    return (
        f"More than {MAX_ERROR_SHARE:.0%} of the {count(trials, 'trial')} ended in errors, "
        "so this run says nothing reliable about the model."
    )


def errors_beyond_limit(ledger: Ledger, counted: list[Trial]) -> str | None:
    """The counted trials have the limit to themselves too, so that no search can dilute it."""
    for trials in counted, [*counted, *ledger.uncounted.values()]:
        errors = [each for each in trials if not each.measured and each.key not in ledger.excused]
        if reason := too_many_errors(len(errors), len(trials)):
            return f"{reason} Last: {errors[-1].error}"
    searches = list(ledger.searches.values())
    if searches and not counted and all(each.error for each in searches):
        return f"Every search ended in an error. Last: {searches[-1].error}"
    return None


def _why_unmeasured(session: Session, ledger: Ledger, unfinished: int, missing: str) -> str | None:
    if session.interrupted:
        return "The run was interrupted."
    if reason := missing or (ledger.stop and str(ledger.stop)):
        return reason
    counted = ledger.trials()
    if reason := errors_beyond_limit(ledger, counted):
        return reason
    if session.status != PASSED:
        return None
    if unfinished:
        return f"The run ended with {count(unfinished, 'test')} not run."
    if not ledger.measured_something():
        return "Nothing was measured: no selected test got a reply from the model."
    return None
