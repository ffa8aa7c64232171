"""The limits on size, time and requests hold whatever a server sends, and no key gets out."""

import gzip
import json
import logging
import threading
import time
import tracemalloc
import zlib

import pytest

from arithmeval.conversation import transport
from arithmeval.core.errors import OutOfRequests, Stop, TrialError
from tests.support.connection import connections
from tests.support.server import Handler, Raw, call, envelope, failure, perfect

SECRET = "hunter2hunter2hunter2"


@pytest.fixture
def connect(server):
    yield from connections(server)


@pytest.mark.parametrize(("status", "words"), [(200, "over the limit"), (502, "HTTP 502: 777")])
@pytest.mark.parametrize(
    ("encoding", "pack"),
    [
        ("gzip", lambda body: gzip.compress(body, 1)),
        ("deflate", lambda body: zlib.compress(body, 1)),
        ("gzip, gzip", lambda body: gzip.compress(gzip.compress(body, 1))),
        ("identity", bytes),
    ],
)
def test_a_huge_body_is_not_kept_in_memory(
    server, connect, monkeypatch, encoding, pack, status, words
):
    monkeypatch.setattr(transport, "MAX_REPLY_BYTES", 10_000)
    monkeypatch.setattr(transport, "MAX_ERROR_BYTES", 10_000)
    huge = Raw(pack(b"7" * 20_000_000), status, {"content-encoding": encoding})
    connection = connect()
    connection.ask()
    server.script = lambda _: huge
    tracemalloc.start()
    try:
        with pytest.raises(TrialError, match=words):
            connection.ask()
        assert tracemalloc.get_traced_memory()[1] < 8_000_000
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    "start",
    [
        b"HTTP/1.1 200 OK\r\nx-padding: ",
        b"HTTP/1.1 200 OK\r\ncontent-length: 9999\r\n\r\n",
        b"HTTP/1.1 502 Bad Gateway\r\ncontent-length: 9999\r\n\r\n",
    ],
    ids=["headers", "reply", "error"],
)
def test_a_trickle_does_not_outlast_the_timeout(server, connect, start):
    class Trickling(Handler):
        def do_POST(self):
            self.wfile.write(start)
            for _ in range(300):
                self.wfile.write(b"a")
                time.sleep(0.01)
            self.close_connection = True

    server.RequestHandlerClass = Trickling
    with pytest.raises(TrialError, match=r"--arith-timeout=0.05 \(tried 3 times"):
        connect(timeout=0.05).ask()


def test_each_request_on_a_connection_has_the_whole_timeout(server, connect, monkeypatch):
    connection = connect()
    connection.ask()
    monkeypatch.setattr(transport, "monotonic", lambda: time.monotonic() + 1000)
    connection.ask()
    assert connection.throttle.retries == 0


def test_seconds_leave_out_the_tries_that_failed(server, connect, monkeypatch):
    connection = connect()
    monkeypatch.setattr("arithmeval.conversation.client.monotonic", connection.clock.now)

    def script(asked):
        connection.clock.time += 2
        return perfect(asked) if server.requests[1:] else failure(500, "oops")

    server.script = script
    assert connection.ask().usage.seconds == 2


def test_a_redirect_is_followed_and_counted(server, connect):
    moved = Raw(b"", 307, {"location": "/new/responses"})
    server.script = lambda asked: perfect(asked) if "new" in asked.path else moved
    connection = connect()
    assert connection.ask().text == "7"
    assert connection.throttle.sent == 2


@pytest.mark.parametrize(("cap", "sent", "words"), [(None, 4, "redirects"), (2, 2, "max-requests")])
def test_a_redirect_loop(server, connect, cap, sent, words):
    server.script = lambda asked: Raw(b"", 308, {"location": asked.path})
    connection = connect(max_requests=cap)
    with pytest.raises(Stop, match=words):
        connection.ask()
    assert connection.throttle.sent == len(server.requests) == sent


