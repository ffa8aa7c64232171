"""Horizons in tables, words and figures."""

import json
from dataclasses import replace

import pytest
from matplotlib.figure import Figure

from arithmeval.core.results import Horizon
from arithmeval.core.trial import Trial, TrialKey
from arithmeval.report import horizons
from arithmeval.report.document import as_text
from arithmeval.report.figures.horizons import panels
from arithmeval.stats.horizon import horizon_of
from generators.whole import draw_whole, size_of
from tests.support.trials import results, spec, trial


def asked(answer, arm="plain", operator="*", sizes=range(1, 51)):
    """The horizon of one trial at each size, which `answer(problem, size, arm)` makes."""
    problems = [draw_whole(operator, size, seed=0, index=at) for at, size in enumerate(sizes)]
    trials = [answer(each, size_of(each.distribution), arm) for each in problems]
    return horizon_of(arm, operator, trials)


def wrong_past(last, text="1", **how):
    def answer(problem, size, arm):
        if size <= last:
            return trial(problem, f"{problem.result:f}", arm=arm)
        return trial(problem, text, arm=arm, **how)

    return answer


def erring_at_odd_sizes(problem, size, arm):
    if size % 2:
        return Trial.errored(TrialKey(arm, problem), "HTTP 500")
    return wrong_past(12)(problem, size, arm)


def run_of(*found, arms=("plain", "tool")):
    return replace(results([]), arms=tuple(map(spec, arms)), horizons=list(found))


def given(arm, operator, digits=None, **more):
    if digits:
        more = {"low": digits - 0.7, "high": digits + 0.8} | more
    return Horizon(arm=arm, operator=operator, asked=60, digits=digits, **more)


def test_errors_are_asked_and_shown_but_are_not_misses():
    found = asked(erring_at_odd_sizes)
    assert (found.asked, len(found.trials)) == (50, 50)
    assert found.digits == asked(wrong_past(12), sizes=range(2, 51, 2)).digits
    assert horizons.table(run_of(found))[-1] == (
        "Errors, left out of the horizons: 25 of 50 in plain multiply."
    )


MIXED = run_of(
    given("tool", "*", beyond="above"),
    given("tool", "+", beyond="above", digits_90=41.0),
    given("tool", "/"),
    given("plain", "*", 6.1, digits_90=4.6),
    given("plain", "+", 23.9),
    given("plain", "-", fits=False),
    given("plain", "/", beyond="below"),
)


def test_the_table():
    assert as_text(horizons.table(MIXED)).splitlines()[:5] == [
        "horizon    plain                 tool",
        "add        23.9 [23.2, 24.7]     above 50; 41.0",
        "subtract   no horizon fits       not asked",
        "multiply   6.1 [5.4, 6.9]; 4.6   above 50",
        "divide     below 1               too few answers",
    ]


def test_the_findings():
    assert horizons.findings(MIXED) == [
        "In the plain arm, sums hold to 23 digits and products to 6; quotients fail even at one "
        "digit; no horizon fits differences, whose misses do not clearly grow with size.",
        "In the tool arm, sums and products hold beyond 50 digits; quotients have too few "
        "answers to tell.",
    ]


def test_a_run_without_horizons_says_nothing_of_them():
    run = run_of()
    assert horizons.table(run) == horizons.findings(run) == panels(run) == []
    assert horizons.side_by_side({"one": run, "other": run}) == []


def test_a_token_limit_is_named_wherever_its_horizon_is():
    run = run_of(asked(wrong_past(20, "", ending="truncated")))
    warning = "Misses cut off: 30 of 30 in plain multiply. A token limit can pose as a horizon."
    assert horizons.table(run)[-1] == warning
    assert horizons.side_by_side({"short": run})[-1] == f"short: {warning}"
    assert "hold to 20 digits (perhaps because of a token limit)" in horizons.findings(run)[0]


def test_a_server_that_rounds_arguments_is_named():
    def through_floats(problem, size, arm):
        operands = {"first": float(problem.first), "second": float(problem.second)}
        call = json.dumps(operands | {"sign": "*"})
        return trial(problem, f"{int(operands['first']) * int(operands['second'])}", call)

    run = run_of(asked(through_floats, arm="tool"))
    assert 15 <= run.horizons[0].digits <= 18
    assert "A server that rounds arguments at 16 digits can pose" in horizons.table(run)[-1]


def test_honest_misses_bring_no_warning():
    run = run_of(asked(wrong_past(6)))
    assert len(horizons.table(run)) == 2
    assert horizons.findings(run) == ["In the plain arm, products hold to 6 digits."]


def test_a_warning_stays_one_line_and_counts_every_error():
    one = asked(erring_at_odd_sizes)
    run = run_of(*(replace(one, arm=arm, operator=each) for arm in "abcd" for each in "+-*/"))
    _, _, warning = horizons.table(run)
    assert warning.endswith("25 of 50 in a divide and 300 in 12 others.")


def test_runs_side_by_side():
    runs = {"big": run_of(given("tool", "+", 23.9)), "small": run_of(given("plain", "*", 2.1))}
    assert horizons.side_by_side(runs | {"old": run_of()})[0].rows == [
        ["horizon", "arm", "add", "multiply"],
        ["big", "tool", "23.9 [23.2, 24.7]", "not asked"],
        ["small", "plain", "not asked", "2.1 [1.4, 2.9]"],
        ["old", "", "not asked", "not asked"],
    ]


def drawn(horizon):
    (panel,) = panels(run_of(horizon))
    axes = Figure().add_subplot()
    panel.draw(axes)
    return axes


def test_the_drawn_curve_passes_a_half_at_the_horizon():
    found = asked(erring_at_odd_sizes)
    axes = drawn(found)
    crossing = next(size for size, chance in axes.lines[0].get_xydata() if chance < 0.5)
    assert crossing == pytest.approx(found.digits, rel=0.05)
    assert [text.get_text() for text in axes.texts] == ["errors (25)"]


def test_where_no_horizon_fits_the_trials_are_drawn_without_a_curve():
    axes = drawn(asked(lambda problem, size, arm: wrong_past(size - size % 2)(problem, size, arm)))
    assert not axes.lines
    assert len(axes.collections[0].get_offsets()) == 50
