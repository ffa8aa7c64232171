"""Live runs, the gate, and promotion."""

import pytest

from tests.support.project import contents
from tests.support.server import failure, perfect, wrong_when

DEAD_DIVISION = wrong_when(lambda asked: asked.arm == "tool" and asked.problem.operator == "/")


def test_noise_passes_and_leaves_the_recording_alone(night, server, recorded):
    server.script = wrong_when(lambda _: len(server.requests) in (3, 9))
    server.version = "scripted-2"
    ran = night.live()
    assert (ran.status, len(server.requests)) == (0, 144)
    assert "would be detected" in ran.summary
    assert "another model version: scripted-2" in ran.summary
    assert contents(night.recording) == contents(recorded)


@pytest.mark.parametrize("workers", ["0", "2"])
def test_a_dead_operator_fails_and_can_be_replayed(night, server, workers):
    server.script = DEAD_DIVISION
    ran = night.live("-n", workers, "--arith-report=summary.md")
    assert (ran.status, "1 failed" in ran.text) == (1, True)
    for text in (ran.text, (night.folder / "summary.md").read_text()):
        assert "Drop in the tool arm, divide: -100.0 points" in text
        assert "Right before and missed now" in text
    server.stop()
    replayed = night.run(*ran.command_after("To replay this run:"), "-m", "accuracy")
    assert (replayed.status, "12 xfailed" in replayed.text) == (0, True)


def test_promotion_replaces_the_baseline_and_keeps_the_searches(night, server):
    server.script = DEAD_DIVISION
    command = night.live().command_after("To make it the baseline:")
    assert night.run(*command).status == 0
    replayed = night.pytest()
    assert (replayed.status, "12 xfailed" in replayed.text) == (0, True)
    assert night.live().status == 0


def test_a_run_that_is_not_whole_is_not_promoted(night, recorded):
    assert night.live("--arith-max-requests=30", "--arith-accept").status == 2
    refused = night.run("arithmeval", "promote", next(night.folder.glob("runs/scripted-*")))
    assert (refused.status, "To complete it" in refused.text) == (4, True)
    assert contents(night.recording) == contents(recorded)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--arith-seed=9"], "other problems"),
        (["--arith-rel-tol=1e-3"], "cannot be compared"),
        (["-m", "regression"], "nothing to compare"),
        (["--arith-name=other", "--arith-cases=1"], "has no baseline"),
    ],
)
def test_the_gate_is_never_falsely_green(night, arguments, words):
    ran = night.live(*arguments)
    assert (ran.status, words in ran.text) == (1, True)


def test_a_floor(night, server):
    server.script = wrong_when(lambda asked: asked is server.requests[0])
    ran = night.live("--arith-floor=plain=1", "--arith-concurrency=1")
    assert (ran.status, "below its floor" in ran.text) == (1, True)


def test_one_error_is_left_out_and_shown(night, server):
    server.script = lambda asked: (
        failure(400, "odd") if asked is server.requests[0] else perfect(asked)
    )
    ran = night.live("--arith-concurrency=1")
    assert (ran.status, "1 error, left out" in ran.summary) == (0, True)


def test_an_outage_ends_the_run_early_and_is_no_regression(night, server):
    server.script = lambda _: failure(400, "odd")
    ran = night.live("--arith-report=summary.md", "--arith-report=report.html")
    assert (ran.status, "Drop" in ran.text) == (2, False)
    assert "HTTP 400: odd" in (night.folder / "summary.md").read_text(encoding="utf-8")
    assert len(server.requests) < 20


def test_a_search_never_fails_a_live_run_with_a_baseline(night, server):
    server.script = wrong_when(lambda _: True)
    ran = night.live("-m", "search", "-k", "smallest and plain", "--arith-search-budget=10")
    assert (ran.status, "2 xfailed" in ran.text) == (0, True)
