"""Any mix of commands, selections, faults and interruptions keeps the four rules of a run."""

import re
import shlex
import shutil
import tempfile
from pathlib import Path

from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, precondition, rule, run_state_machine_as_test

from tests.support.project import Project
from tests.support.server import Server, failure, perfect, wrong_when

SCRIPTS = {
    "right": perfect,
    "wrong": wrong_when(lambda _: True),
    "failing": lambda asked: (
        failure(400, "odd") if asked.problem.operator == "*" else perfect(asked)
    ),
}
CTRL_C = """
def pytest_runtest_teardown(item):
    if item.config.getoption("verbose") == -1 and item is item.session.items[2]:
        raise KeyboardInterrupt
"""
ENDINGS = {"whole": [], "capped": ["--arith-max-requests=5"], "interrupted": ["-q"]}
SELECTIONS = [("-m", "not search"), ("-m", "accuracy"), ("-m", "not search", "-k", "tool")]
ADVICE = re.compile(r"(?m)^To (accept|replay|make it|finish)[^:]*: (.*)$")


class Suite(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.server = Server()
        self.project = Project(Path(tempfile.mkdtemp()), self.server)
        self.project.append("conftest.py", CTRL_C)
        self.project.record(
            "--arith-cases=1", "--arith-distributions=linear,gaussian", "--arith-accept"
        )
        self.replayed = self.replay()
        self.advice = []

    def teardown(self):
        self.server.stop()
        shutil.rmtree(self.project.folder)

    def replay(self):
        """The outcome of each trial that the recording replays, which it must always do."""
        ran = self.project.replay("--arith-results=replayed.json")
        assert ran.status == 0, ran.text
        trials = self.project.json("replayed.json")["trials"]
        return {(each["arm"], each["problem"]): each["outcome"] for each in trials}

    def check_recording(self, *, may_change):
        before, self.replayed = self.replayed, self.replay()
        assert self.replayed.keys() >= before.keys(), "the recording shrank"
        assert may_change or self.replayed == before, "a stopped or failed run changed the replay"

    @rule(
        mode=st.sampled_from(["live", "record"]),
        script=st.sampled_from(sorted(SCRIPTS)),
        ending=st.sampled_from(["whole", "whole", "capped", "interrupted"]),
        selection=st.sampled_from(SELECTIONS),
        size=st.sampled_from([[], ["--arith-cases=2"], ["--arith-distributions=linear"]]),
        accept=st.booleans(),
    )
    def run(self, mode, script, ending, selection, size, accept):
        self.server.script = SCRIPTS[script]
        baseline = self.project.baseline()["trials"]
        options = *selection, *size, *ENDINGS[ending], *["--arith-accept"] * accept
        ran = self.project.pytest(*self.project.online(mode), *options, "--arith-results=r.json")
        assert ran.status in (0, 1, 2, 4), ran.text
        trials = self.project.json("r.json")["trials"]
        keys = [f"{each['arm']}: {each['problem']}" for each in trials]
        assert len(keys) == len(set(keys)), "a conversation counted twice"
        if ran.status == 0:
            outcomes = [each["outcome"] for each in trials]
            assert outcomes, ran.text
            assert "error" not in outcomes, ran.text
            assert ending != "interrupted", ran.text
            all_lost = {baseline.get(key) for key in keys} == {
                "correct"
            } and "correct" not in outcomes
            assert accept or not all_lost, "green on a drop"
        self.check_recording(may_change=ran.status == 0)
        self.advice = ADVICE.findall(ran.text)

    @precondition(lambda self: self.advice)
    @rule(data=st.data())
    def paste(self, data):
        purpose, command = data.draw(st.sampled_from(self.advice))
        self.server.script = perfect
        self.server.requests.clear()
        words = [
            word for word in shlex.split(command) if word != "--arith-accept" or purpose != "finish"
        ]
        ran = self.project.run(*words)
        # A finished night may still fail its gate, but it is measured.
        assert ran.status in ((0, 1) if purpose == "finish" else (0,)), f"{command}\n{ran.text}"
        assert self.server.repeats() == 0
        assert purpose == "finish" or not self.server.requests, "it paid for what was there"
        self.check_recording(may_change=purpose in ("accept", "make it"))
        self.advice = []

    @precondition(lambda self: any(self.project.folder.glob("runs/*-*")))
    @rule()
    def promote(self):
        ran = self.project.run("arithmeval", "promote", self.project.last_run())
        assert ran.status in (0, 4), ran.text
        self.check_recording(may_change=ran.status == 0)
        self.advice = []


def test_the_four_rules_hold():
    # Each step takes two processes, so there is no time to shrink.
    chosen = settings(
        max_examples=5,
        stateful_step_count=8,
        phases=[Phase.generate],
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(seed(1)(Suite), settings=chosen)
