import functools
import shutil

import pytest

from tests.support import in_process
from tests.support.project import Project
from tests.support.server import Server


@pytest.fixture(autouse=True)
def _no_real_server(monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)


@pytest.fixture
def server():
    server = Server()
    yield server
    server.stop()


@pytest.fixture
def project(tmp_path, server):
    return Project(tmp_path / "suite", server)


@pytest.fixture(params=["responses", "chat"])
def api(request):
    return request.param


@pytest.fixture
def record(tmp_path, server, monkeypatch):
    """Records one trial in this process."""
    monkeypatch.setattr("arithmeval.conversation.client.FIRST_BACK_OFF", 0.001)
    return functools.partial(in_process.ask, tmp_path, mode="record", base_url=server.url)


@pytest.fixture
def replay(tmp_path):
    return functools.partial(in_process.ask, tmp_path)


@pytest.fixture(scope="session")
def recorded(tmp_path_factory):
    server = Server()
    project = Project(tmp_path_factory.mktemp("baseline"), server)
    project.record("--arith-accept", "--arith-cases=6", "-m", "", "--arith-search-budget=10")
    server.stop()
    return project.recording


@pytest.fixture
def night(project, recorded):
    """A project whose baseline has 48 problems, all right, and its searches."""
    shutil.copytree(recorded, project.recording)
    return project
