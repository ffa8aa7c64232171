"""Lets xdist workers call the controller's `Run`, over xdist's own connection.

Messages are pickled. Both ends are one user's pytest, and the connection already carries code.
"""

import pickle
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import pytest

from arithmeval.plugin.context import Context
from arithmeval.run.run import Run

_KEY = "arithmeval"


class Dispatcher:
    def __init__(self, context: Context, run: Run) -> None:
        self._context = context
        self._run = run

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        channel = node.gateway.newchannel()
        node.workerinput[_KEY] = pickle.dumps(self._context), channel
        threading.Thread(target=self._serve, args=(channel,), daemon=True).start()

    def _serve(self, channel: Any) -> None:
        # The channel breaks when its worker ends, which xdist itself reports.
        with suppress(OSError, EOFError):
            for message in channel:
                method, args, kwargs = pickle.loads(message)
                try:
                    reply = getattr(self._run, method)(*args, **kwargs)
                except Exception as error:  # noqa: BLE001 - raised again in the worker
                    reply = error
                channel.send(pickle.dumps(reply))


class RunInTheController:
    def __init__(self, channel: Any) -> None:
        self._channel = channel
        self._one_at_a_time = threading.Lock()

    def __getattr__(self, method: str) -> Callable[..., Any]:
        if not callable(getattr(Run, method, None)):
            raise AttributeError(method)

        def call(*args: Any, **kwargs: Any) -> Any:
            with self._one_at_a_time:
                self._channel.send(pickle.dumps((method, args, kwargs)))
                reply = pickle.loads(self._channel.receive())
            if isinstance(reply, Exception):
                raise reply
            return reply

        return call


def connect(workerinput: dict[str, Any]) -> tuple[Context, RunInTheController]:
    context, channel = workerinput.pop(_KEY)
    return pickle.loads(context), RunInTheController(channel)
