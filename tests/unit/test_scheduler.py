from concurrent.futures import CancelledError

import pytest

from arithmeval.run.scheduler import Scheduler


@pytest.mark.parametrize("threads", [0, 2])
def test_a_stopped_scheduler_keeps_its_results_and_starts_nothing(threads):
    worked = []
    scheduler = Scheduler(lambda key: worked.append(key) or key * 2, threads=threads)
    assert scheduler.result(1) == 2
    scheduler.stop(wait=True)
    # A horizon that is half done goes on to choose its next trials.
    scheduler.run_ahead([2, 3])
    with pytest.raises(CancelledError):
        scheduler.result(2)
    assert (scheduler.result(1), worked) == (2, [1])