def test_the_retry_without_include_is_counted_and_made_once(server, connect):
    refusal = failure(400, "Encrypted content is not supported", param="include")
    server.script = lambda asked: refusal if "include" in asked.body else perfect(asked)
    connection = connect(max_requests=5)
    assert connection.ask_many(2, "tool") == [1, 2]
    with pytest.raises(OutOfRequests):
        connection.ask()
    assert (connection.throttle.sent, connection.throttle.retries) == (len(server.requests), 1)


def test_the_users_own_include_is_never_dropped(server, connect):
    server.script = lambda _: failure(400, "Unknown value", param="include")
    with pytest.raises(Stop, match="parameter 'include'"):
        connect().ask(arm="tool", include=["logprobs"])


@pytest.mark.parametrize(
    "reply", [[call(3, "+", 4)], failure(500, "oops"), Raw(b"", 307, {"location": "/"})]
)
def test_nothing_is_sent_after_a_halt(server, connect, reply):
    connection = connect()
    server.script = lambda _: connection.throttle.halt("Interrupted.") or reply
    with pytest.raises(Stop, match="Interrupted"):
        connection.ask(arm="tool")
    assert len(server.requests) == 1


def test_the_pool_of_connections_does_not_cap_the_concurrency(server, connect):
    everyone = threading.Barrier(110, timeout=60)
    server.script = lambda asked: perfect(asked) if everyone.wait() >= 0 else None
    connect(concurrency=110, timeout=90).ask_many(110)
    assert server.peak == 110


@pytest.mark.parametrize(
    ("url", "key"),
    [
        ("http://{host}/v1", SECRET),
        (f"http://{{host}}/{SECRET}/v1", ""),
        (f"http://{{host}}/v1?api-version=1&code={SECRET}", ""),
        (f"http://me:{SECRET}@{{host}}/v1", ""),
    ],
    ids=["environment", "path", "query", "password"],
)
def test_no_key_reaches_a_log_a_recording_or_a_message(
    server, connect, monkeypatch, caplog, url, key
):
    monkeypatch.setenv("OPENAI_API_KEY", key)
    caplog.set_level(logging.DEBUG)
    connection = connect(url.format(host=f"127.0.0.1:{server.server_port}"))
    echo = envelope("responses", "7") | {"user": SECRET}
    server.script = lambda _: Raw(echo, headers={"x-echo": SECRET})
    connection.ask()
    # The message is cut at 300 characters, which must not leave the start of the key.
    server.script = lambda _: failure(401, "x" * 290 + SECRET)
    with pytest.raises(Stop, match="redacted") as stop:
        connection.ask()
    assert "HTTP Request" in caplog.text
    assert "hunter2" not in f"{caplog.text} {stop.value} {connection.responses}"
    sent = server.requests[0]
    assert SECRET in f"{sent.path} {sent.headers}" or "Basic" in sent.headers["authorization"]


def log_filters():
    loggers = logging.root.manager.loggerDict.values()
    return [each for logger in loggers for each in getattr(logger, "filters", [])]


def test_logging_is_given_back_once_the_last_request_ends(server, connect, monkeypatch):
    before, midway = log_filters(), []
    connection = connect()

    def close_midway():
        connection.client.close()
        midway.extend(log_filters())
        raise Stop("The run has ended.")

    server.script = lambda _: Raw(b"", 307, {"location": "/"})
    monkeypatch.setattr(connection.client._transport, "_before_redirect", close_midway)
    with pytest.raises(Stop):
        connection.ask()
    assert log_filters() == before != midway


@pytest.mark.parametrize("key", ["12345678", "calculate", "completed", "scripted-1"])
def test_hiding_a_key_changes_nothing_that_the_model_said(connect, monkeypatch, key):
    monkeypatch.setenv("OPENAI_API_KEY", key)
    talk = connect().ask("12345678 + 0", "tool")
    assert (talk.text, talk.ending, talk.served_by) == ("12345678", "finished", "scripted-1")
    assert talk.calls[0].name == "calculate"


def test_a_key_of_digits_is_hidden_where_the_model_did_not_say_it(server, connect, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "12345678")
    server.script = lambda _: Raw(envelope("responses", "7") | {"user": "12345678"})
    connection = connect()
    connection.ask()
    assert json.loads(connection.responses[0].text)["user"] == "[redacted]"
