"""A scripted stand-in for a model's server, on loopback, that speaks and streams both APIs."""

import json
import re
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from generators import restore

PROBLEM = re.compile(r"[-(]*[\d.]+\)*(?: [-+*/] [-(]*[\d.]*\d\)*)+")
HANG_UP = object()
WORDED_ANSWER = "60"


@dataclass
class Asked:
    path: str
    headers: dict
    body: dict

    @property
    def api(self):
        return "responses" if "input" in self.body else "chat"

    @property
    def history(self):
        history = self.body.get("input") or self.body["messages"]
        return [{"role": "user", "content": history}] if isinstance(history, str) else history

    @property
    def problem(self):
        return restore(PROBLEM.search(self.question)[0])

    @property
    def question(self):
        return next(item for item in self.history if item.get("role") == "user")["content"]

    @property
    def system(self):
        opening = self.history[0]
        first = opening["content"] if opening["role"] == "system" else ""
        return self.body.get("instructions") or first

    @property
    def tools(self):
        return [each.get("function", each) for each in self.body.get("tools", [])]

    @property
    def arm(self):
        """For the built-in arms."""
        if self.tools:
            return "tool" if self.tools[0]["name"] == "calculate" else "expression"
        return "steps" if "step by step" in self.system else "plain"

    @property
    def outputs(self):
        return [
            item.get("output", item.get("content"))
            for item in self.history
            if item.get("type") == "function_call_output" or item.get("role") == "tool"
        ]


@dataclass
class Raw:
    body: object
    status: int = 200
    headers: dict = field(default_factory=dict)


def failure(status, message, headers=None, **more):
    return Raw({"error": {"index": 0, "message": message, **more}}, status, headers or {})


def call(first, sign, second):
    return f'{{"first": {first}, "second": {second}, "sign": "{sign}"}}'


def envelope(api, text=None, calls=(), model="scripted-1", tool="calculate"):
    """A well-formed body, which a test may then bend."""
    named = [{"name": tool, "arguments": arguments} for arguments in calls]
    if api == "responses":
        output = [
            {"type": "function_call", "call_id": f"id{n}", **each} for n, each in enumerate(named)
        ]
        if text is not None:
            content = [{"type": "output_text", "text": text}]
            output.insert(0, {"type": "message", "content": content})
        usage = {"input_tokens": 20, "output_tokens": 5}
        return {"model": model, "status": "completed", "output": output, "usage": usage}
    tool_calls = [
        {"id": f"id{n}", "type": "function", "function": each} for n, each in enumerate(named)
    ]
    message = {"role": "assistant", "content": text, "tool_calls": tool_calls}
    usage = {"prompt_tokens": 20, "completion_tokens": 5, "total_tokens": 25}
    return {
        "model": model,
        "choices": [{"index": 0, "message": message, "finish_reason": "stop"}],
        "usage": usage,
    }


def complete(body):
    """The envelope with the ids and other fields that a framework insists on."""
    if "choices" in body:
        return {"id": "chatcmpl-scripted", "object": "chat.completion", "created": 1, **body}
    items = [
        {"id": f"item{n}", "status": "completed", **item} for n, item in enumerate(body["output"])
    ]
    for item in items:
        if item["type"] == "message":
            item["role"] = "assistant"
            item["content"] = [{"annotations": [], **part} for part in item["content"]]
    usage = body["usage"] | {"total_tokens": 25}
    more = {"id": "resp_scripted", "object": "response", "created_at": 1}
    return body | more | {"output": items, "usage": usage}


