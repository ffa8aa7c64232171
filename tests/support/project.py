"""A copy of the suite in a folder of its own, driven as a user drives it."""

import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from tests.support import forked

ROOT = Path(__file__).parents[2]
MODEL = "scripted"
# A command that loses its server fails here, and does not go to OpenAI.
NOWHERE = "http://127.0.0.1:9/v1"
# Loading every plugin of the development environment would double each run's time.
QUICK = {
    "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
    "PYTEST_ADDOPTS": "-p arithmeval.plugin -p xdist.plugin -p _hypothesis_pytestplugin",
}


def environment(more=None):
    ours = {k: v for k, v in os.environ.items() if not k.startswith(("OPENAI_", "PYTEST_"))}
    return {**ours, **QUICK, "COLUMNS": "120", "OPENAI_BASE_URL": NOWHERE, **(more or {})}


@dataclass
class Finished:
    status: int
    text: str

    @property
    def summary(self):
        """What arithmeval printed at the end, without pytest's own lines."""
        assert "= arithmeval =" in self.text, self.text
        return re.split(r"\n=+ ", self.text.split("= arithmeval =")[1])[0].lstrip("=\n")

    def command_after(self, words):
        return shlex.split(re.search(rf"{re.escape(words)}\s+(.*)", self.text)[1])


class Project:
    def __init__(self, folder, server=None):
        self.folder = folder
        self.server = server
        self.recording = folder / "cassettes" / MODEL
        shutil.copytree(ROOT / "tests/evals", folder / "tests/evals")
        shutil.copy(ROOT / "conftest.py", folder)
        self.write("pytest.ini", f"[pytest]\ntestpaths = tests/evals\narith_model = {MODEL}\n")

    def write(self, name, text):
        (self.folder / name).write_text(text, encoding="utf-8")

    def append(self, name, text):
        self.write(name, (self.folder / name).read_text(encoding="utf-8") + text)

    def start(self, program, *arguments, env=None):
        # In a background job Ctrl-C is ignored, and the child would inherit that.
        signal.signal(signal.SIGINT, signal.default_int_handler)
        return subprocess.Popen(
            [sys.executable, "-m", program, *map(str, arguments)],
            cwd=self.folder,
            env=environment(env),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )

    def run(self, program, *arguments, env=None):
        words = [program, *map(str, arguments)]
        return Finished(*forked.run(words, self.folder, environment(env)))

    def pytest(self, *arguments, env=None):
        return self.run("pytest", *arguments, env=env)

    def online(self, mode):
        return f"--arith-mode={mode}", f"--arith-base-url={self.server.url}"

    def record(self, *arguments, env=None):
        """Sixteen problems and no searches, unless the arguments say otherwise."""
        small = "--arith-cases=2", "-m", "not search"
        return self.pytest(*self.online("record"), *small, *arguments, env=env)

    def live(self, *arguments, env=None):
        return self.pytest(*self.online("live"), "-m", "not search", *arguments, env=env)

    def replay(self, *arguments, env=None):
        return self.pytest("-m", "not search", *arguments, env=env)

    def paste(self, finished, words):
        """Run the command that was printed after these words."""
        return self.run(*finished.command_after(words))

    def last_run(self):
        return max(self.folder.glob("runs/*-*"))

    def baseline(self):
        return self.json(self.recording / "baseline.json")

    def json(self, name):
        return json.loads((self.folder / name).read_text(encoding="utf-8"))

    def cassettes(self):
        return sorted(path for arm in ("plain", "tool") for path in self.recording.glob(f"{arm}/*"))


def contents(folder):
    return {
        path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()
    }
