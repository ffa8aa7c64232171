"""Lets xdist workers call the controller's run, over xdist's own connection.

Messages are pickled. Both ends are one user's pytest, and the connection already carries code.
"""

import pickle
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any, cast

import pytest

from arithmeval.config.settings import Settings
from arithmeval.run.run import Run

_KEY = "arithmeval"


class Dispatcher:
    def __init__(self, run: Run) -> None:
        self._run = run

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        channel = node.gateway.newchannel()
        settings = self._run.settings
        # A worker sends no request, and a URL from the environment may hold a key.
        settings = replace(settings, options=replace(settings.options, base_url=None))
        node.workerinput[_KEY] = pickle.dumps(settings), channel
        channel.setcallback(self._on_call)

    def _on_call(self, message: tuple[Any, bytes]) -> None:
        # A worker that gave up on a slow call must not wait behind it.
        threading.Thread(target=self._answer, args=message, daemon=True).start()

    def _answer(self, reply_to: Any, call: bytes) -> None:
        try:
            method, args, kwargs = pickle.loads(call)
            reply = pickle.dumps(getattr(self._run, method)(*args, **kwargs))
        except Exception as error:  # noqa: BLE001 - raised again in the worker
            reply = _pickled(error)
        # The channel breaks when its worker ends, which xdist itself reports.
        with suppress(OSError):
            reply_to.send(reply)


def _pickled(error: Exception) -> bytes:
    with suppress(Exception):
        pickle.loads(data := pickle.dumps(error))
        return data
    return pickle.dumps(RuntimeError(f"{type(error).__name__}: {error}"))


class _RunInTheController:
    def __init__(self, channel: Any) -> None:
        self._channel = channel

    def __getattr__(self, method: str) -> Callable[..., Any]:
        if method.startswith("_"):
            raise AttributeError(method)

        def call(*args: Any, **kwargs: Any) -> Any:
            # A channel for each call, since a test that timed out leaves its reply behind.
            reply_to = self._channel.gateway.newchannel()
            self._channel.send((reply_to, pickle.dumps((method, args, kwargs))))
            if isinstance(reply := pickle.loads(reply_to.receive()), Exception):
                raise reply
            return reply

        return call


def connect(workerinput: dict[str, Any]) -> tuple[Settings, Run]:
    settings, channel = workerinput.pop(_KEY)
    return pickle.loads(settings), cast(Run, _RunInTheController(channel))
