"""The leaderboard, `compare`, and the reports that hold several runs."""

import csv
import json
from dataclasses import replace

import pytest

from arithmeval.core.prompting import DIVISION_NOTE, INSTRUCTION
from arithmeval.core.results import Horizon, Verdict
from arithmeval.core.selection import Selection
from arithmeval.core.tolerance import Tolerance
from arithmeval.grading.grade import regrade
from arithmeval.report import leaderboard
from arithmeval.report.differences import compare_runs, describe_verdict
from arithmeval.report.document import as_text
from arithmeval.report.output import write_report
from arithmeval.report.series import arrange
from tests.support.trials import results, trial, trials

PERFECT = trials(lambda *_: True, 8, seconds=2.0, input_tokens=100, output_tokens=0)
NEARLY = trials(lambda problem, _: problem.index or problem.operator != "+", 8)
WEAK = trials(lambda problem, arm: arm == "plain" or problem.operator != "/", 8)


def compared(*runs):
    return as_text(compare_runs(list(runs), alpha=0.01))


def written(tmp_path, name, *runs):
    write_report(tmp_path / name, list(runs))
    return (tmp_path / name).read_text(encoding="utf-8")


def test_the_leaderboard_marks_what_the_data_cannot_tell_from_the_best():
    runs = {"weak": results(WEAK), "nearly": results(NEARLY)}
    runs["best"] = results(PERFECT[:64], price=(10.0, 0.0))
    found = {(each.run, each.arm): each for each in leaderboard.entries(runs)}
    assert [key for key, each in found.items() if not each.ties_with_best] == [("weak", "tool")]
    assert list(found)[-1] == ("weak", "tool")
    best = found["best", "plain"]
    assert (best.cost_per_1000_right, best.median_seconds) == (pytest.approx(1), 2)


def test_several_runs_open_with_the_leaderboard_and_then_where_they_differ():
    horizon = Horizon(arm="tool", operator="*", asked=60, digits=6.1, low=5.4, high=6.9)
    weak = replace(results(WEAK, "weak"), horizons=[horizon])
    board, _, grid, *_ = compare_runs([results(PERFECT), weak, results(NEARLY, "n")], alpha=0.01)
    assert (len(board.rows), board.rows[-1][-1]) == (7, "multiply 6.1 [5.4, 6.9]")
    assert ["tool, divide", "100.0%", "0.0% ▼", "100.0%"] in grid.rows
    assert not [row for row in grid.rows if row[0].startswith("plain")]


def test_two_runs_are_also_paired():
    text = compared(results(PERFECT), results(WEAK, "weak"))
    assert text.startswith("model")
    assert "Drop in the tool arm, divide: -100.0 points" in text


def test_the_old_default_tolerance_is_regraded_and_any_other_refused():
    new = results([trial("123456789012 + 1", "123456789012")], "new")
    old = regrade(results(new.trials, "old"), Tolerance(every_digit=False))
    assert old.trials[0].correct
    text = compared(old, new)
    assert ("old is regraded" in text, "100.0%" in text) == (True, False)
    with pytest.raises(ValueError, match="different tolerances"):
        compared(replace(old, tolerance=Tolerance(relative=1)), new)


def test_differences_of_set_up_are_named():
    old = results(PERFECT, "old", instruction=f"{INSTRUCTION} {DIVISION_NOTE}")
    new = results(PERFECT, "new", instruction=INSTRUCTION, division_note=DIVISION_NOTE)
    new = replace(new, arms=(replace(new.arms[0], system="Be brief."), new.arms[1]))
    text = compared(old, new)
    assert "goes with every problem in old, and elsewhere only with a division" in text
    assert "the plain arm's system: old has '', and new has 'Be brief.'" in text


@pytest.mark.parametrize("said", ["seed", "problems"])
def test_runs_with_different_seeds_stay_apart(tmp_path, said):
    runs = [
        results(
            [trial(problem, "0") for problem in each.draw()],
            **{said: each.seed if said == "seed" else each.describe()},
        )
        for each in (Selection(seed=0, cases=1), Selection(seed=1, cases=1))
    ]
    assert list(arrange(runs)) == ["scripted (seed 0)", "scripted (seed 1)"]
    assert "They differ in seed" in written(tmp_path, "r.md", *runs)
    with pytest.raises(ValueError, match="seeds are 0 and 1"):
        compared(*runs)


def test_a_changed_arm_is_another_set_up_and_an_added_arm_is_not():
    plain, tool = results(PERFECT[:64]), results(PERFECT[64:])
    [[merged]] = arrange([plain, tool]).values()
    assert [arm.name for arm in merged.arms] == ["plain", "tool"]
    assert len(arrange([plain, replace(plain, arms=(replace(plain.arms[0], system="x"),))])) == 2


def test_a_failed_verdict_comes_first(tmp_path):
    failed = replace(results(WEAK, "weak"), verdict=Verdict(status=1, baseline=tuple(PERFECT)))
    for runs in [failed], [results(PERFECT), failed]:
        title, _, first, *_ = written(tmp_path, "r.md", *runs).splitlines()
        assert (title, first[:20]) == ("## Failed: weak", "Drop in the tool arm")


def test_a_gate_too_small_to_test_says_so():
    before, after = [trial("1 + 1", "2")], [trial("1 + 1", "3")]
    run = replace(results(after), verdict=Verdict(status=1, baseline=tuple(before)))
    text = as_text(describe_verdict(run))
    assert text.startswith("Net loss in the plain arm")
    assert ("a net loss fails" in text, "No drop" in text) == (True, False)


def test_nights_of_one_set_up_get_a_trend(tmp_path):
    nights = [
        results(found, recorded=f"2030-01-0{day}T00:00:00Z")
        for day, found in enumerate([PERFECT, WEAK, PERFECT], 1)
    ]
    assert "2030-01-02" in written(tmp_path, "r.md", *nights).partition("## Trend")[2]


def test_in_a_spreadsheet_text_stays_text_and_numbers_stay_numbers(tmp_path):
    replies = ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t1", " =1", "-4.5", "-1e-3", 'a,"b"\nc']
    call = '{"first": -5, "second": 0.5, "sign": "+"}'
    run = results([trial("-5 + 0.5", each, call, sample=n) for n, each in enumerate(replies)])
    rows = list(csv.DictReader(written(tmp_path, "r.csv", run).splitlines(keepends=True)))
    assert [row["reply"] for row in rows] == [f"'{each}" for each in replies[:6]] + replies[6:]
    cells = [rows[0].get(key) for key in ("problem", "first", "operator", "expected", "run")]
    assert cells == ["'-5 + 0.5", "-5", "+", "-4.5", None]
    assert json.loads(rows[0]["steps"])[0]["calls"][0]["output"] == "-4.5"


def test_a_spreadsheet_tells_two_runs_of_one_model_apart(tmp_path):
    run = results([trial("1 + 1", "2")])
    rows = csv.DictReader(written(tmp_path, "r.csv", run, run).splitlines())
    assert [row["run"] for row in rows] == ["scripted (1)", "scripted (2)"]