def chunks(body):
    """A chat body as the events of a stream, with each text in two pieces."""

    def halves(text):
        return text[: len(text) // 2], text[len(text) // 2 :]

    message = body["choices"][0]["message"]
    deltas = [{"role": "assistant"}]
    if message["content"] is not None:
        deltas += [{"content": half} for half in halves(message["content"])]
    for index, each in enumerate(message["tool_calls"]):
        first, second = halves(each["function"]["arguments"])
        opening = each | {"index": index, "function": each["function"] | {"arguments": first}}
        closing = {"index": index, "function": {"arguments": second}}
        deltas += [{"tool_calls": [opening]}, {"tool_calls": [closing]}]
    choices = [{"index": 0, "delta": delta, "finish_reason": None} for delta in deltas]
    choices.append({"index": 0, "delta": {}, "finish_reason": body["choices"][0]["finish_reason"]})
    shared = body | {"object": "chat.completion.chunk", "usage": None}
    last = shared | {"choices": [], "usage": body["usage"]}
    return [*(shared | {"choices": [choice]} for choice in choices), last]


def response_events(body):
    """A Responses body as the events of a stream."""
    events = [{"type": "response.created", "response": body | {"output": [], "usage": None}}]
    for index, item in enumerate(body["output"]):
        place = {"output_index": index, "item_id": item["id"]}
        events.append({"type": "response.output_item.added", "item": item, **place})
        for part in item.get("content", []):
            delta = {"delta": part["text"], "content_index": 0}
            events.append({"type": "response.output_text.delta", **delta, **place})
        events.append({"type": "response.output_item.done", "item": item, **place})
    return [*events, {"type": "response.completed", "response": body}]


def streamed(body, *, events_sent=None):
    """A complete body as server-sent events. A stream may break off after `events_sent`."""
    if "choices" in body:
        events = [*map(json.dumps, chunks(body)), "[DONE]"]
    else:
        events = list(map(json.dumps, response_events(body)))
    text = "".join(f"data: {each}\n\n" for each in events[:events_sent])
    return Raw(text.encode(), headers={"content-type": "text/event-stream"})


def perfect(asked):
    """A script returns text, a list of calls' arguments, a `Raw` or `HANG_UP`."""
    if asked.path.endswith("/embeddings"):
        return Raw({"data": [{"embedding": [0.5]}], "usage": {"prompt_tokens": 3}})
    if asked.path.endswith("/models"):
        return Raw({"data": [{"id": "scripted"}]})
    if asked.outputs:
        return asked.outputs[-1]
    if not PROBLEM.search(asked.question):
        return WORDED_ANSWER
    problem = asked.problem
    if asked.arm == "tool" and problem.terms == 2:
        return [call(f"{problem.first:f}", problem.operator, f"{problem.second:f}")]
    if asked.arm == "expression":
        return [json.dumps({next(iter(asked.tools[0]["parameters"]["properties"])): str(problem)})]
    return f"{problem.result:f}"


def wrong_when(is_hard):
    def script(asked):
        reply = perfect(asked)
        if isinstance(reply, str) and is_hard(asked):
            return f"{asked.problem.result * 2 + 7:f}"
        return reply

    return script


class Server(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self, script=perfect, delay=0.0):
        super().__init__(("127.0.0.1", 0), Handler)
        self.script = script
        self.delay = delay
        self.version = "scripted-1"
        self.requests = []
        self.in_flight = self.peak = 0
        self.lock = threading.Lock()
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def stop(self):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """A client that was killed on purpose is no news."""

    def answer(self, asked):
        with self.lock:
            self.requests.append(asked)
            self.in_flight += 1
            self.peak = max(self.peak, self.in_flight)
        try:
            time.sleep(self.delay)
            reply = self.script(asked)
        finally:
            with self.lock:
                self.in_flight -= 1
        if isinstance(reply, str):
            body = envelope(asked.api, text=reply, model=self.version)
        elif isinstance(reply, list):
            tool = asked.tools[0]["name"] if asked.tools else "calculate"
            body = envelope(asked.api, calls=reply, model=self.version, tool=tool)
        else:
            return reply
        return streamed(complete(body)) if asked.body.get("stream") else Raw(complete(body))

    def repeats(self):
        bodies = [json.dumps(asked.body) for asked in self.requests]
        return len(bodies) - len(set(bodies))


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers.get("content-length", 0))) or "{}")
        headers = {key.lower(): value for key, value in self.headers.items()}
        reply = self.server.answer(Asked(self.path, headers, body))
        if reply is HANG_UP:
            self.close_connection = True
            return
        data = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
        self.send_response(reply.status)
        for key, value in {"content-type": "application/json", **reply.headers}.items():
            self.send_header(key, value)
        self.send_header("content-length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    do_GET = do_POST

    def log_message(self, *_):
        pass
