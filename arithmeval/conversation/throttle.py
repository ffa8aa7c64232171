"""The limits of a whole run: requests in flight, requests in all, and pauses."""

import math
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic

from arithmeval.core.errors import OutOfRequests, Stop


class Throttle:
    def __init__(self, *, concurrency: int, max_requests: int | None) -> None:
        self.sent = 0
        self.retries = 0
        self._cap = math.inf if max_requests is None else max_requests
        self._ceiling = concurrency
        self._allowed = float(concurrency)
        self._in_flight = 0
        self._resume_at = 0.0
        self._reserved: dict[int, int] = {}
        self._halted: str | None = None
        self._changed = threading.Condition()

    @contextmanager
    def trial(self, usual_requests: int) -> Iterator[None]:
        """Set requests aside for this thread's trial, so that the cap strands few half-done."""
        thread = threading.get_ident()
        with self._changed:
            self._changed.wait_for(lambda: self._spare() >= usual_requests or not self._reserved)
            self._reserved[thread] = int(min(usual_requests, self._spare()))
        try:
            yield
        finally:
            with self._changed:
                del self._reserved[thread]
                self._changed.notify_all()

    @contextmanager
    def request(self) -> Iterator[None]:
        thread = threading.get_ident()
        with self._changed:
            while self._halted is None:
                pause = self._resume_at - monotonic()
                if pause <= 0 and self._in_flight < int(self._allowed):
                    break
                self._changed.wait(pause if pause > 0 else None)
            else:
                raise Stop(self._halted)
            if self._reserved.get(thread):
                self._reserved[thread] -= 1
            elif self._spare() < 1:
                raise OutOfRequests(f"The run reached --arith-max-requests={self._cap}.")
            self.sent += 1
            self._in_flight += 1
        try:
            yield
        finally:
            with self._changed:
                self._in_flight -= 1
                self._changed.notify_all()

    def speed_up(self) -> None:
        with self._changed:
            self._allowed = min(self._ceiling, self._allowed + 1 / math.sqrt(self._allowed))

    def back_off(self, seconds: float, *, everyone: bool) -> None:
        """Halve the concurrency and wait. A `Retry-After` pauses every thread."""
        with self._changed:
            self.retries += 1
            self._allowed = max(1.0, self._allowed / 2)
            if everyone:
                self._resume_at = max(self._resume_at, monotonic() + seconds)
            self._changed.wait_for(lambda: self._halted is not None, seconds)

    def halt(self, reason: str) -> None:
        """Refuse every further request. The first reason stands."""
        with self._changed:
            self._halted = self._halted or reason
            self._changed.notify_all()

    def _spare(self) -> float:
        return self._cap - self.sent - sum(self._reserved.values())
