"""Is the model right? Every problem of the run is asked in each arm."""

import pytest


@pytest.mark.accuracy
def test_answer(model, problem, arm, tolerance):
    reply = model.ask(problem, arm=arm)
    assert reply.answer == tolerance.around(problem.result)
