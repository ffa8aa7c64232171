"""An agent's own requests pass the same limits, retries and table of faults as ours."""

import json

import pytest

from arithmeval.conversation.types import Request
from arithmeval.core.errors import Stop, TrialError
from tests.support.connection import connections
from tests.support.server import Raw, failure

CHAT = {"model": "scripted", "messages": [{"role": "user", "content": "What is 3 + 4?"}]}
EMBEDDING = {"model": "scripted", "input": "3 + 4"}


@pytest.fixture
def connect(server):
    yield from connections(server)


def replies(server, *each):
    left = iter(each)
    server.answer = lambda asked: server.requests.append(asked) or next(left)


def test_another_endpoint_is_retried_and_returned_as_it_came(server, connect):
    vector = {"data": [{"embedding": [0.5]}]}
    replies(server, failure(429, "wait"), failure(200, "upstream", code=502), Raw(vector))
    connection = connect(f"{server.url}?api-version=1")
    request = Request(endpoint="embeddings?a=b", body=EMBEDDING, headers={"x-mine": "1"})
    response = connection.client.relay(request)
    assert (json.loads(response.text), connection.throttle.sent) == (vector, 3)
    sent = server.requests[-1]
    path, _, query = sent.path.partition("?")
    assert (path, sorted(query.split("&"))) == ("/v1/embeddings", ["a=b", "api-version=1"])
    assert (sent.body, sent.headers["x-mine"]) == (EMBEDDING, "1")


def test_a_stream_that_breaks_off_is_asked_for_again(server, connect):
    start = b'data: {"choices": [{"delta": {"content": "7"}}]}\n\n'
    whole = start + b'data: {"choices": [{"finish_reason": "stop"}]}\n\ndata: [DONE]\n\n'
    replies(server, Raw(start), Raw(whole))
    request = Request(endpoint="chat/completions", body=CHAT | {"stream": True})
    assert connect().client.relay(request).text == whole.decode()


@pytest.mark.parametrize(
    "fault",
    [
        failure(400, "Unsupported", param="temperature"),
        failure(400, "tiny does not support tools"),
        failure(404, "No such page"),
        failure(404, "model 'other' not found"),
    ],
)
def test_a_refused_request_costs_only_its_trial(server, connect, fault):
    default, server.script = server.script, lambda _: fault
    connection = connect()
    body = CHAT | {"temperature": 0, "tools": []}
    with pytest.raises(TrialError, match=fault.body["error"]["message"]):
        connection.client.relay(Request(endpoint="chat/completions", body=body))
    server.script = default
    assert (connection.ask().text, connection.throttle.sent) == ("7", 2)


def test_a_refused_key_stops_the_run(server, connect):
    replies(server, failure(401, "no"))
    connection = connect()
    for _ in range(2):
        with pytest.raises(Stop, match="OPENAI_API_KEY"):
            connection.client.relay(Request(endpoint="embeddings", body=EMBEDDING))
    assert len(server.requests) == 1
