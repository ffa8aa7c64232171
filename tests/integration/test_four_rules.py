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
    if item.config.getoption("verbose") == -1 and item is item.session.items[:3][-1]:
        raise KeyboardInterrupt
"""
ENDINGS = {"whole": [], "capped": ["--arith-max-requests=5"], "interrupted": ["-q"]}
SELECTIONS = {
    "all": ["-m", "not search"],
    "accuracy": ["-m", "accuracy"],
    "one arm": ["-m", "not search", "-k", "tool"],
    "horizon": ["-m", "horizon", "-k", "plain and add", "--arith-horizon-budget=16"],
    "empty": ["test_empty.py"],
}
PROBLEMS = {
    "recorded": [],
    "more": ["--arith-cases=2"],
    "fewer": ["--arith-distributions=linear"],
    "tagged and repeated": ["--arith-problems=tagged.csv"],
}
TAGGED = "question,answer,tag\n2 + 3,,small\n4 * 5,,rare\n2 + 3,,small\n70 - 9,,small\n"
ADVICE = re.compile(r"(?m)^To (accept|replay|make it|finish)[^:]*: (.*)$")


def outcomes(results):
    trials = {(each["arm"], each["problem"]): each["outcome"] for each in results["trials"]}
    assert len(trials) == len(results["trials"]), "a conversation counted twice"
    return trials | {
        (each["arm"], each["operator"]): each["beyond"] for each in results["horizons"]
    }


class Suite(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.server = Server()
        self.project = Project(Path(tempfile.mkdtemp()), self.server)
        self.project.append("conftest.py", CTRL_C)
        self.project.write("tagged.csv", TAGGED)
        self.project.write("test_empty.py", "def test_asks_nothing(model): pass")
        self.project.record(
            "--arith-cases=1", "--arith-distributions=linear,gaussian", "--arith-accept"
        )
        self.replayed = self.replay()
        self.advice = []

    def teardown(self):
        self.server.stop()
        shutil.rmtree(self.project.folder)

    def replay(self):
        """The outcome of each trial and horizon that the recording replays, as it always must."""
        ran = self.project.replay("--arith-results=replayed.json")
        assert ran.status == 0, ran.text
        return outcomes(self.project.json("replayed.json"))

    def check_recording(self, *, may_change):
        before, self.replayed = self.replayed, self.replay()
        assert self.replayed.keys() >= before.keys(), "the recording shrank"
        assert may_change or self.replayed == before, "a stopped or failed run changed the replay"

    @rule(
        mode=st.sampled_from(["live", "record"]),
        script=st.sampled_from(sorted(SCRIPTS)),
        ending=st.sampled_from(["whole", "whole", "capped", "interrupted"]),
        selection=st.sampled_from(sorted(SELECTIONS)),
        problems=st.sampled_from(sorted(PROBLEMS)),
        accept=st.booleans(),
    )
    def run(self, mode, script, ending, selection, problems, accept):
        self.server.script = SCRIPTS[script]
        options = [*SELECTIONS[selection], *PROBLEMS[problems], *ENDINGS[ending]]
        if accept:
            options.append("--arith-accept")
        ran = self.project.pytest(*self.project.online(mode), *options, "--arith-results=r.json")
        assert ran.status in (0, 1, 2, 4), ran.text
        found = outcomes(self.project.json("r.json"))
        if ran.status == 0:
            assert found, f"green, though nothing was measured\n{ran.text}"
            assert "error" not in found.values(), ran.text
            assert ending != "interrupted", ran.text
            shared = found.keys() & self.replayed.keys()
            changes = {(self.replayed[key], found[key]) for key in shared}
            assert changes not in ({("correct", "wrong")}, {("above", "below")}), "green on a drop"
        self.check_recording(may_change=ran.status == 0)
        self.advice = ADVICE.findall(ran.text)
        self.status = ran.status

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
        max_examples=3,
        stateful_step_count=8,
        phases=[Phase.generate],
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(seed(1)(Suite), settings=chosen)


def test_the_four_rules_hold_on_each_kind_of_run():
    """So few random steps may miss a kind."""
    suite = Suite()
    steps = [
        ("record", "right", "empty", "recorded", 2),
        ("live", "wrong", "all", "recorded", 1),
        ("record", "right", "horizon", "recorded", 0),
        ("live", "wrong", "horizon", "recorded", 1),
        ("record", "right", "all", "tagged and repeated", 0),
    ]
    try:
        for mode, script, selection, problems, status in steps:
            suite.run(mode, script, "whole", selection, problems, accept=True)
            assert suite.status == status
    finally:
        suite.teardown()
