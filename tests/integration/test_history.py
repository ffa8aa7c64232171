"""Live runs with a history, from the first night to the trend."""

from tests.support.server import failure, perfect, wrong_when

# Six of the 24 problems: too few for one night's gate, which then judges two arms in slices.
NO_DIVISION = wrong_when(lambda asked: asked.arm == "tool" and asked.problem.operator == "/")
HISTORY = "--arith-history=nights"


def test_a_lasting_drop_fails_until_it_is_promoted(project, server):
    assert project.record("--arith-accept", "--arith-cases=3").status == 0
    assert [project.live(HISTORY).status for _ in range(2)] == [0, 0]
    server.script, server.version = NO_DIVISION, "scripted-2"
    assert project.live(HISTORY).status == 0
    second = project.live(HISTORY, "--arith-report=summary.md")
    assert second.status == 1
    for text in second.text, (project.folder / "summary.md").read_text(encoding="utf-8"):
        assert "earlier nights in the tool arm, divide: -100.0 points" in text
        assert "(run 3)." in text
    assert project.run(*second.command_after("To make it the baseline:")).status == 0
    assert project.live(HISTORY).status == 0
    (project.folder / "nights/night-torn.json").write_text('{"format": 1, "rec')
    assert project.run("arithmeval", "report", "nights", "-o", "trend.md").status == 0
    text = (project.folder / "trend.md").read_text(encoding="utf-8")
    for words in (
        "4 passed, 1 failed",
        "a new baseline accepted it",
        "New model version: scripted-2",
        "Promoted baseline",
        "night-torn.json is damaged",
    ):
        assert words in text


def test_a_stopped_night_is_kept_and_finishing_it_replaces_it(project, server):
    assert project.record("--arith-accept", "--arith-cases=1").status == 0
    server.script = lambda asked: (
        perfect(asked) if len(server.requests) < 30 else failure(401, "no")
    )
    stopped = project.live(HISTORY, "--arith-concurrency=1")
    (path,) = project.folder.glob("nights/*")
    assert (stopped.status, bool(project.json(path)["incomplete"])) == (2, True)
    server.script = perfect
    assert project.run(*stopped.command_after("To finish this run:")).status == 0
    assert (list(project.folder.glob("nights/*")), project.json(path)["incomplete"]) == ([path], "")
    assert project.replay(HISTORY).status == 0
    assert list(project.folder.glob("nights/*")) == [path]
