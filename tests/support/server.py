"""A scripted stand-in for a model's server, on loopback, that speaks both APIs."""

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
        return self.body.get("input") or self.body["messages"]

    @property
    def problem(self):
        return restore(PROBLEM.search(self.question)[0])

    @property
    def question(self):
        return next(item for item in self.history if item.get("role") == "user")["content"]

    @property
    def system(self):
        opening = self.history[0]
        return self.body.get("instructions", opening["content"] * (opening["role"] == "system"))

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
        said = {"type": "message", "content": [{"type": "output_text", "text": text}]}
        output = [said] * (text is not None) + [
            {"type": "function_call", "call_id": f"id{n}", **each} for n, each in enumerate(named)
        ]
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


def perfect(asked):
    """A script returns text, a list of calls' arguments, a `Raw` or `HANG_UP`."""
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
            return Raw(envelope(asked.api, text=reply, model=self.version))
        if isinstance(reply, list):
            tool = asked.tools[0]["name"] if asked.tools else "calculate"
            return Raw(envelope(asked.api, calls=reply, model=self.version, tool=tool))
        return reply

    def repeats(self):
        bodies = [json.dumps(asked.body) for asked in self.requests]
        return len(bodies) - len(set(bodies))


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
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

    def log_message(self, *_):
        pass
