"""At how many digits does the model break? These ask only under `-m horizon`."""

import pytest


@pytest.mark.horizon
@pytest.mark.parametrize("operator", "+-*/", ids=["add", "subtract", "multiply", "divide"])
def test_horizon(model, arm, operator):
    horizon = model.horizon(operator, arm=arm)
    assert horizon.fits
