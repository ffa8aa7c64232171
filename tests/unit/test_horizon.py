"""Horizons: the problems, the ladder's choices and the estimate."""

import subprocess
import sys
from functools import partial
from random import Random
from statistics import median

import pytest

from arithmeval.report import horizons
from arithmeval.stats.horizon import estimate, next_sizes
from benchmarks.horizon import CURVES, WITHOUT_A_HORIZON, error, holds, ladder
from generators.whole import draw_whole
from tests.support.project import ROOT


def right_up_to(last):
    return lambda size: size <= last


def claim(found):
    return found.digits, found.beyond, found.fits


@pytest.mark.parametrize("operator", "+-*/")
def test_problems_have_their_size_and_an_exact_whole_result(operator):
    for size in range(1, 51):
        for index in range(5):
            problem = draw_whole(operator, size, seed=3, index=index)
            a, _, b = str(problem).split()
            assert (len(a), len(b)) == (size, (size + 1) // 2 if operator == "/" else size)
            assert "1" not in (a, b)
            assert "0" not in (a[-1], b[-1])
            a, b = int(a), int(b)
            exact = {"+": a + b, "-": a - b, "*": a * b, "/": a // b}[operator]
            assert problem.result == exact > (operator == "/")
            assert (problem.distribution, problem.index) == (f"integer{size}", index)


def test_problems_follow_their_seed_and_index():
    drawn = [draw_whole("*", 20, seed=seed, index=at) for seed in (0, 1, 0) for at in (0, 1)]
    assert len(set(drawn)) == 4
    assert drawn[:2] == drawn[4:]


@pytest.mark.parametrize(("operator", "digits"), [("*", 0), ("*", 51), ("^", 3)])
def test_a_problem_that_cannot_be_drawn_is_refused(operator, digits):
    with pytest.raises(ValueError, match="must be"):
        draw_whole(operator, digits, seed=0, index=0)


@pytest.mark.parametrize("count", [0, 1, 4, 9])
@pytest.mark.parametrize("seen", [0, 3, 13])
def test_sizes_depend_on_the_answers_alone(seen, count):
    observed = [(size, size < 9) for size in range(1, seen + 1)]
    sizes = next_sizes(observed, count)
    assert sizes == next_sizes(observed[::-1], count)
    assert len(sizes) == count
    assert all(type(size) is int and 1 <= size <= 50 for size in sizes)


def test_ladders_find_horizons_and_their_intervals_hold():
    rng = Random(0)
    found = [(ladder(partial(c, at), rng), at) for c in CURVES.values() for at in (3.2, 11, 36)]
    # The median of 18 ladders strays by 1.5 points from the benchmark's 5%.
    assert median(error(*each) for each in found) <= 0.08
    assert sum(holds(*each) for each in found) >= 16


@pytest.mark.parametrize("last", [1, 6, 39, 49])
def test_a_step_lies_between_its_two_sizes(last):
    found = ladder(right_up_to(last), Random(0))
    assert last <= found.digits_90 <= found.digits < last + 1
    assert (found.low, found.high) == pytest.approx((last, last + 1), abs=0.3)


@pytest.mark.parametrize(
    ("model", "beyond", "fits"),
    [
        ("always right", "above", True),
        ("right 97% of the time", "above", True),
        ("never right", "below", True),
        ("right 65% of the time", None, False),
        ("right 50% of the time", None, False),
        ("right 25% of the time", None, False),
        ("better at large sizes", None, False),
        ("right at odd sizes only", None, False),
    ],
)
def test_no_horizon_is_made_up(model, beyond, fits):
    found = ladder(WITHOUT_A_HORIZON[model], Random(0))
    assert claim(found) == (None, beyond, fits)
    assert (found.low, found.high, found.digits_90) == (None, None, None)


@pytest.mark.parametrize("last", [0, 6, 50])
@pytest.mark.parametrize("budget", [0, 1, 7])
def test_a_few_answers_claim_nothing(last, budget):
    assert claim(ladder(right_up_to(last), Random(0), budget)) == (None, None, True)


def test_nothing_is_claimed_of_sizes_that_were_not_answered():
    assert claim(estimate([(size, True) for size in range(1, 50)] * 3)) == (None, None, True)
    assert claim(estimate([(size, False) for size in range(2, 51)] * 3)) == (None, None, True)


def test_below_1_needs_only_the_six_quotients_that_one_digit_has():
    assert estimate([(1, False)] * 6 + [(2, False)] * 50 + [(50, False)] * 4).beyond == "below"


def expected_answers(chance, sizes=(1, 2, 4, 8, 10, 12, 15, 20, 30, 40, 50)):
    return [(size, turn < round(100 * chance(size))) for size in sizes for turn in range(100)]


def test_both_sizes_are_those_of_the_true_curve():
    found = estimate(expected_answers(partial(CURVES["logistic, gentle"], 12)))
    assert found.digits == pytest.approx(12, rel=0.02)
    assert found.digits_90 == pytest.approx(12 / 9**0.25, rel=0.03)


def test_under_a_ceiling_the_horizon_is_still_at_a_half_and_nine_in_ten_is_never():
    found = estimate(expected_answers(partial(CURVES["logistic, 80% at best"], 12)))
    assert found.digits == pytest.approx(12, rel=0.02)
    assert found.digits_90 is None


def test_nine_in_ten_may_lie_within_reach_when_the_horizon_does_not():
    found = estimate(expected_answers(partial(CURVES["logistic, gentle"], 70)))
    assert (found.beyond, found.digits_90) == ("above", pytest.approx(70 / 9**0.25, rel=0.05))


@pytest.mark.parametrize(("at", "shown"), [(1, "[<1, 1."), (50, ", >50]")])
def test_a_horizon_at_an_end_keeps_an_open_interval(at, shown):
    found = estimate(expected_answers(partial(CURVES["logistic, gentle"], at)))
    assert 1 <= found.digits <= 50
    assert shown in horizons.cell(found)


def test_an_estimate_imports_no_numpy():
    code = (
        "import sys, arithmeval.report.horizons, arithmeval.stats.horizon as horizon\n"
        "assert horizon.estimate([(size, size < 9) for size in range(1, 51)]).digits\n"
        "assert 'numpy' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True, cwd=ROOT)


def test_a_ladder_stops_asking_for_one_digit_when_those_problems_have_run_out():
    observed = [(1, True), (1, False)] * 3 + [(2, False)] * 20 + [(6, False), (50, False)]
    assert 1 not in next_sizes(observed, 4)
