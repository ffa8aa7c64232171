"""A server's failure is never recorded, and never scored against the model."""

import pytest

from arithmeval.core.errors import NoSuchEndpoint, Stop, ToolsUnsupported, TrialError
from tests.support.connection import connections
from tests.support.server import HANG_UP, Raw, envelope, failure, perfect

NOTHING = {"input_tokens": 9, "output_tokens": 0, "prompt_tokens": 9, "completion_tokens": 0}


def broken_off(reason):
    """Half a number, on either API."""
    choice = {"message": {"content": "7"}, "finish_reason": reason}
    incomplete = {"status": "incomplete", "incomplete_details": {"reason": reason}}
    return Raw(envelope("responses", "7") | incomplete | {"choices": [choice]})


PASSING = {
    "500": failure(500, "oops"),
    "503 as a page": Raw(b"<h1>busy</h1>", 503),
    "hang-up": HANG_UP,
    "409": failure(409, "conflict"),
    "402 with a wait": failure(402, "budget in flight", {"retry-after": "2"}),
    "502 in a 200": failure(200, "upstream", code=502),
    "failed response": Raw({"status": "failed", "output": [], "error": {"code": "server_error"}}),
    "error in a choice": Raw({"choices": [{"message": {"content": "7"}, "error": {"code": 503}}]}),
    "broken off": broken_off("error"),
    "network_error": broken_off("network_error"),
    "a failure that no server has yet named": broken_off("upstream_timeout"),
    "498": failure(498, "No capacity in the flex tier"),
    "400 that says to retry": failure(400, "odd", {"x-should-retry": "true"}),
    "no body": Raw(b"\n \n"),
    "no output": Raw({"status": "completed", "output": [], "choices": [{}], "usage": NOTHING}),
    "no content": Raw(envelope("chat", "") | envelope("responses", "") | {"usage": NOTHING}),
    "no content or usage": Raw(envelope("chat") | envelope("responses") | {"usage": None}),
}
NEEDS_RESPONSES = "Function tools with reasoning_effort are not supported for it on Chat."
NO_ENDPOINTS = failure(503, "No endpoints found that support tool use.")


@pytest.fixture
def connect(server, api):
    yield from connections(server, api=api)


def fail_first(server, fault, times):
    start = len(server.requests)
    server.script = lambda asked: fault if len(server.requests) <= start + times else perfect(asked)


@pytest.mark.parametrize("fault", PASSING)
def test_a_failure_that_may_pass_is_tried_six_times(server, connect, fault):
    connection = connect()
    fail_first(server, PASSING[fault], 5)
    assert connection.ask().text == "7"
    assert connection.clock.now() > 5
    fail_first(server, PASSING[fault], 6)
    with pytest.raises(TrialError, match="tried 6 times"):
        connection.ask()
    assert (len(connection.responses), connection.throttle.sent) == (1, 12)


@pytest.mark.parametrize("fault", ["500", "502 in a 200", "no content"])
def test_a_failure_is_an_error_and_is_not_recorded(server, record, tmp_path, fault):
    server.script = lambda _: PASSING[fault]
    assert record().outcome == "error"
    assert not list(tmp_path.rglob("add_*"))


