"""`python -m program` in a new process, forked from one that has done the slow imports."""

import multiprocessing
import os
import runpy
import sys
import tempfile
from pathlib import Path

_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(["tests.support.preloaded"])


def run(words, folder, environment):
    """The exit status, and all that was printed."""
    with tempfile.NamedTemporaryFile() as output:
        process = _FORKS.Process(target=_main, args=(words, folder, environment, output.name))
        process.start()
        process.join(timeout=300)
        process.kill()
        return process.exitcode, Path(output.name).read_text(encoding="utf-8")


def _main(words, folder, environment, output):
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    with open(output, "ab") as file:
        os.dup2(file.fileno(), 1)
        os.dup2(file.fileno(), 2)
    sys.argv = words
    sys.path.insert(0, str(folder))
    runpy.run_module(words[0], run_name="__main__", alter_sys=True)
