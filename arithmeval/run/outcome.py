"""Decides how a run ends: its exit status, the reasons for it, and what it may write."""

from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

from arithmeval.core.errors import BadInput
from arithmeval.core.formatting import count
from arithmeval.core.results import Verdict


class Status(IntEnum):
    PASSED = 0
    FAILED = 1
    UNMEASURED = 2
    PYTEST_CRASHED = 3
    BAD_INPUT = 4


class Write(IntEnum):
    """What a run may change in its recording. Each level includes those before it."""

    CASSETTES = 0
    """Replies are paid for, so they are kept however the run ends."""
    NEW_LOGS = 1
    """The logs of searches and horizons that the recording lacks."""
    SCOPE = 2
    """The problems, arms and logs that the recording replays by default."""
    NEW_OUTCOMES = 3
    """The outcomes that the baseline lacks."""
    BASELINE = 4


@dataclass(frozen=True, kw_only=True)
class Facts:
    """What happened in a run, however its tests were written or selected."""

    pytest_status: int = 0
    tests_failed: int = 0
    tests_with_errors: int = 0
    tests_not_run: int = 0
    interrupted: bool = False
    refusals: tuple[str, ...] = ()
    """Options, files and arms that turned out to be unusable."""
    shortfall: str = ""
    """Why the figures cannot be trusted: missing cassettes, a stop, or too many errors."""
    measured: bool = True
    """Whether any test got a reply."""
    unexpected: int = 0
    """Outcomes that the baseline rules out, even if their tests swallowed the failure."""
    gate: Verdict | None = None
    write_errors: tuple[Exception, ...] = ()
    """What kept the run from writing its files, once it had been judged."""
    accept: bool = False
    accept_new: bool = False
    has_baseline: bool = False


class Outcome(NamedTuple):
    status: Status
    reasons: tuple[str, ...]
    may_write: Write
    incomplete: str = ""
    """Why the run did not get to its end. An outage is no regression, so no gate judges it."""


def decide(facts: Facts) -> Outcome:
    outcome = _before_writing(facts)
    for error in facts.write_errors:
        status = Status.BAD_INPUT if isinstance(error, BadInput) else Status.UNMEASURED
        reason = f"Cannot write the results: {error}" if isinstance(error, OSError) else str(error)
        outcome = Outcome(status, (*outcome.reasons, reason), Write.CASSETTES, outcome.incomplete)
    return outcome


def _before_writing(facts: Facts) -> Outcome:
    if facts.refusals:
        return Outcome(Status.BAD_INPUT, facts.refusals, Write.CASSETTES, facts.refusals[0])
    if reason := _why_unmeasured(facts):
        return Outcome(Status.UNMEASURED, (reason,), Write.CASSETTES, reason)
    if facts.gate and not facts.gate.passed:
        return Outcome(Status.FAILED, facts.gate.reasons, Write.CASSETTES)
    status, reasons = _judge_tests(facts)
    if facts.tests_not_run:
        return Outcome(status, reasons, Write.CASSETTES, "It was stopped early.")
    return Outcome(status, reasons, _may_write(facts, status))


def _why_unmeasured(facts: Facts) -> str:
    if facts.interrupted:
        return "The run was interrupted."
    if facts.shortfall or facts.pytest_status:
        return facts.shortfall
    if facts.tests_not_run:
        return f"The run ended with {count(facts.tests_not_run, 'test')} not run."
    if not facts.measured:
        return "Nothing was measured: no selected test got a reply from the model."
    return ""


def _judge_tests(facts: Facts) -> tuple[Status, tuple[str, ...]]:
    if facts.pytest_status:
        status = next((each for each in Status if each == facts.pytest_status), Status.FAILED)
        if not facts.tests_failed:
            return status, (f"pytest ended with status {facts.pytest_status}.",)
        return status, (f"{count(facts.tests_failed, 'test')} failed.",)
    if facts.unexpected:
        outcomes = count(facts.unexpected, "outcome")
        reason = f"No test failed, but the baseline or --arith-strict rules out {outcomes}."
        return Status.FAILED, (reason,)
    return Status.PASSED, ()


def _may_write(facts: Facts, status: Status) -> Write:
    if not facts.measured or status > Status.FAILED:
        return Write.CASSETTES
    # An error is never an accepted outcome, so it need not keep the others from the baseline.
    acceptable = not facts.unexpected and facts.tests_failed <= facts.tests_with_errors
    if acceptable and (facts.accept or facts.accept_new):
        return Write.BASELINE if facts.accept else Write.NEW_OUTCOMES
    # Where no baseline says what to expect, a miss is no sign that the run went wrong.
    if status == Status.PASSED or not facts.has_baseline:
        return Write.SCOPE
    return Write.NEW_LOGS
