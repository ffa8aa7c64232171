"""A server's failure is never recorded, and never scored against the model."""

import pytest

from arithmeval.conversation import client
from arithmeval.conversation.throttle import Throttle
from arithmeval.core.errors import Stop, ToolsUnsupported
from tests.support.server import HANG_UP, Raw, failure, perfect

PASSING = [failure(429, "slow down"), failure(500, "oops"), Raw(b"<h1>busy</h1>", 503), HANG_UP]


@pytest.fixture(autouse=True)
def _only_replies_are_recorded(tmp_path):
    yield
    assert all('"code":200' in path.read_text() for path in tmp_path.rglob("add_*"))


@pytest.mark.parametrize("fault", PASSING)
def test_a_failure_that_passes_is_retried(server, record, api, fault):
    server.script = lambda asked: fault if len(server.requests) < 3 else perfect(asked)
    assert record(api=api).correct
    assert len(server.requests) == 3


@pytest.mark.parametrize("fault", PASSING)
def test_a_failure_that_stays_is_an_error(server, record, api, fault, tmp_path):
    server.script = lambda _: fault
    assert record(api=api).outcome == "error"
    assert 1 < len(server.requests) <= 8
    assert not list(tmp_path.rglob("*.json"))


def test_a_timeout(server, record, api):
    server.delay = 1
    assert "--arith-timeout" in record(api=api, timeout="0.05").error


def test_retry_after_is_obeyed_by_every_thread(server, record, monkeypatch):
    pauses = []
    monkeypatch.setattr(Throttle, "back_off", lambda _, s, everyone: pauses.append((s, everyone)))
    limited = failure(429, "wait", {"retry-after": "7"})
    server.script = lambda asked: perfect(asked) if pauses else limited
    assert record().correct
    assert pauses == [(7, True)]


@pytest.mark.parametrize(
    ("fault", "advice"),
    [
        (failure(429, "pay up", type="insufficient_quota", code=None), "out of quota"),
        (failure(401, "no"), "OPENAI_API_KEY"),
        (failure(403, "no"), "OPENAI_API_KEY"),
        (failure(400, "It does not exist.", code="model_not_found"), "no model 'scripted'"),
        (failure(404, "model 'scripted' not found"), "no model 'scripted'"),
        (Raw(b"404 page not found", 404), r"127\.0\.0\.1.*--arith-api.*/v1"),
        (failure(400, "Unsupported", param="temperature"), "parameter 'temperature'"),
        (Raw([{"error": {"message": "API key not valid"}}], 400), "API key not valid"),
    ],
)
def test_a_failure_that_cannot_pass_stops_at_once(server, record, api, fault, advice):
    server.script = lambda _: fault
    with pytest.raises(Stop, match=advice):
        record(api=api, param=["temperature=0"])
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ({"error": "overloaded"}, "overloaded"),
        ({"error": {"message": "overloaded"}}, "overloaded"),
        ([{"error": {"message": "overloaded"}}], "overloaded"),
        ({"choices": []}, "choices"),
        (b"<html>Sign in</html>", "Sign in"),
    ],
)
def test_a_success_that_holds_no_reply(server, record, api, body, words):
    server.script = lambda _: Raw(body)
    trial = record(api=api)
    assert trial.outcome == "error"
    assert words in trial.error


def test_a_reply_over_the_limit(server, record, monkeypatch):
    monkeypatch.setattr(client, "MAX_REPLY_BYTES", 1000)
    server.script = lambda _: "7" * 2000
    assert "over the limit" in record().error


def test_no_tools(server, record, api):
    server.script = lambda _: failure(400, "tiny does not support tools")
    with pytest.raises(ToolsUnsupported):
        record(arm="tool", api=api)


def test_connection_refused(server, record, api):
    server.stop()
    with pytest.raises(Stop, match=server.url):
        record(api=api)


def test_a_quoted_key_is_hidden(server, record, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "secret-0123456789")
    server.script = lambda asked: failure(401, f"Wrong: {asked.headers['authorization']}")
    with pytest.raises(Stop, match=r"Wrong: Bearer \[redacted\]"):
        record()
