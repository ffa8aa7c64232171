"""The suite that `arithmeval run` gives to pytest in this folder, and the process that runs it."""

import os
import pickle
import re
import shlex
import subprocess
import sys
from pathlib import Path
from typing import Any

from arithmeval.cli.shipped import read_suite
from arithmeval.cli.suite import nearest_ini
from arithmeval.run.job import Job, JobResult
from arithmeval.run.outcome import Status

_SKIPPED_FOLDERS = ("cassettes", "runs", "node_modules", "venv", "build", "dist")
_CONFIGURATION = (
    *("pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml"),
    *("pyproject.toml", "tox.ini", "setup.cfg"),
)


def own_settings() -> dict[str, Any]:
    """Our options in this folder's pytest configuration. A folder above it has no say."""
    here = Path.cwd()
    files = (here / name for name in _CONFIGURATION)
    if not any(re.search(rb"arith[_-]", path.read_bytes()) for path in files if path.is_file()):
        return {}
    ini = nearest_ini()
    return ini.parse() if ini and ini.folder == here else {}


def suite_arguments(scratch: Path, *, own_conftest: bool, own_ini: bool) -> list[str]:
    """The words with which pytest finds the tests, and writes nothing of its own to this folder.

    A folder with settings and accuracy tests is a suite. Any other gets the shipped tests.
    """
    # Our modules are imported before pytest starts, too early for their asserts to be rewritten.
    words = ["-p", "arithmeval.plugin", "--assert=plain", "--color=no"]
    words += ["-o", f"cache_dir={scratch / 'cache'}"]
    if own_ini and _has_accuracy_tests(Path.cwd()):
        return words
    suite = scratch / "suite"
    parts = ["tests/evals"] if own_conftest else ["tests/evals", "conftest.py"]
    for name, content in read_suite(*parts).items():
        (suite / name).parent.mkdir(parents=True, exist_ok=True)
        (suite / name).write_bytes(content)
    words.append(f"--confcutdir={suite}")
    if own_conftest:
        words += "-p", "conftest"
    if own_ini:
        return [*words, "-o", f"testpaths={shlex.quote(str(suite))}"]
    (suite / "pytest.ini").write_text("[pytest]\n", encoding="utf-8")
    return [*words, "-o", f"arith_cassettes={Path.cwd() / 'cassettes'}", str(suite)]


def run_jobs(jobs: list[Job], scratch: Path) -> list[JobResult]:
    """Run the jobs in one new process. Ctrl-C lets it end in order, and a second one kills it."""
    sent, received = scratch / "jobs.pickle", scratch / "job_results.pickle"
    sent.write_bytes(pickle.dumps(jobs))
    received.unlink(missing_ok=True)
    words = [sys.executable, "-P", "-m", "arithmeval.plugin.command", str(sent), str(received)]
    environment = os.environ | {"HYPOTHESIS_STORAGE_DIRECTORY": str(scratch / "hypothesis")}
    interrupted = False
    with subprocess.Popen(words, stdin=subprocess.PIPE, env=environment) as process:
        try:
            process.wait()
        except KeyboardInterrupt:
            interrupted = True
            _stop(process)
    if received.exists() and not process.returncode:
        job_results: list[JobResult] = pickle.loads(received.read_bytes())
    else:
        died = f"The process that ran pytest ended early, with status {process.returncode}."
        job_results = [JobResult(notes=[died], requests=None) for _ in jobs]
    for result in job_results if interrupted else ():
        result.interrupted, result.status = True, Status.UNMEASURED
        if not result.run:
            result.notes = ["The run was interrupted."]
    return job_results


def _stop(process: "subprocess.Popen[bytes]") -> None:
    try:
        if process.stdin:
            process.stdin.close()
        process.wait()
    except KeyboardInterrupt:
        process.kill()


def _has_accuracy_tests(folder: Path) -> bool:
    for place, folders, names in os.walk(folder):
        folders[:] = [each for each in folders if each[0] != "." and each not in _SKIPPED_FOLDERS]
        tests = (Path(place, name) for name in names if "test" in name and name.endswith(".py"))
        if any(b"mark.accuracy" in path.read_bytes() for path in tests if path.is_file()):
            return True
    return False
