"""The ways in which real servers bend a reply. Each trial must also replay as it was recorded."""

import gzip
import json

import brotli
import pytest

from tests.support.server import Raw, call, envelope, failure, perfect

SUM = call(3, "+", 4)


@pytest.fixture
def ask(server, record, replay, api):
    def ask_and_replay(first_reply, problem="3 + 4", arm="tool", **flags):
        first_reply = Raw(first_reply) if isinstance(first_reply, dict) else first_reply
        server.script = lambda asked: asked.outputs[-1] if asked.outputs else first_reply
        trial = record(problem, arm, api=api, **flags)
        assert replay(problem, arm) == trial
        return trial

    return ask_and_replay


def message(body):
    return body["output"][0] if "output" in body else body["choices"][0]["message"]


def first_call(body):
    return body["output"][0] if "output" in body else message(body)["tool_calls"][0]


def test_the_requests_of_a_tool_trial(ask, server):
    assert ask([SUM]).correct
    first, second = server.requests
    assert first.history == [{"role": "user", "content": "What is 3 + 4?"}]
    assert "only the full answer" not in json.dumps(first.body)
    assert "only the full answer" in json.dumps(second.body)
    assert second.history[-1].get("call_id", second.history[-1].get("tool_call_id")) == "id0"
    assert not first.body.get("store")
    assert first.body.keys().isdisjoint({"temperature", "max_tokens", "max_output_tokens"})


def test_arguments_as_an_object_go_back_as_a_string(ask, server, api):
    body = envelope(api, calls=[json.loads(SUM)])
    assert ask(body).correct
    echoed = server.requests[1].history[-2]
    assert json.loads(echoed.get("arguments") or echoed["tool_calls"][0]["function"]["arguments"])


@pytest.mark.parametrize(
    "arguments",
    [None, '{"first": 3, "sec', call(3, "^", 4), call(3, "/", 0), call("true", "+", 4)],
)
def test_a_bad_call_gets_its_error_and_another_try(server, record, api, arguments):
    replies = iter([[arguments], [SUM], "7"])
    server.script = lambda _: next(replies)
    assert record(arm="tool", api=api).correct
    assert [output[:6] for output in server.requests[-1].outputs] == ["Error:", "7"]


def test_calls_without_end(server, record, api):
    server.script = lambda _: [SUM]
    assert record(arm="tool", api=api).cause == "too_many_calls"
    assert len(server.requests) == 5


def test_a_call_without_id_or_type(ask, api):
    body = envelope(api, calls=[SUM])
    for key in ("id", "call_id", "type"):
        first_call(body).pop(key, None)
    assert ask(body).correct


def test_several_calls_after_commentary(ask, server, api):
    trial = ask(envelope(api, text="I think it is 99.", calls=[call(1, "+", 1), SUM]))
    assert server.requests[1].outputs == ["2", "7"]
    assert trial.answer == 7


def test_reasoning_goes_back_unchanged(ask, server, api):
    body = envelope(api, calls=[SUM])
    if api == "responses":
        item = {"type": "reasoning", "id": "r1", "summary": [], "encrypted_content": "opaque"}
        body["output"].insert(0, item)
        ask(body)
        assert item in server.requests[1].history
        assert server.requests[0].body["include"] == ["reasoning.encrypted_content"]
    else:
        message(body)["reasoning_content"] = "thinking"
        first_call(body)["extra_content"] = {"google": {"thought_signature": "opaque"}}
        ask(body)
        assert server.requests[1].history[-2] == message(body)


def test_a_server_that_refuses_to_encrypt_reasoning(server, record, replay):
    refusal = failure(400, "Encrypted content is not supported", param="include")
    server.script = lambda asked: refusal if "include" in asked.body else perfect(asked)
    assert record(arm="tool").correct
    assert replay(arm="tool").correct


def test_text_parts_are_joined_and_reasoning_is_not_read(ask, api):
    body = envelope(api, text="")
    parts = [("text", "It is 1"), ("text", "2."), ("thinking", " The answer is 99.")]
    message(body)["content"] = [{"type": kind, "text": text} for kind, text in parts]
    body.get("choices", [{}])[0]["finish_reason"] = ""
    assert ask(body, "5 + 7", "plain").correct


@pytest.mark.parametrize("content", [{"content": None}, {}, {"content": ""}])
def test_no_content_is_empty(ask, api, content):
    body = envelope(api, text="")
    del message(body)["content"]
    message(body).update(content, reasoning_content="7")
    assert ask(body).cause == "empty"


def test_a_call_written_as_text(ask):
    trial = ask(f'<tool_call>[{{"name": "calculate", "arguments": {call(0, "+", 7)}}}]', "0 + 7")
    assert (trial.outcome, trial.cause) == ("no_answer", "leaked_call")


def test_a_refusal(ask, api):
    body = envelope(api, text="")
    message(body)["content"] = [{"type": "refusal", "refusal": "I will not say 7"}]
    assert ask(body).cause == "refused"


def test_a_reply_cut_off(ask, api):
    body = envelope(api, text="7")
    body["status"] = "incomplete"
    body.get("choices", [{}])[0]["finish_reason"] = "length"
    assert ask(body).cause == "truncated"


@pytest.mark.parametrize("api", ["responses"])
def test_a_reply_cut_off_but_called_completed(ask):
    assert ask("7", param=["max_output_tokens=5"]).cause == "truncated"


def test_a_call_that_the_server_rejects_is_the_models_miss(ask):
    trial = ask(failure(400, "bad call", code="tool_use_failed", failed_generation="7"))
    assert (trial.outcome, trial.cause) == ("wrong", "bad_call")


def test_missing_usage_is_unknown(ask, api):
    assert ask(envelope(api, text="7") | {"usage": None}).conversation.output_tokens is None


@pytest.mark.parametrize(("name", "pack"), [("gzip", gzip.compress), ("br", brotli.compress)])
def test_a_compressed_body_is_stored_decoded(ask, api, tmp_path, name, pack):
    body = pack(json.dumps(envelope(api, text="surely 7")).encode())
    assert ask(Raw(body, headers={"content-encoding": name})).correct
    assert "surely 7" in next(tmp_path.rglob("add_*")).read_text()
