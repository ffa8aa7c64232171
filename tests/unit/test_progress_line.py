from collections import Counter

from arithmeval.plugin.progress import progress_line, requests_left
from tests.support.trials import spec, trial


def test_the_progress_line():
    done = [trial("1 + 1", "2"), trial("1 + 2", "4")]
    line = progress_line(done, total=122, rate=2, seconds_left=60, retries=1)
    assert line == "arithmeval: 2 of 122 trials, 120 a minute, 0:01:00 left, 1 retry, plain 50.0%"


def test_the_time_left_allows_for_the_longer_arm():
    planned = Counter(plain=10, tool=10)
    arms = {name: spec(name) for name in planned}
    plain, tool = trial("1 + 1", "2", requests=1), trial("1 + 1", "2", arm="tool", requests=3)
    assert requests_left([plain], planned, arms) == 9 + 10 * 2
    assert requests_left([plain, tool], planned, arms) == 9 + 9 * 3
