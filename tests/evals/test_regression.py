"""Is a live run worse than its baseline, by more than chance?"""

import pytest


@pytest.mark.regression
def test_no_regression(gate):
    verdict = gate.judge()
    assert verdict.passed
