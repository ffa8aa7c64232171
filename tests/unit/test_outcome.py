"""The truth table of a run's outcome."""

import itertools
from dataclasses import fields

import pytest

from arithmeval.core.errors import BadInput
from arithmeval.core.results import Verdict
from arithmeval.run.outcome import Facts, Status, Write, decide

FELL = Verdict(status=1, reasons=("It fell.",))
A_MISS = {"pytest_status": 1, "tests_failed": 1}
AN_ERROR = A_MISS | {"tests_with_errors": 1}


@pytest.mark.parametrize(
    ("facts", "status", "may_write", "words"),
    [
        ({}, 0, Write.SCOPE, ""),
        ({"gate": Verdict()}, 0, Write.SCOPE, ""),
        ({"accept": True}, 0, Write.BASELINE, ""),
        ({"accept_new": True}, 0, Write.NEW_OUTCOMES, ""),
        (A_MISS, 1, Write.SCOPE, "1 test failed"),
        (A_MISS | {"has_baseline": True}, 1, Write.NEW_LOGS, "1 test failed"),
        (A_MISS | {"has_baseline": True, "accept": True}, 1, Write.NEW_LOGS, "1 test failed"),
        (AN_ERROR | {"accept": True}, 1, Write.BASELINE, "1 test failed"),
        (A_MISS | {"tests_not_run": 5, "accept": True}, 1, Write.CASSETTES, "1 test failed"),
        (A_MISS | {"measured": False}, 1, Write.CASSETTES, "1 test failed"),
        ({"unexpected": 2, "has_baseline": True}, 1, Write.NEW_LOGS, "rules out 2 outcomes"),
        ({"gate": FELL, "accept": True}, 1, Write.CASSETTES, "It fell."),
        ({"interrupted": True, "accept": True}, 2, Write.CASSETTES, "interrupted"),
        (A_MISS | {"shortfall": "No key."}, 2, Write.CASSETTES, "No key."),
        ({"shortfall": "No key.", "gate": FELL}, 2, Write.CASSETTES, "No key."),
        ({"tests_not_run": 3}, 2, Write.CASSETTES, "3 tests not run"),
        ({"measured": False}, 2, Write.CASSETTES, "Nothing was measured"),
        ({"pytest_status": 3, "accept": True}, 3, Write.CASSETTES, "pytest ended with status 3"),
        ({"refusals": ("Bad arm.",), "interrupted": True}, 4, Write.CASSETTES, "Bad arm."),
        ({"write_errors": (OSError("Full"),), "accept": True}, 2, Write.CASSETTES, "write the"),
        (A_MISS | {"write_errors": (BadInput("A loss."),)}, 4, Write.CASSETTES, "failed. A loss."),
    ],
)
def test_the_outcome(facts, status, may_write, words):
    outcome = decide(Facts(**facts))
    assert (outcome.status, outcome.may_write) == (status, may_write)
    assert words in " ".join(outcome.reasons)
    assert bool(outcome.reasons) == bool(status)


def test_only_a_run_with_nothing_against_it_passes_or_is_accepted():
    against = {
        "pytest_status": 1,
        "tests_not_run": 1,
        "interrupted": True,
        "refusals": ("no",),
        "shortfall": "no",
        "measured": False,
        "unexpected": 1,
        "gate": FELL,
        "write_errors": (OSError(),),
    }
    neutral = {"tests_failed": 1, "tests_with_errors": 1}
    neutral |= {"accept": True, "accept_new": True, "has_baseline": True}
    changes = against | neutral
    assert changes.keys() == {each.name for each in fields(Facts)}
    for chosen in itertools.product([False, True], repeat=len(changes)):
        facts = dict(itertools.compress(changes.items(), chosen))
        outcome, objections = decide(Facts(**facts)), facts.keys() & against.keys()
        assert (outcome.status == Status.PASSED) == (not objections), facts
        if outcome.may_write >= Write.NEW_OUTCOMES:
            assert objections <= {"pytest_status"}, facts
            assert facts.keys() & {"accept", "accept_new"}, facts
