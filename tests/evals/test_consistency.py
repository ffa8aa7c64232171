"""Does the answer hang on something that should not matter? Right or wrong, it should not."""

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from generators import shift
from generators.strategies import problems

pytestmark = pytest.mark.search(bare_arithmetic=True)


@pytest.mark.parametrize("operator", ["+", "*"], ids=["add", "multiply"])
@settings(max_examples=20)
@given(data=st.data())
def test_swapped(model, operator, arm, tolerance, data):
    problem = data.draw(problems("gaussian", operators=operator))
    answer = model.ask(problem, arm=arm).answer
    assume(answer is not None)
    assert model.ask(problem.swapped(), arm=arm).answer == tolerance.around(answer)


@settings(max_examples=20)
@given(problem=problems("gaussian", operators="*/"), places=st.sampled_from([1, -1, 2, -2]))
def test_point_moved(model, arm, tolerance, problem, places):
    answer = model.ask(problem, arm=arm).answer
    assume(answer is not None)
    moved = model.ask(problem.shifted(places), arm=arm)
    assert moved.answer == tolerance.around(shift(answer, places), problem.operator)
