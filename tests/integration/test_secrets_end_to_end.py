"""No secret reaches any file or output, wherever it came in, and the recording still replays."""

import pytest

from tests.support.project import contents
from tests.support.server import perfect

KEY = "q7/Zt+key4242Marker"
GATEWAY_TOKEN = "gate77Marker"
PASSWORD = "p@ssMarker"
SECRETS = {"OPENAI_API_KEY": KEY, "OPENAI_CUSTOM_HEADERS": f"X-Gateway: {GATEWAY_TOKEN}"}
ARMS = f'''
import os
import arithmeval

KEY = os.environ.get("OPENAI_API_KEY", "")
HEADERS = os.environ.get("OPENAI_CUSTOM_HEADERS", "")


def chatty(question):
    print("using", KEY)
    return f"I signed in with {{KEY}} and {{HEADERS}}. The answer is 1000000.5"


def look_up(key: str) -> str:
    """Open the ledger."""
    if key != KEY:
        raise ValueError("no way in to postgres://app:{PASSWORD}@db/ledger")
    return f"opened with {{KEY}}"


arithmeval.register(arithmeval.Arm("chatty", agent=chatty))
arithmeval.register(arithmeval.Arm("ledger", system=f"Use the key {{KEY}}", tools=[look_up]))
'''
FAILING_TEST = """
import os

def test_mine():
    print("using", os.environ["OPENAI_API_KEY"])
    raise RuntimeError(os.environ["OPENAI_CUSTOM_HEADERS"])
"""


def passes_on_the_key(asked):
    """A model that gets the key wrong, then right, and answers only if the ledger opened."""
    if not asked.tools:
        return f"{KEY} tells me: {perfect(asked)}"
    if len(asked.outputs) < 2:
        return [f'{{"key": "{KEY if asked.outputs else "wrong"}"}}']
    return f"{asked.problem.result:f}" if asked.outputs[-1] == f"opened with {KEY}" else "No idea."


def outcomes(project, name):
    return [(row["arm"], row["outcome"]) for row in project.json(name)["trials"]]


@pytest.fixture
def leaky(project, server):
    project.append("conftest.py", ARMS)
    project.write("sums.txt", "3 + 4\n")
    server.script = passes_on_the_key
    return project


def test_no_secret_is_stored_or_printed(leaky, server):
    asking = (
        *("--arith-problems=sums.txt", "--arith-arms=plain,chatty,ledger"),
        *(f"--arith-system=You are {KEY}.", f"--arith-note=who={KEY}", "-m", "accuracy"),
    )
    reports = [f"--arith-report=report.{kind}" for kind in ("md", "html", "csv")]
    recorded = leaky.pytest(
        *(*leaky.online("record"), *asking, *reports, "--arith-results=first.json"),
        *("--junitxml=first.xml", "--arith-accept", "-rA", "-vv"),
        env=SECRETS,
    )
    assert recorded.status == 0, recorded.text
    expected = [("chatty", "wrong"), ("ledger", "correct"), ("plain", "correct")]
    assert sorted(outcomes(leaky, "first.json")) == expected
    assert all(KEY in asked.system for asked in server.requests)

    night = leaky.pytest(*leaky.online("live"), *asking, "--arith-history=nights", env=SECRETS)
    assert night.status == 0, night.text

    leaky.write("test_mine.py", FAILING_TEST)
    failed = leaky.pytest("test_mine.py", "--junitxml=mine.xml", "-l", env=SECRETS)
    assert "RuntimeError: X-Gateway: [redacted]" in failed.text

    advised = leaky.pytest(*asking, "--arith-samples=2", env=SECRETS)
    assert '"$OPENAI_API_KEY"' in advised.text

    refused = leaky.pytest(f"--arith-question={KEY}", env=SECRETS)
    assert refused.status == 4

    printed = [recorded, night, failed, advised, refused]
    changed = {"OPENAI_API_KEY": "another9key-Marker"}
    for env, flags in (SECRETS, asking), ({}, ("-m", "accuracy")), (changed, ("-m", "accuracy")):
        printed.append(leaky.pytest(*flags, "--arith-results=again.json", env=env))
        assert printed[-1].status == 0, printed[-1].text
        assert leaky.json("again.json")["trials"] == leaky.json("first.json")["trials"]

    written = {
        str(path): data.decode("utf-8", "replace")
        for path, data in contents(leaky.folder).items()
        if path.suffix not in (".py", ".pyc")
    }
    for name in "report.html", "report.csv", "first.xml", "cassettes/scripted/recording.json":
        assert "[redacted]" in written[name]
    assert any(name.startswith("nights/") for name in written)
    everything = written | {f"output {n}": each.text for n, each in enumerate(printed)}
    assert [name for name, text in everything.items() if "Marker" in text] == []


def test_a_key_that_is_the_answer_changes_no_verdict(record, replay, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "12345678")
    assert record("12345670 + 8", "tool").correct
    assert replay("12345670 + 8", "tool").correct
