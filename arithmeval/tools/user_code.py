"""Runs the user's tools and agents, sync or async, within a time limit."""

import asyncio
import inspect
import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from typing import Any


class Raised(Exception):
    """The user's code raised. The message names the exception."""


class UserCode:
    """All async code shares one event loop, as a client kept between calls needs."""

    def __init__(self, timeout: float) -> None:
        self._timeout = timeout
        self._loop: asyncio.AbstractEventLoop | None = None
        self._starting = threading.Lock()

    def call(self, function: Callable[[], Any]) -> Any:
        """A TimeoutError cancels async code. Python cannot end a thread, so sync code runs on."""
        outcome: Future[Any] = Future()
        pending: list[Future[None]] = []

        async def finish(result: Awaitable[Any]) -> None:
            try:
                outcome.set_result(await result)
            except BaseException as error:  # noqa: BLE001 - SystemExit would end the loop
                outcome.set_exception(_raised(error))

        def start() -> None:
            try:
                result = function()
            except BaseException as error:  # noqa: BLE001 - raised again for the caller
                outcome.set_exception(_raised(error))
                return
            if inspect.isawaitable(result):
                pending.append(asyncio.run_coroutine_threadsafe(finish(result), self._event_loop()))
            else:
                outcome.set_result(result)

        threading.Thread(target=start, name="arithmeval", daemon=True).start()
        try:
            return outcome.result(self._timeout)
        except TimeoutError:
            for each in pending:
                each.cancel()
            raise

    def close(self) -> None:
        if loop := self._loop:
            self._loop = None
            loop.call_soon_threadsafe(loop.stop)

    def _event_loop(self) -> asyncio.AbstractEventLoop:
        with self._starting:
            if self._loop is None:
                self._loop = asyncio.new_event_loop()
                threading.Thread(
                    target=_serve, args=(self._loop,), name="arithmeval", daemon=True
                ).start()
            return self._loop


def _serve(loop: asyncio.AbstractEventLoop) -> None:
    with asyncio.Runner(loop_factory=lambda: loop) as runner:
        runner.get_loop().run_forever()


def _raised(error: BaseException) -> Raised:
    return Raised(f"{type(error).__name__}: {error}".removesuffix(": "))
