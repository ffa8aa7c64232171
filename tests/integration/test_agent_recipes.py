"""The examples in docs/arms.md, run as a user runs them."""

import re
from importlib.util import find_spec

import pytest

from tests.support.project import ROOT, contents

RECIPES = re.findall(r"```python\n(.*?)```", (ROOT / "docs/arms.md").read_text("utf-8"), re.DOTALL)
FINANCE = '''
import json, pathlib, generators

TOOLS = [{"type": "function", "name": "spreadsheet", "parameters": {"properties": {"formula": {}}}}]

def spreadsheet(formula: str) -> str:
    """Work out a formula."""
    pathlib.Path("ran").touch()
    return f"{generators.restore(formula).result:f}"

def run_call(call):
    output = spreadsheet(**json.loads(call.arguments))
    return {"type": "function_call_output", "call_id": call.call_id, "output": output}
'''
ARMS = ["bot", "clerk", "teller", "broker"]


def test_the_recipes_are_short():
    assert [re.search(r'Arm\("(\w+)"', each)[1] for each in RECIPES] == ARMS
    assert max(each.count("\n") for each in RECIPES) < 15


def test_each_recipe_records_replays_and_reruns_under_xdist(project, server):
    for framework in "pydantic_ai", "agents":
        if not find_spec(framework):
            pytest.skip(f"{framework} is not installed")
    project.write("finance.py", FINANCE)
    project.append("conftest.py", "\n".join(RECIPES))
    chosen = f"--arith-arms={','.join(ARMS)}", "--arith-cases=1", "--arith-distributions=integer"
    recorded = project.record(*chosen, "--arith-accept", "-n2", "--arith-results=recorded.json")
    assert recorded.status == 0, recorded.text
    trials = project.json("recorded.json")["trials"]
    assert {each["arm"] for each in trials} == set(ARMS)
    for each in trials:
        assert (each["outcome"], each["requests"], each["input_tokens"]) == ("correct", 2, 40)
        assert [call["output"] for step in each["steps"] for call in step["calls"]] == [
            each["reply"]
        ]
    server.stop()
    before = contents(project.recording)
    for rerun in [], ["--arith-rerun"]:
        (project.folder / "ran").unlink(missing_ok=True)
        ran = project.replay(*rerun, "-n2", "--arith-results=again.json")
        assert ran.status == 0, ran.text
        assert project.json("again.json")["trials"] == trials
        assert (project.folder / "ran").exists() == bool(rerun)
    assert contents(project.recording) == before
