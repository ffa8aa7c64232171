"""A real model behind a real Ollama. Opt in with ARITHMEVAL_OLLAMA=1."""

import os
import socket
import subprocess
import sys

import pytest

from tests.support.project import ROOT

pytestmark = pytest.mark.skipif(not os.environ.get("ARITHMEVAL_OLLAMA"), reason="opt-in")
LIMITS = {"responses": "max_output_tokens=32", "chat": "max_tokens=32"}


def test_record_then_replay_with_the_server_stopped(project):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    project.write("few.txt", "2 + 3\n12 * 4\n")
    script = sys.executable, ROOT / "scripts/local_model.py", "135m", f"--port={port}"
    with subprocess.Popen(script, stdout=subprocess.PIPE, text=True) as ollama:
        try:
            assert any(line.startswith("Serving") for line in ollama.stdout)
            for api, limit in LIMITS.items():
                recorded = project.pytest(
                    *("--arith-model=smollm2-135m-instruct", f"--arith-name={api}"),
                    *("--arith-mode=record", f"--arith-base-url=http://127.0.0.1:{port}/v1"),
                    *(f"--arith-api={api}", f"--arith-param={limit}", "--arith-problems=few.txt"),
                    *("--arith-accept", f"--arith-results={api}.json"),
                )
                assert recorded.status == 0, recorded.text
        finally:
            ollama.terminate()
    assert ollama.returncode == 0
    for api in LIMITS:
        assert project.pytest(f"--arith-name={api}", "--arith-results=again.json").status == 0
        trials = project.json("again.json")["trials"]
        assert (len(trials), trials) == (4, project.json(f"{api}.json")["trials"])
