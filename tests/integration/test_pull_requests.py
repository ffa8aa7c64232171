"""The shipped workflow's own commands, run on pull requests in a git repository."""

import os
import re
import shutil
import subprocess
import sysconfig

import pytest
import yaml

from tests.support.git import commit, git, new_repository
from tests.support.project import ROOT, Project, environment
from tests.support.server import Server

RELEASED = ROOT / "tests/support/released"
PROMPT = "Use the tool on most crates."
ARM = f'''

import arithmeval


def eggs(crates: int) -> int:
    """Count the eggs in so many crates."""
    return crates * 30


arithmeval.register(arithmeval.Arm("bot", system="{PROMPT}", tools=[eggs]))
'''
QUESTIONS = "".join(f"How many eggs are in {n} crates?,{30 * n}\n" for n in range(1, 25))
# The scripted model uses the tool up to this many crates, and guesses beyond.
REACH = {"most": 14, "all": 99, "few": 2}


def model(asked):
    crates = int(re.search(r"\d+", asked.question)[0])
    if not asked.tools:
        return str(30 * crates)
    if asked.outputs:
        return asked.outputs[-1]
    reach = REACH[re.search(r"on (\w+) crates", asked.system)[1]]
    return [f'{{"crates": {crates}}}'] if crates <= reach else "7"


def record(project):
    ran = project.pytest(*project.online("record"), "--arith-accept")
    assert ran.status == 0, ran.text


@pytest.fixture(scope="module")
def origin(tmp_path_factory):
    server = Server(model)
    project = Project(new_repository(tmp_path_factory.mktemp("origin")), server)
    project.append("conftest.py", ARM)
    project.append("pytest.ini", "arith_arms = plain,bot\narith_problems = eggs.csv\n")
    project.append("pytest.ini", "addopts = -m 'not search'\n")
    project.write("eggs.csv", f"question,answer\n{QUESTIONS}")
    record(project)
    commit(project.folder)
    server.stop()
    return project.folder


@pytest.fixture
def branch(origin, project, server):
    """A clone, in which a test makes its change."""
    server.script = model
    shutil.rmtree(project.folder)
    git(origin, "clone", origin, project.folder)
    return project


def edit(project, name, old, new):
    text = (project.folder / name).read_text(encoding="utf-8")
    assert old in text
    project.write(name, text.replace(old, new))


def check(project, *, key=""):
    """Commit the change and run the job's steps. Gives its status and the comment's text."""
    commit(project.folder)
    project.server.requests.clear()
    path = ROOT / ".github/workflows/pull-request.yml"
    job = yaml.safe_load(path.read_text(encoding="utf-8"))["jobs"]["replay"]
    outputs, summary = project.folder.parent / "outputs", project.folder.parent / "summary"
    outputs.write_text("")
    summary.write_text("")
    context = {
        "github.base_ref": "main",
        "vars.ARITH_MODEL": "",
        "vars.OPENAI_BASE_URL": project.server.url,
        "secrets.OPENAI_API_KEY": key,
    }
    runner = {
        "GITHUB_OUTPUT": str(outputs),
        "GITHUB_STEP_SUMMARY": str(summary),
        "PATH": sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"],
    }
    status = 0
    for step in job["steps"]:
        to_record = outputs.read_text().strip().removeprefix("to_record=")
        context["steps.offline.outputs.to_record"] = to_record
        conditions = {
            None: not status,
            "${{ !cancelled() }}": True,
            "steps.offline.outputs.to_record != ''": to_record,
        }
        if "run" in step and step["name"] != "Install" and conditions[step.get("if")]:
            variables = {
                name: re.sub(r"\$\{\{ (.*?) }}", lambda found: context[found[1]], value)
                for name, value in (job["env"] | step.get("env", {})).items()
            }
            # The page takes most of a small run's time, and has tests of its own.
            script = step["run"].replace("--arith-report=report.html", "")
            command = ["bash", "-e", "-c", script]
            ran = subprocess.run(command, cwd=project.folder, env=environment(runner | variables))
            status = status or ran.returncode
    return status, summary.read_text(encoding="utf-8")


def heading(comment):
    title, _, headline, *_ = comment.splitlines()
    return f"{title.removeprefix('## ').partition(':')[0]}. {headline}"


def record_with_prompt(project, crates):
    edit(project, "conftest.py", "on most crates", f"on {crates} crates")
    shutil.rmtree(project.recording / "bot")
    record(project)


def test_no_change(branch, server):
    status, comment = check(branch, key="sk-unused")
    assert (status, server.requests) == (0, [])
    assert heading(comment) == "Passed. The same as origin/main: no difference is shown."


