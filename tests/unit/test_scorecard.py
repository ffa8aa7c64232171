"""What a run prints at its end."""

from dataclasses import replace

import pytest

from arithmeval.core.arm import ArmSpec
from arithmeval.core.results import Horizon, Search
from arithmeval.core.trial import Trial
from arithmeval.report import scorecard
from arithmeval.report.document import as_text
from arithmeval.report.findings import findings
from generators import Problem
from tests.support.trials import results, trial, trials

ARMS = ("plain", "tool", "steps", "expression", "finbot", "careful-agent")
USED = {"seconds": 1.5, "input_tokens": 90, "output_tokens": 10, "reasoning_tokens": 4}
CALL = '<tool_call>{"name": "calculate", "arguments": {"first": 1, "second": 2, "sign": "+"}}'


def printed(run, verbose=False):
    return as_text(scorecard.terminal(run, verbose=verbose))


def crowded(arms):
    found = trials(lambda problem, arm: problem.index > ARMS.index(arm), 8, arms, **USED)
    searches = [
        Search(name=f"t.py::test_point_moved[{arm}-{n}]", arm=arm, asked=9, first=m, smallest=m)
        for arm in arms
        for n, m in enumerate([(trial("1 + 1", "3", arm=arm),)] * 5)
    ]
    horizons = [
        Horizon(arm=arm, operator=sign, asked=60, digits=6.1, low=5.4, high=6.9, digits_90=4.6)
        for arm, sign in zip((*arms[:4], "plain"), "*/-*+", strict=True)
    ]
    return replace(results(found, price=(1.0, 2.0)), searches=searches, horizons=horizons)


@pytest.mark.parametrize("arms", [ARMS[:4], ARMS])
def test_a_crowded_run_fits_one_screen(arms):
    text = printed(crowded(arms))
    lines = text.splitlines()
    assert len(lines) <= (34 if len(arms) == 4 else 38)
    assert max(map(len, lines)) <= 110
    assert text.index("Searches") < text.index("6.1 [5.4, 6.9]") < text.index("accuracy")
    for words in ("87.5% [77.2, 93.5] 56/64", "1.50 s", "$0.1257", "divide", "steps against plain"):
        assert words in text


def test_verbose_gives_the_rest():
    text = printed(crowded(ARMS[:4]), verbose=True)
    rest = ("point_moved looks for", "What is 1 + 1?", "steps, divide", "(256 of them reasoning)")
    assert [words for words in rest if words not in text] == []


def test_of_many_tags_the_weakest_are_shown_and_the_rest_counted():
    problems = [Problem(n, "+", 1, tag=f"topic {n}") for n in range(60)]
    run = results([trial(each, str(each.result if each.first != 50 else 0)) for each in problems])
    text = printed(run)
    assert (len(text.splitlines()), "topic 50" in text) == (34, True)
    assert f"Left out: the {60 - text.count('topic ')} slices" in text
    assert printed(run, verbose=True).count("topic ") == 60


def test_a_perfect_score_points_to_the_horizon():
    about = {"horizon_command": "pytest -m horizon"}
    text = printed(results(trials(lambda _, arm: arm == "tool", 1), **about))
    assert "100% in the tool arm and 0% in the plain arm" in text
    assert "To find the horizon: pytest -m horizon" in text.splitlines()
    assert "horizon" not in printed(results(trials(lambda problem, _: problem.index, 2), **about))


@pytest.mark.parametrize(("reply", "blamed"), [(CALL, True), (CALL.replace('1, "', "1 "), False)])
def test_calls_that_all_arrive_as_text_are_the_servers_fault(reply, blamed):
    plain = trials(lambda *_: True, 2, ["plain"])
    run = results(plain + [trial(each.problem, reply, arm="tool") for each in plain])
    text = printed(run) + " ".join(findings(run))
    assert ("parser" in text) == blamed
    assert ("Tool effect" in text, "hurts" in text) == (not blamed, not blamed)


def test_an_operand_that_the_server_rounded_is_flagged():
    call = '{"first": 98765432109876540, "second": 2, "sign": "*"}'
    run = results([trial("98765432109876543 * 2", "197530864219753080", call)])
    assert "may have rounded" in printed(run)


def test_what_the_figures_leave_out_is_said():
    found = trials(lambda problem, _: problem.index, 2, ["plain"])
    found[0] = Trial.errored(found[0].key, "down")
    run = results(found, repeats=19, tools_unsupported="no tools")
    text = printed(replace(run, arms=(*run.arms, ArmSpec(name="mine", tools=({"name": "f"},)))))
    for words in ("1 error, left out of every figure", "mine arm is unsupported", "19 repeated"):
        assert words in text
