"""A real model behind a real Ollama. Opt in with ARITHMEVAL_OLLAMA=1."""

import json
import os
import socket
import subprocess
import sys
import urllib.request
from contextlib import contextmanager

import pytest

from tests.support.project import ROOT

pytestmark = pytest.mark.skipif(not os.environ.get("ARITHMEVAL_OLLAMA"), reason="opt-in")
MODEL = "smollm2-135m-instruct"
LIMITS = {"responses": "max_output_tokens=32", "chat": "max_tokens=32"}


@contextmanager
def serving():
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    script = sys.executable, ROOT / "scripts/local_model.py", "135m", f"--port={port}"
    with subprocess.Popen(script, stdout=subprocess.PIPE, text=True) as ollama:
        try:
            assert any(line.startswith("Serving") for line in ollama.stdout)
            yield f"http://127.0.0.1:{port}"
        finally:
            ollama.terminate()
    assert ollama.returncode == 0


def generate(url, prompt, **options):
    options |= {"temperature": 0, "num_predict": 16}
    body = {"model": MODEL, "prompt": prompt, "raw": True, "stream": False, "options": options}
    with urllib.request.urlopen(f"{url}/api/generate", json.dumps(body).encode()) as reply:
        return json.load(reply)


def test_the_model_reads_its_own_tokens_and_may_repeat_them():
    repeating = "0.0003433 * 0.0526 ="
    with serving() as url:
        # In SmolLM2's tokenizer.json these are 8, " *", " (-", 2 and ")".
        assert generate(url, "8 * (-2)")["prompt_eval_count"] == 5
        penalties = {}, {"repeat_penalty": 1}, {"repeat_penalty": 1.1}
        ours, free, held = (generate(url, repeating, **each)["response"] for each in penalties)
    assert ours == free != held


def test_record_then_replay_with_the_server_stopped(project):
    project.write("few.txt", "2 + 3\n12 * 4\n")
    with serving() as url:
        for api, limit in LIMITS.items():
            recorded = project.pytest(
                *(f"--arith-model={MODEL}", f"--arith-name={api}"),
                *("--arith-mode=record", f"--arith-base-url={url}/v1"),
                *(f"--arith-api={api}", f"--arith-param={limit}", "--arith-problems=few.txt"),
                *("--arith-accept", f"--arith-results={api}.json"),
            )
            assert recorded.status == 0, recorded.text
    for api in LIMITS:
        assert project.pytest(f"--arith-name={api}", "--arith-results=again.json").status == 0
        trials = project.json("again.json")["trials"]
        assert (len(trials), trials) == (4, project.json(f"{api}.json")["trials"])
