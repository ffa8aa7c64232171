"""Prints a line of progress now and then during a long run."""

import os
import sys
from collections import Counter
from collections.abc import Callable
from contextlib import nullcontext
from datetime import timedelta
from statistics import fmean
from time import monotonic

import pytest

from arithmeval.core.arm import ArmSpec
from arithmeval.core.formatting import count, percent
from arithmeval.core.trial import Trial
from arithmeval.report.document import visible
from arithmeval.run.asker import usual_requests
from arithmeval.run.run import Run
from arithmeval.stats import summary

FIRST_LINE_AFTER = 5.0


def write_line(config: pytest.Config, line: str) -> None:
    """Print a line between pytest's own, even while a test's output is being captured."""
    reporter = config.pluginmanager.get_plugin("terminalreporter")
    capture = config.pluginmanager.get_plugin("capturemanager")
    if reporter is None:
        return
    with capture.global_and_fixture_disabled() if capture else nullcontext():
        reporter.ensure_newline()
        if config.get_terminal_writer().width_of_current_line:
            reporter.line("")
        reporter.write_line(visible(line))
        reporter.flush()


class Progress:
    def __init__(self, run: Run, say: Callable[[str], None]) -> None:
        self._say = say
        self._run = run
        watched = sys.stdout.isatty() and not os.environ.get("CI")
        self._interval = 10.0 if watched else 60.0
        self._started: float | None = None
        self._next_line = 0.0

    def pytest_runtest_logstart(self) -> None:
        if self._started is None:
            self._started = monotonic()
            asks = self._run.settings.options.mode != "replay"
            self._next_line = self._started + (FIRST_LINE_AFTER if asks else self._interval)

    def pytest_runtest_logfinish(self) -> None:
        now = monotonic()
        if self._started is None or now < self._next_line:
            return
        self._next_line = now + self._interval
        run = self._run
        (trials, planned), spent = run.progress(), run.spent
        if not 0 < len(trials) < len(planned):
            return
        elapsed = now - self._started
        if spent.requests:
            # The trials that a resumed recording replays say nothing of how fast the rest go.
            timed, requests = spent.trials, spent.requests - spent.retries
        else:
            timed, requests = len(trials), sum(trial.usage.requests for trial in trials)
        left = requests_left(trials, Counter(key.arm for key in planned), run.settings.arms)
        line = progress_line(
            trials,
            total=len(planned),
            rate=timed / elapsed,
            seconds_left=left * elapsed / max(requests, 1),
            retries=spent.retries,
        )
        self._say(line)


def requests_left(done: list[Trial], planned: Counter[str], arms: dict[str, ArmSpec]) -> float:
    """Estimate the requests still to send. A trial with a tool takes about twice as long."""
    left = 0.0
    by_arm = summary.by_arm(done)
    for arm, trials in planned.items():
        spent = [trial.usage.requests for trial in by_arm.get(arm, [])]
        left += max(0, trials - len(spent)) * (fmean(spent) if spent else usual_requests(arms[arm]))
    return left


def progress_line(
    trials: list[Trial], *, total: int, rate: float, seconds_left: float, retries: int
) -> str:
    parts = [f"{len(trials):,} of {total:,} trials"]
    if rate:
        parts += [f"{60 * rate:,.0f} a minute", f"{timedelta(seconds=round(seconds_left))} left"]
    parts.append(count(retries, "retry", "retries"))
    for arm, members in summary.by_arm(trials).items():
        parts.append(f"{arm} {percent(summary.score(members).accuracy.value)}")
    return "arithmeval: " + ", ".join(parts)