def test_a_better_prompt(branch, server):
    record_with_prompt(branch, "all")
    status, comment = check(branch)
    assert (status, heading(comment)) == (0, "Passed. Better than origin/main in bot.")
    assert "| bot | better | 24 | 58.3% | 100.0% |" in comment
    assert f'system prompt changed from "{PROMPT}"' in comment


def test_a_worse_prompt_fails_though_it_rewrote_the_baseline(branch):
    record_with_prompt(branch, "few")
    status, comment = check(branch)
    assert (status, heading(comment)) == (1, "Failed. Worse than origin/main in bot (overall).")
    assert 'base  "90"\n  now   "7"' in comment


def test_a_bug_in_a_tool_is_run_live_where_there_is_a_key(branch, server):
    edit(branch, "conftest.py", "crates * 30", "crates + 30")
    status, comment = check(branch, key="sk-of-the-repository")
    assert (status, heading(comment)) == (1, "Failed. Worse than origin/main in bot (overall).")
    assert server.requests[0].headers["authorization"] == "Bearer sk-of-the-repository"


@pytest.mark.parametrize(
    ("change", "verdict"),
    [
        (("conftest.py", "crates * 30", "crates + 30"), "Worse than"),
        (("pytest.ini", "addopts", "arith_system = Count with care.\naddopts"), "The same as"),
    ],
    ids=["tool", "set-up"],
)
def test_without_a_key_a_change_that_is_not_recorded_fails_with_the_command(
    branch, server, change, verdict
):
    edit(branch, *change)
    status, comment = check(branch)
    assert (status, comment.splitlines()[0], server.requests) == (1, "## Not judged", [])
    command = re.search(r"cassettes/:\s+(.*)", comment)[1].split()
    pasted = branch.run(*command, env={"OPENAI_BASE_URL": server.url})
    assert pasted.status == 0, pasted.text
    ran = branch.pytest("--arith-rerun", "--arith-against=origin/main")
    assert f"{verdict} origin/main" in ran.summary


def test_a_dropped_arm(branch):
    edit(branch, "pytest.ini", "plain,bot", "plain")
    status, comment = check(branch)
    assert (status, heading(comment)) == (1, "Failed. Missing: the bot arm, which origin/main has.")


def test_a_new_question(branch):
    branch.append("eggs.csv", "How many eggs are in 50 crates?,1500\n")
    record(branch)
    status, comment = check(branch)
    assert status == 0
    assert heading(comment).endswith("no difference is shown. Problems: 1 added.")


def test_a_base_under_xdist_and_one_that_does_not_exist(branch):
    record_with_prompt(branch, "few")
    ran = branch.pytest("-n2", "--arith-against=origin/main", "--arith-results=r.json")
    assert (ran.status, "Worse than origin/main in bot" in ran.text) == (1, True)
    assert branch.json("r.json")["against"] == [
        {"arm": "plain", "verdict": "same", "pairs": 24, "gained": 0, "lost": 0},
        {"arm": "bot", "verdict": "worse", "pairs": 24, "gained": 0, "lost": 12},
    ]
    # Leaving an arm out by a flag does not drop it from the suite.
    assert branch.pytest("--arith-against=origin/main", "--arith-arms=plain").status == 0
    assert branch.pytest("--arith-against=origin/other").status == 4


@pytest.mark.parametrize("base", ["main", RELEASED / "format-1/chat.json"], ids=["ref", "file"])
def test_a_base_of_the_first_released_format(project, base):
    shutil.copytree(RELEASED / "format-1/cassettes/chat", project.recording)
    commit(new_repository(project.folder))
    ran = project.pytest("-m", "accuracy", f"--arith-against={base}", "--arith-results=r.json")
    assert (ran.status, " changed" in ran.text) == (0, False), ran.text
    rows = project.json("r.json")["against"]
    assert [(row["verdict"], row["pairs"] > 0, row["lost"]) for row in rows] == [
        ("same", True, 0)
    ] * 2


def test_a_pull_requests_code_gets_no_token_and_its_text_reaches_no_shell_line():
    text = (ROOT / ".github/workflows/pull-request.yml").read_text(encoding="utf-8")
    workflow = yaml.safe_load(text)
    # YAML reads the key `on` as True. Under this event alone, a fork gets no secret.
    assert (list(workflow[True]), workflow["permissions"]) == (
        ["pull_request"],
        {"contents": "read"},
    )
    assert "permissions" not in workflow["jobs"]["replay"]
    steps = [step for job in workflow["jobs"].values() for step in job["steps"]]
    assert [step["name"] for step in steps if "secrets." in str(step)] == ["Ask the model"]
    assert not [step for step in steps if "${{" in step.get("run", "")]
