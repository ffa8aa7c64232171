"""Files of every released format open whole.

Each folder in `released/` was made from the scripted server by the release that brought in its
format. Add one for a new format, and never make an old one again.
"""

import json
import shutil
from pathlib import Path

import pytest

from arithmeval.storage.atomic import FORMAT
from arithmeval.storage.results_file import read_results, write_results
from tests.support.project import contents

RELEASED = Path(__file__).parents[1] / "support" / "released"
RECORDED_TESTS = "test_answer or (test_smallest_miss and plain)"


@pytest.fixture(params=range(1, FORMAT + 1))
def released(request):
    return RELEASED / f"format-{request.param}"


def read(path):
    return json.loads(path.read_bytes())


def assert_nothing_lost(old, new):
    for key in "trials", "searches":
        for before, after in zip(old[key], new[key], strict=True):
            assert before.items() <= after.items()


def test_a_recording_replays_as_it_was_made(project, server, released, api):
    server.stop()
    shutil.copytree(released / "cassettes", project.folder / "cassettes")
    old = read(released / f"{api}.json")
    tests = RECORDED_TESTS if old["searches"] else "test_answer"
    ran = project.pytest("--arith-name", api, "-k", tests, "--arith-results=new.json")
    assert (ran.status, len(old["trials"])) == (0, 8), ran.text
    assert_nothing_lost(old, project.json("new.json"))
    assert contents(project.folder / "cassettes") == contents(released / "cassettes")


def test_a_results_file_is_read_whole(released, api, tmp_path):
    write_results(tmp_path / "new.json", read_results(released / f"{api}.json"))
    old, new = read(released / f"{api}.json"), read(tmp_path / "new.json")
    assert_nothing_lost(old, new)
    method = old.keys() - {"format", "trials", "searches"}
    assert {key: new[key] for key in method} == {key: old[key] for key in method}
