"""A long run says how far it is. Here a clock that jumps makes every run long."""

import re

import pytest

JUMPING_CLOCK = """
import itertools
import arithmeval.plugin.progress
arithmeval.plugin.progress.monotonic = itertools.count(step=6).__next__
"""


@pytest.mark.parametrize("workers", ["0", "2"])
def test_recording_and_replay_show_progress(project, workers):
    project.append("conftest.py", JUMPING_CLOCK)
    line = r"(?m)^arithmeval: \d+ of 32 trials, \d+ a minute, [\d:]+ left, 0 retries, plain 100.0%"
    for ran in project.record("-n", workers), project.replay("-n", workers):
        assert 1 <= len(re.findall(line, ran.text)) <= 4, ran.text
