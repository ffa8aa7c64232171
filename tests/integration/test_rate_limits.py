"""A limit by the minute slows a run, and never ends it."""

import random
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest

from arithmeval.core.errors import Stop, TrialError
from tests.support.connection import connections
from tests.support.server import Raw, failure, perfect

REFUSALS = {
    "no wait": lambda wait: failure(429, "slow down"),
    "a true wait": lambda wait: failure(429, "slow down", {"retry-after": f"{wait:.3f}"}),
    "too short a wait": lambda wait: failure(429, "slow down", {"retry-after": "0"}),
    "inside a 200": lambda wait: failure(200, "slow down", code=429),
}


@pytest.fixture
def connect(server):
    yield from connections(server)


def gemini(delay):
    quota = {"violations": [{"quotaId": "RequestsPerMinute"}, {"quotaId": "RequestsPerDay"}]}
    error = {"message": "You exceeded your quota", "details": [quota, {"retryDelay": delay}]}
    return Raw([{"error": error}], 429)


def ten_a_minute(clock, refusal):
    served, lock = [], threading.Lock()

    def script(asked):
        with lock:
            if len(served) >= 10 and (wait := served[-10] + 60 - clock.now()) > 0:
                return refusal(wait)
            served.append(clock.now())
        return perfect(asked)

    return script


@pytest.mark.parametrize("concurrency", [1, 32])
@pytest.mark.parametrize("refusal", REFUSALS)
def test_ten_requests_a_minute(server, connect, refusal, concurrency):
    connection = connect(concurrency=concurrency)
    server.script = ten_a_minute(connection.clock, REFUSALS[refusal])
    assert connection.ask_many(32) == list(range(1, 33))
    assert connection.clock.now() >= 180
    assert connection.throttle.sent == len(server.requests) < 150


def test_a_tenth_of_the_requests_fail_inside_a_200(server, connect):
    draw = random.Random(0)
    faults = [failure(200, "upstream", code=code) for code in (429, 502)]
    server.script = lambda asked: draw.choice(faults) if draw.random() < 0.1 else perfect(asked)
    connection = connect(concurrency=8)
    assert connection.ask_many(30, "tool") == list(range(1, 31))
    assert connection.throttle.retries == len(server.requests) - 60 > 0


def test_a_limit_that_never_passes_makes_errors(server, connect):
    server.script = lambda _: failure(429, "slow down")
    connection = connect()
    for _ in range(6):
        with pytest.raises(TrialError, match="slow down"):
            connection.ask()
    assert 60 < connection.clock.now() < 125
    assert len(server.requests) < 20


@pytest.mark.parametrize(
    "refusal",
    [
        lambda: failure(429, "wait", {"retry-after": "40"}),
        lambda: failure(503, "wait", {"retry-after-ms": "40000", "retry-after": "1"}),
        lambda: gemini("40.2s"),
        lambda: failure(
            429, "wait", {"retry-after": format_datetime(datetime.now(UTC) + timedelta(seconds=42))}
        ),
    ],
    ids=["seconds", "milliseconds", "in the body", "date"],
)
def test_a_stated_wait_is_obeyed(server, connect, refusal):
    server.script = lambda asked: perfect(asked) if server.requests[1:] else refusal()
    connection = connect()
    assert connection.ask().text == "7"
    assert 35 < connection.clock.now() < 43


def test_retry_after_holds_back_a_thread_that_was_never_refused(server, connect):
    connection = connect(concurrency=4)
    waiting, released, sent_at = threading.Event(), threading.Event(), {}
    wait = connection.clock.wait

    def wait_for_both(changed, seconds):
        """Time stands still until the second thread has either been held back or sent."""
        if threading.current_thread() is threading.main_thread():
            released.set()
        waiting.set()
        return wait(changed, seconds) if released.is_set() else changed.wait(0.001)

    def script(asked):
        sent_at[str(asked.problem)] = connection.clock.now()
        if len(server.requests) == 1:
            return failure(429, "wait", {"retry-after": "7"})
        released.set()
        return perfect(asked)

    connection.clock.wait, server.script = wait_for_both, script
    with ThreadPoolExecutor() as pool:
        pool.submit(connection.ask, "1 + 1")
        assert waiting.wait(30)
        connection.ask("2 + 2")
    assert sent_at["2 + 2"] >= 7


def test_a_failure_lowers_the_concurrency(server, connect):
    connection = connect(concurrency=8)
    server.script = lambda _: failure(500, "oops")
    with pytest.raises(TrialError):
        connection.ask()
    server.script, server.delay = perfect, 0.02
    connection.ask_many(6)
    assert server.peak <= 3


@pytest.mark.parametrize("wait", ["121", "9" * 400, "Fri, 31 Dec 9999 23:59:59 GMT"])
def test_a_wait_that_is_too_long_stops_the_run(server, connect, wait):
    server.script = lambda _: failure(429, "wait", {"retry-after": wait})
    with pytest.raises(Stop, match=r"a pause of (121 s|over a day), and a run waits 120 s"):
        connect().ask()


@pytest.mark.parametrize(
    "wait", ["soon", "-5", "nan", "1e999", "", f"Fri, 31 Dec {'9' * 30} 23:59:59 GMT"]
)
def test_a_malformed_wait_is_no_wait(server, connect, wait):
    refusal = failure(429, "wait", {"retry-after": wait, "retry-after-ms": wait})
    server.script = lambda asked: perfect(asked) if server.requests[1:] else refusal
    connection = connect()
    assert connection.ask().text == "7"
    assert connection.clock.now() < 1
