"""Finding the base of a change."""

import shlex
import shutil
from dataclasses import replace

import pytest

from arithmeval.core.errors import BadInput
from arithmeval.run.against import open_base
from tests.support import in_process
from tests.support.git import commit, git, new_repository
from tests.support.project import contents

NAME = "a [model]"


@pytest.fixture
def repository(tmp_path):
    """Its suite lies in a subfolder. Only the second commit of main has the recording."""
    folder = new_repository(tmp_path / "origin")
    (folder / ".gitattributes").write_text("suite/cassettes/** export-ignore\n")
    commit(folder)
    (recording := folder / "suite/cassettes" / NAME / "plain").mkdir(parents=True)
    (recording / "1.json").write_text("on main")
    (recording.parent / "recording.json").write_text("{}")
    commit(folder)
    git(folder, "tag", "v1")
    git(folder, "switch", "-c", "topic")
    (recording / "1.json").write_text("on topic")
    commit(folder)
    return folder


def opened(folder, text):
    """What the base holds as its one cassette."""
    settings = in_process.settings(folder / "suite", model="none", cases="1", against="x")
    with open_base(text, replace(settings, folder=folder / "suite/cassettes" / NAME)) as path:
        return path and (path / "plain/1.json").read_text()


def test_a_refs_recording_is_read_without_touching_the_repository(repository):
    (repository / "staged").write_text("work in progress")
    git(repository, "add", "staged")
    before = contents(repository)
    found = [opened(repository, ref) for ref in ("main", "v1", "HEAD", "main~1")]
    assert found == ["on main", "on main", "on topic", None]
    assert contents(repository) == before


def test_a_recording_that_the_change_deleted_is_still_read(repository):
    shutil.rmtree(repository / "suite/cassettes")
    assert opened(repository, "main") == "on main"


def test_a_run_comes_before_a_ref_but_another_folder_does_not(repository, monkeypatch):
    monkeypatch.chdir(repository)
    (repository / "main").mkdir()
    assert opened(repository, "main") == "on main"
    shutil.copytree(repository / "suite/cassettes" / NAME, repository / "main", dirs_exist_ok=True)
    assert opened(repository, "main") == "on topic"


@pytest.mark.parametrize(
    "ref", ["nope", "--help", "main; touch made", "$(touch made)", "main:suite"]
)
def test_a_ref_that_does_not_exist_is_refused_and_stays_text(repository, ref):
    with pytest.raises(BadInput, match="is not a git ref"):
        opened(repository, ref)
    assert not list(repository.rglob("made"))


def test_outside_a_repository(tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path.parent))
    with pytest.raises(BadInput, match="git cannot look for it"):
        opened(tmp_path, "main")


@pytest.mark.parametrize("ref", ["origin/main", "main", "v1", "HEAD~1", None])
def test_a_shallow_clone_gets_the_command_that_fetches_the_ref(repository, tmp_path, ref):
    ref = ref or git(repository, "rev-parse", "main")
    git(tmp_path, "clone", "--depth=1", repository.as_uri(), "clone")
    clone = tmp_path / "clone"
    with pytest.raises(BadInput) as refusal:
        opened(clone, ref)
    git(clone, *shlex.split(str(refusal.value).partition("fetched it: git")[2]))
    assert opened(clone, ref) == "on main"
