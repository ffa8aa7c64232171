"""An occasional plain line during a long run."""

import os
import sys
from collections import Counter
from datetime import timedelta
from statistics import fmean
from time import monotonic

import pytest

from arithmeval.conversation.types import USUAL_REQUESTS
from arithmeval.core.formatting import count, percent
from arithmeval.core.trial import Trial
from arithmeval.run.run import Run
from arithmeval.stats import summary

FIRST_LINE_AFTER = 5.0


class Progress:
    run: Run

    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        watched = sys.stdout.isatty() and not os.environ.get("CI")
        self._interval = 10.0 if watched else 60.0
        self._started: float | None = None
        self._next_line = 0.0

    def say(self, line: str) -> None:
        if reporter := self._config.pluginmanager.get_plugin("terminalreporter"):
            if self._config.get_terminal_writer().width_of_current_line:
                reporter.ensure_newline()
            if self._config.get_terminal_writer().width_of_current_line:
                reporter.line("")
            reporter.write_line(line)
            reporter.flush()

    def pytest_runtest_logstart(self) -> None:
        if self._started is None:
            self._started = monotonic()
            replaying = self.run.settings.mode == "replay"
            self._next_line = self._started + (self._interval if replaying else FIRST_LINE_AFTER)

    def pytest_runtest_logfinish(self) -> None:
        now = monotonic()
        if self._started is None or now < self._next_line:
            return
        self._next_line = now + self._interval
        trials, source = self.run.ledger.trials(), self.run.source
        if not 0 < len(trials) < len(self.run.planned):
            return
        elapsed = now - self._started
        if source.throttle.sent:
            # The trials that a resumed recording replays say nothing of how fast the rest go.
            timed, requests = source.fresh, source.throttle.sent - source.throttle.retries
        else:
            timed, requests = len(trials), sum(trial.conversation.requests for trial in trials)
        left = requests_left(trials, [arm for _, arm in self.run.planned])
        self.say(
            progress_line(
                trials,
                total=len(self.run.planned),
                rate=timed / elapsed,
                seconds_left=left * elapsed / max(requests, 1),
                retries=source.throttle.retries,
            )
        )


def requests_left(done: list[Trial], planned_arms: list[str]) -> float:
    """Counting trials would mislead: the tool arm comes last, and takes about twice as long."""
    left = 0.0
    by_arm = summary.by_arm(done)
    for arm, planned in Counter(planned_arms).items():
        spent = [trial.conversation.requests for trial in by_arm.get(arm, [])]
        left += max(0, planned - len(spent)) * (fmean(spent) if spent else USUAL_REQUESTS[arm])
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
