"""Lets xdist workers call the controller's run, over xdist's own connection.

Messages are pickled. Both ends are one user's pytest, and the connection already carries code.
"""

import itertools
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
        # A worker sends no request, and the server's URL may hold a key.
        settings = replace(settings, options=replace(settings.options, base_url=None))
        node.workerinput[_KEY] = pickle.dumps(settings), channel
        threading.Thread(target=self._serve, args=(channel,), daemon=True).start()

    def _serve(self, channel: Any) -> None:
        # The channel breaks when its worker ends, which xdist itself reports.
        with suppress(OSError, EOFError):
            for number, call in channel:
                # A worker that gave up on a slow call must not wait behind it.
                threading.Thread(
                    target=self._answer, args=(channel, number, call), daemon=True
                ).start()

    def _answer(self, channel: Any, number: int, call: bytes) -> None:
        try:
            method, args, kwargs = pickle.loads(call)
            reply = pickle.dumps(getattr(self._run, method)(*args, **kwargs))
        except Exception as error:  # noqa: BLE001 - raised again in the worker
            reply = _pickled(error)
        with suppress(OSError):
            channel.send((number, reply))


def _pickled(error: Exception) -> bytes:
    with suppress(Exception):
        pickle.loads(data := pickle.dumps(error))
        return data
    return pickle.dumps(RuntimeError(f"{type(error).__name__}: {error}"))


class _RunInTheController:
    def __init__(self, channel: Any) -> None:
        self._channel = channel
        self._numbers = itertools.count()
        self._one_at_a_time = threading.Lock()

    def __getattr__(self, method: str) -> Callable[..., Any]:
        if method.startswith("_"):
            raise AttributeError(method)

        def call(*args: Any, **kwargs: Any) -> Any:
            with self._one_at_a_time:
                number = next(self._numbers)
                self._channel.send((number, pickle.dumps((method, args, kwargs))))
                # A test that timed out leaves its reply behind.
                while (received := self._channel.receive())[0] != number:
                    pass
            if isinstance(reply := pickle.loads(received[1]), Exception):
                raise reply
            return reply

        return call


def connect(workerinput: dict[str, Any]) -> tuple[Settings, Run]:
    settings, channel = workerinput.pop(_KEY)
    return pickle.loads(settings), cast(Run, _RunInTheController(channel))
