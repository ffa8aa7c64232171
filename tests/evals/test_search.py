"""What is the smallest problem that the model gets wrong?"""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from generators.strategies import problems, questions


@pytest.mark.search(bare_arithmetic=True)
@given(data=st.data())
def test_smallest_miss(model, distribution, arm, tolerance, data):
    problem = data.draw(problems(distribution))
    reply = model.ask(problem, arm=arm)
    assert reply.answer == tolerance.around(problem.result)


@pytest.mark.search
@given(data=st.data())
def test_smallest_values(model, question_template, arm, tolerance, data):
    problem = data.draw(questions(question_template))
    reply = model.ask(problem, arm=arm)
    assert reply.answer == tolerance.around(problem.result)