@pytest.mark.parametrize(
    ("fault", "advice"),
    [
        (failure(429, "pay up", type="insufficient_quota", code=None), "out of quota"),
        (failure(400, "Your credit balance is too low to use the API."), "out of quota"),
        (failure(402, "Insufficient credits"), "out of quota"),
        (failure(429, "no", details=[{"quotaId": "RequestsPerDayPerModel"}]), "out of quota"),
        (failure(400, "You have reached your specified API usage limits."), "out of quota"),
        (failure(429, "no", details={"error_code": "enforced_spend_limit_reached"}), "of quota"),
        (failure(400, "Access is blocked.", code="blocked_api_access"), "out of quota"),
        (failure(403, "Key limit exceeded (monthly limit)"), "out of quota.*monthly limit"),
        (failure(400, NEEDS_RESPONSES, param="reasoning_effort"), "Pass --arith-api responses"),
        (failure(400, "Invalid schema", param="tools[0].function.parameters"), "--arith-arms"),
        (failure(422, "A tool needs a description."), "--arith-arms"),
        (failure(400, "Unrecognized request argument supplied: temperature"), "'temperature'"),
        (failure(401, "no"), "OPENAI_API_KEY"),
        (failure(403, "no"), "OPENAI_API_KEY"),
        (Raw([{"error": {"message": "API key not valid"}}], 400), "API key not valid"),
        (failure(400, "It does not exist.", code="model_not_found"), "no model 'scripted'"),
        (failure(403, "No access.", code="model_not_found"), "no model 'scripted'"),
        (failure(404, "model 'scripted' not found"), "no model 'scripted'"),
        (failure(404, "model: scripted", type="not_found_error"), "no model 'scripted'"),
        (failure(400, "scripted is not a valid model ID"), "no model 'scripted'"),
        (failure(400, "Unsupported", param="max_tokens"), "parameter 'max_tokens'"),
        (failure(400, "temperature is out of range"), "parameter 'temperature'"),
        (failure(400, "It does not support tool_choice"), "parameter 'tool_choice'"),
        (failure(400, "Unsupported", param="messages[0].role"), "system.*--arith-instruction"),
        (failure(400, "Conversation roles must alternate"), "system.*--arith-instruction"),
        (failure(400, "Developer instruction is not enabled"), "system.*--arith-instruction"),
        (failure(400, "Invalid `signature` in `thinking`"), "--arith-instruction.*--arith-system"),
    ],
)
@pytest.mark.parametrize("api", ["chat"])
def test_a_failure_that_cannot_pass_stops_the_run_at_once(server, connect, fault, advice):
    server.script = lambda _: fault
    connection = connect()
    for _ in range(2):
        with pytest.raises(Stop, match=advice):
            connection.ask(arm="tool", temperature=0, tool_choice="auto")
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        (Raw({"error": "overloaded"}), "overloaded"),
        (Raw({"error": {"message": "overloaded", "code": 400}}), "overloaded"),
        (Raw([{"error": {"message": "overloaded"}}]), "overloaded"),
        (failure(200, "Provider returned error", metadata={"raw": "no GPU"}), "error: no GPU"),
        (Raw({"choices": []}), '"choices": \\[\\]'),
        (Raw(b"<html>Sign in</html>"), "Sign in"),
        (Raw(b"[" * 100_000), r"\[\["),
        (failure(400, "Item 1 is\x1b[2J odd", param="input"), r"Item 1 is \[2J odd"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_any_other_error_costs_one_trial_and_gives_the_servers_words(server, connect, fault, words):
    fail_first(server, fault, 1)
    connection = connect()
    with pytest.raises(TrialError, match=words):
        connection.ask()
    assert connection.ask().text == "7"


@pytest.mark.parametrize(
    ("fault", "requests"),
    [
        (failure(400, "tiny does not support tools"), 1),
        (failure(400, "`tool calling` is not supported with this model"), 1),
        (failure(400, "Unsupported parameter: 'tools'", param="tools"), 1),
        (failure(400, "Unrecognized request argument supplied: tools"), 1),
        (failure(404, "No endpoints found that support tool use."), 1),
        (failure(500, "tools param requires --jinja flag"), 6),
    ],
)
def test_no_tools(server, connect, fault, requests):
    server.script = lambda asked: fault if asked.arm == "tool" else perfect(asked)
    connection = connect()
    with pytest.raises(ToolsUnsupported):
        connection.ask(arm="tool")
    assert len(server.requests) == requests
    assert connection.ask().text == "7"


def test_a_5xx_about_tools_that_passes(server, connect):
    fail_first(server, NO_ENDPOINTS, 2)
    assert connect().ask(arm="tool").text == "7"


@pytest.mark.parametrize("fault", [NO_ENDPOINTS, failure(400, "tiny does not support tools")])
def test_tools_that_have_worked_are_never_unsupported(server, connect, fault):
    connection = connect()
    connection.ask(arm="tool")
    fail_first(server, fault, 7)
    with pytest.raises(TrialError, match="support tool"):
        connection.ask(arm="tool")
    assert connection.ask(arm="tool").text == "7"


@pytest.mark.parametrize("fault", [Raw(b"404 page not found", 404), Raw(b"", 405), Raw(b"", 501)])
def test_a_missing_api_leaves_the_other_to_be_tried(server, connect, fault):
    fail_first(server, fault, 1)
    connection = connect()
    with pytest.raises(NoSuchEndpoint, match=r"127\.0\.0\.1.*--arith-api.*/v1"):
        connection.ask()
    assert connection.ask().text == "7"


@pytest.mark.parametrize(
    "fault",
    [
        failure(400, "Your prompt has 9000 input tokens.", param="input_tokens"),
        failure(400, "'max_tokens' is too large for the context length left.", param="max_tokens"),
        failure(400, "That went badly.", param="a_thing_never_sent"),
        failure(400, "No. See https://docs.example/reasoning#max_tokens"),
        failure(400, "The model's reasoning was lost."),
        failure(400, "Invalid Responses API request", code="invalid_prompt"),
        failure(500, "oops", {"x-should-retry": "false"}),
        failure(429, "no", {"x-should-retry": "false"}),
    ],
    ids=lambda fault: fault.body["error"]["message"],
)
def test_an_error_of_one_request_is_not_retried_and_blames_no_parameter(server, connect, fault):
    fail_first(server, fault, 1)
    connection = connect()
    with pytest.raises(TrialError, match=fault.body["error"]["message"]):
        connection.ask(reasoning={"effort": "low"}, max_tokens=99)
    assert (connection.ask().text, len(server.requests)) == ("7", 2)


@pytest.mark.parametrize("api", ["chat"])
def test_an_unknown_finish_reason_is_neither_graded_nor_retried(server, connect):
    fail_first(server, broken_off("moonrise"), 1)
    with pytest.raises(TrialError, match="finish_reason 'moonrise'"):
        connect().ask()


def test_connection_refused(server, connect):
    server.stop()
    connection = connect()
    with pytest.raises(Stop, match=server.url):
        connection.ask()
    assert connection.clock.now() < 2


def test_a_proxy_that_cannot_be_used(connect, monkeypatch):
    monkeypatch.setenv("https_proxy", "gopher://127.0.0.1:9")
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    with pytest.raises(Stop, match="proxy"):
        # Making the client sends nothing.
        connect("https://models.invalid/v1")
