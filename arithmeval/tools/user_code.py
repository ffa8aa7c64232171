"""Runs the user's tools and agents, sync or async, within a time limit."""

import asyncio
import concurrent.futures.thread
import inspect
import sysconfig
import threading
import traceback
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from pathlib import Path
from time import monotonic
from typing import Any

from arithmeval.core.formatting import shown

# asyncio's own pool is as small as five threads, which a few stuck calls would fill.
_MOST_POOL_THREADS = 4096
_SHORTEST_WAIT = 0.05


class Raised(Exception):
    """The user's code raised `error`. The message is that exception's type and text."""

    def __init__(self, error: BaseException) -> None:
        super().__init__(f"{type(error).__name__}: {error}".removesuffix(": "))
        self.error = error

    @property
    def place(self) -> str:
        """The last line of the user's own that the exception passed, as " at file:line"."""
        libraries = [sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")]
        frames = [
            (Path(frame.f_code.co_filename), line)
            for frame, line in traceback.walk_tb(self.error.__traceback__)
            if not frame.f_code.co_filename.startswith(("<", f"{Path(__file__).parents[1]}/"))
        ]
        own = [each for each in frames if not any(map(each[0].is_relative_to, libraries))]
        # An agent that is installed as a package lies among the libraries.
        return next((f" at {shown(path)}:{line}" for path, line in own[-1:] or frames[:1]), "")

    @property
    def os_error(self) -> OSError | None:
        """The OSError that this exception is, or was caused by."""
        return next((each for each in _with_causes(self.error) if isinstance(each, OSError)), None)


class UserCode:
    """Calls the user's functions. Async ones share an event loop, as a long-lived client needs."""

    def __init__(self, timeout: float) -> None:
        self._timeout = timeout
        self._loop: asyncio.AbstractEventLoop | None = None
        self._starting = threading.Lock()
        self._earlier_threads = set(threading.enumerate())
        self._was_used = False

    def call(self, function: Callable[[], Any], waited: Callable[[], float] = float) -> Any:
        """Return the function's result, or raise Raised or TimeoutError.

        `waited` gives the seconds so far that do not count towards the limit. On a timeout,
        async code is cancelled. Python cannot end a thread, so sync code runs on.
        """
        outcome: Future[Any] = Future()
        pending: list[Future[None]] = []

        async def finish(result: Awaitable[Any]) -> None:
            try:
                outcome.set_result(await result)
            except BaseException as error:  # noqa: BLE001 - SystemExit would end the loop
                outcome.set_exception(Raised(error))

        def start() -> None:
            try:
                result = function()
            except BaseException as error:  # noqa: BLE001 - raised again for the caller
                outcome.set_exception(Raised(error))
                return
            if inspect.isawaitable(result):
                pending.append(asyncio.run_coroutine_threadsafe(finish(result), self._event_loop()))
            else:
                outcome.set_result(result)

        self._was_used = True
        deadline = monotonic() + self._timeout
        threading.Thread(target=start, name="arithmeval", daemon=True).start()
        while (left := deadline + waited() - monotonic()) > 0:
            if wait([outcome], max(left, _SHORTEST_WAIT)).done:
                return outcome.result()
        for each in pending:
            each.cancel()
        raise TimeoutError

    def close(self) -> None:
        if loop := self._loop:
            self._loop = None
            loop.call_soon_threadsafe(loop.stop)
        if self._was_used:
            _exit_without_joining(set(threading.enumerate()) - self._earlier_threads)

    def _event_loop(self) -> asyncio.AbstractEventLoop:
        with self._starting:
            if self._loop is None:
                self._loop = asyncio.new_event_loop()
                self._loop.set_default_executor(ThreadPoolExecutor(_MOST_POOL_THREADS))
                threading.Thread(
                    target=_serve, args=(self._loop,), name="arithmeval", daemon=True
                ).start()
            return self._loop


def _serve(loop: asyncio.AbstractEventLoop) -> None:
    with asyncio.Runner(loop_factory=lambda: loop) as runner:
        runner.get_loop().run_forever()


def _exit_without_joining(threads: set[threading.Thread]) -> None:
    """Let Python exit while a pool's thread is stuck in the user's code.

    A thread that the user's code starts is a daemon, as ours is. But `concurrent.futures`
    joins even those at exit, from a private list.
    """
    joined_at_exit: Any = concurrent.futures.thread._threads_queues
    for thread in threads:
        if thread.daemon:
            joined_at_exit.pop(thread, None)


def _with_causes(error: BaseException) -> Iterator[BaseException]:
    pending, seen = [error], set()
    while pending:
        if id(error := pending.pop()) not in seen:
            seen.add(id(error))
            yield error
            pending += filter(None, (error.__context__, error.__cause__))
            if isinstance(error, BaseExceptionGroup):
                pending += error.exceptions
