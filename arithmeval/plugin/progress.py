"""An occasional plain line while a long run asks its questions."""

import os
import sys
from datetime import timedelta
from time import monotonic

import pytest

from arithmeval.grading.trial import Trial
from arithmeval.numerals import count, percent
from arithmeval.run.run import Run
from arithmeval.stats import summary

FIRST_LINE_AFTER = 5.0


class Progress:
    run: Run

    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        watched = sys.stdout.isatty() and not os.environ.get("CI")
        self._interval = 10.0 if watched else 60.0
        self._started = monotonic()
        self._next_line = self._started + FIRST_LINE_AFTER

    def say(self, line: str) -> None:
        if reporter := self._config.pluginmanager.get_plugin("terminalreporter"):
            if self._config.get_terminal_writer().width_of_current_line:
                reporter.ensure_newline()
            if self._config.get_terminal_writer().width_of_current_line:
                reporter.line("")
            reporter.write_line(line)
            reporter.flush()

    def pytest_runtest_logfinish(self) -> None:
        now = monotonic()
        if now < self._next_line or not self.run.source.throttle.sent:
            return
        self._next_line = now + self._interval
        trials = self.run.ledger.trials()
        if 0 < len(trials) < len(self.run.planned):
            self.say(
                progress_line(
                    trials,
                    total=len(self.run.planned),
                    rate=self.run.source.fresh / (now - self._started),
                    retries=self.run.source.throttle.retries,
                )
            )


def progress_line(trials: list[Trial], *, total: int, rate: float, retries: int) -> str:
    parts = [f"{len(trials):,} of {total:,} trials"]
    if rate:
        left = timedelta(seconds=round((total - len(trials)) / rate))
        parts += [f"{60 * rate:,.0f} a minute", f"{left} left"]
    parts.append(count(retries, "retry", "retries"))
    for arm, members in summary.by_arm(trials).items():
        parts.append(f"{arm} {percent(summary.score(members).accuracy.value)}")
    return "arithmeval: " + ", ".join(parts)
