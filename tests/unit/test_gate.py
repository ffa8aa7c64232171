"""The verdict on a run against its baseline, or against the base of a change."""

import json
from dataclasses import replace
from decimal import Decimal

import pytest

from arithmeval.core.results import About, Results, Search, Verdict
from arithmeval.core.tolerance import Tolerance
from arithmeval.core.trial import Trial
from arithmeval.grading.grade import regrade
from arithmeval.report.change import headline
from arithmeval.report.document import as_text
from arithmeval.report.output import write_report
from arithmeval.report.verdict import describe_verdict
from arithmeval.run.gate import judge
from arithmeval.stats.horizon import horizon_of
from arithmeval.storage.results_file import read_results, write_results
from generators import Problem, Question
from tests.support import in_process
from tests.support.trials import results, trial, trials


def question(number, **more):
    return Question(f"How many eggs are in crate {number}?", 1000 + number, **more)


def run(size, wrong=(), arms=("plain",), tag=lambda _: None, **usage):
    """`size` questions, all right but for those whose numbers are in `wrong`."""
    return results(
        [
            trial(question(n, tag=tag(n)), "7" if n in wrong else str(1000 + n), arm=arm, **usage)
            for arm in arms
            for n in range(size)
        ]
    )


@pytest.fixture
def judged(tmp_path):
    """Judges a run. Its suite is its own problems and arms, unless `suite` is another run's."""

    def judged(now, *, baseline=None, base=None, suite=None, has_gate_test=False, **flags):
        flags = {"model": "scripted", "cases": "1", "mode": "live"} | flags
        settings = in_process.settings(tmp_path, **flags, **({"against": "main"} if base else {}))
        whole = suite or now
        scope = replace(
            settings.scope,
            problems=[each.problem for each in whole.trials],
            arms=tuple(arm.name for arm in whole.arms),
        )
        settings = replace(settings, scope=scope)
        verdict = judge(settings, now, baseline=baseline, base=base, has_gate_test=has_gate_test)
        return replace(now, verdict=verdict)

    return judged


def said(found):
    return as_text(describe_verdict(found))


def verdicts(found):
    change = found.verdict.against or found.verdict.gate
    return found.verdict.status, {each.arm: each.verdict for each in change.arms}


@pytest.fixture(params=["baseline", "base"])
def compared(request, judged):
    """The gate and --arith-against share their rules."""
    return lambda before, now, **more: judged(now, **{request.param: before}, **more)


def test_a_fall_that_the_test_cannot_tell_is_named_and_not_called_no_drop(compared):
    found = compared(run(29, wrong=range(13)), run(29, wrong=range(17)))
    assert verdicts(found) == (0, {"plain": "same"})
    text = said(found)
    assert text.startswith("Lower than")
    assert "fell from 55.2% to 41.4%" in text
    assert "It would take about 71 to tell" in text
    assert "A smaller one could hide" in text
    assert all(f"crate {n}?" in text and f'"{1000 + n}"' in text for n in range(13, 17))
    assert "no drop" not in text.lower()


def test_a_gain_is_better_and_a_loss_is_worse(compared):
    weak, strong = run(29, wrong=range(15)), run(29)
    better, worse = compared(weak, strong), compared(strong, weak)
    assert (verdicts(better), said(better)[:11]) == ((0, {"plain": "better"}), "Better than")
    assert (verdicts(worse), said(worse)[:10]) == ((1, {"plain": "worse"}), "Worse than")
    assert said(worse).count("Worse than") == 1


@pytest.mark.parametrize(("size", "verdict"), [(4, "better"), (5, "worse"), (6, "worse")])
def test_a_small_slice_that_is_wiped_out_fails_whatever_the_rest_gains(compared, size, verdict):
    def tag(number):
        return "refunds" if number >= 200 - size else "rest"

    before = run(200, wrong=range(1, 60), tag=tag)
    found = compared(before, run(200, wrong=[0, *range(200 - size, 200)], tag=tag))
    assert verdicts(found) == (int(verdict == "worse"), {"plain": verdict})
    if verdict == "worse":
        assert f"refunds: {size} of {size} were right, and now none is" in said(found)
        assert f"crate {200 - size}?" in said(found).partition("missed now")[2].splitlines()[1]


@pytest.mark.parametrize(
    ("size", "wrong", "limit", "status"),
    [(29, 4, "2", 1), (29, 4, "3", 0), (29, 2, "0", 1), (5, 2, "1", 0), (29, 20, "25", 1)],
)
def test_max_lost_counts_losses_beyond_gains(compared, size, wrong, limit, status):
    found = compared(run(size, wrong=[size - 1]), run(size, wrong=range(wrong)), max_lost=limit)
    assert found.verdict.status == status


@pytest.mark.parametrize(
    ("is_lost", "where"),
    [
        (lambda problem: problem.operator == "/", "divide"),
        (lambda problem: problem.operator in "*/", "multiply; divide"),
        (lambda problem: problem.distribution == "linear", "linear"),
        (lambda problem: problem.index % 2, "overall"),
        (lambda problem: True, "overall"),
        (lambda problem: problem.operator == "/" or not problem.index % 5, "overall; divide"),
    ],
)
def test_the_headline_names_the_slices_that_explain_a_fall(judged, is_lost, where):
    before = results(trials(lambda *_: True, arms=["tool"]))
    now = results(trials(lambda problem, _: not is_lost(problem), arms=["tool"]))
    found = judged(now, baseline=before)
    assert found.verdict.reasons == (f"Worse than the baseline in tool ({where}).",)
    assert said(found).count("Drop in") == len(where.split(";"))


def test_a_suite_too_small_to_test_says_so(compared):
    found = compared(run(3), run(3, wrong=[0]))
    assert verdicts(found) == (1, {"plain": "worse"})
    assert "so a net loss fails" in said(found)


def test_added_removed_and_edited_questions_are_counted_and_the_rest_judged(compared):
    now = run(31, wrong=[30]).trials[4:]
    now[0] = trial(Question("How many eggs are there in crate 4?", 1004), "1004")
    now[1] = trial(replace(question(5), answer=7), "7")
    found = compared(run(30), results(now))
    assert verdicts(found) == (0, {"plain": "same"})
    text = said(found)
    assert text.splitlines()[0].endswith("Problems: 1 added, 4 removed and 2 edited.")
    assert "had 5 right" in text
    assert "1 of this run's right answers would be wrong" in text
    assert (found.verdict.against or found.verdict.gate).arms[0].whole.pairs == 25


def test_a_selection_removes_nothing(compared):
    whole = run(30, arms=("plain", "tool"))
    found = compared(whole, results(whole.trials[:10]), suite=whole)
    assert verdicts(found) == (0, {"plain": "same"})
    assert "Not compared: the tool arm." in said(found)
    assert ("20 in plain" in said(found), "removed" in said(found)) == (True, False)


def test_an_arm_with_only_other_problems_is_missing(compared):
    found = compared(run(10), results(run(20).trials[10:]))
    assert verdicts(found) == (1, {"plain": "missing"})


def test_a_new_arm_passes(compared):
    found = compared(run(10), run(10, arms=("plain", "tool")))
    assert verdicts(found) == (0, {"plain": "same", "tool": "new"})


def test_an_arm_whose_tools_the_server_now_refuses_is_missing(compared):
    both = run(10, arms=("plain", "tool"))
    now = results(run(10).trials, tools_unsupported="no tools")
    assert verdicts(compared(both, now, suite=both)) == (1, {"plain": "same", "tool": "missing"})


def test_a_base_without_the_recording_makes_every_arm_new(judged):
    nothing = Results(about=About(model="scripted"), tolerance=Tolerance(), arms=(), trials=[])
    found = judged(run(10, wrong=[1]), base=nothing, has_gate_test=True)
    assert verdicts(found) == (0, {"plain": "new"})
    assert "changed" not in said(found)


def test_a_gate_with_nothing_to_pair_fails(judged):
    assert judged(run(10, arms=["tool"]), baseline=run(10)).verdict.status == 1
    assert "has no baseline" in said(judged(run(10), has_gate_test=True))
    assert judged(run(10), has_gate_test=True, accept="true").verdict is None


def test_a_loosened_tolerance_is_in_the_headline(judged):
    problems = [Problem(1000 + n, "+", 1) for n in range(20)]
    before = results([trial(each, str(each.result)) for each in problems])
    sloppy = results([trial(each, str(each.result + 1)) for each in problems])
    now = regrade(sloppy, Tolerance(relative=Decimal("0.01")))
    found = judged(now, base=before)
    assert verdicts(found) == (0, {"plain": "same"})
    assert headline(found.verdict.against).endswith("The tolerance changed.")
    assert "Graded as in main, 20 of this run's right answers would be wrong." in said(found)
    # The base is regraded too, so a looser tolerance is no gain.
    assert verdicts(judged(now, base=sloppy)) == (0, {"plain": "same"})
    assert judged(now, baseline=before).verdict.status == 1
    assert judged(now, baseline=before, accept="true").verdict.status == 0


def test_a_run_to_be_accepted_is_judged_too(judged):
    assert judged(run(20, wrong=range(20)), baseline=run(20), accept="true").verdict.status == 1


def test_a_base_is_graded_by_todays_rules(judged):
    misread = [replace(each, outcome="wrong") for each in run(20).trials]
    assert verdicts(judged(run(20, wrong=range(20)), base=results(misread)))[0] == 1


def test_errors_are_neither_lost_nor_removed(compared):
    now = run(20).trials
    now[0] = Trial.errored(now[0].key, "down")
    found = compared(run(20), results(now))
    assert said(found).splitlines()[0].startswith("The same as")
    assert "1 in plain" in said(found)


def test_the_change_in_set_up_cost_and_time(compared):
    opening = "Be careful. " * 40
    before = run(10, input_tokens=100, output_tokens=10, seconds=1.0)
    now = run(10, input_tokens=200, output_tokens=10, seconds=2.5)
    before = replace(before, arms=(replace(before.arms[0], system=f"{opening}Be brief."),))
    now = replace(now, arms=(replace(now.arms[0], system=f"{opening}Show your work."),))
    text = said(compared(before, now))
    assert ("110k → 210k tokens" in text, "1.00 s → 2.50 s" in text) == (True, True)
    assert "The plain arm's system prompt changed from" in text
    assert ("Be brief." in text, "Show your work." in text) == (True, True)
    priced = replace(now, about=replace(now.about, price=(10.0, 100.0)))
    assert "$2.00 → $3.00" in said(compared(before, priced))


def horizon_at(digits, slips=()):
    sizes = [2, 6, 17, 50, *[max(1, digits + step) for step in (-2, -1, 0, 1, 2, 3)] * 6]
    asked = []
    for n, size in enumerate(sizes):
        problem = Problem(10 ** (size - 1), "+", n, distribution=f"integer{size}")
        right = (size <= digits) != (n in slips)
        asked.append(trial(problem, f"{problem.result:f}" if right else "-1"))
    return replace(run(0), horizons=[horizon_of("plain", "+", asked)])


@pytest.mark.parametrize(
    ("now", "status"),
    [
        (horizon_at(3), 1),
        (horizon_at(0), 1),
        (horizon_at(20, slips=[5, 12]), 0),
        (horizon_at(30), 0),
    ],
)
def test_a_horizon_that_falls_fails_with_both_figures(compared, now, status):
    found = compared(horizon_at(20), now)
    assert found.verdict.status == status
    assert "20.5 digits" in said(found)
    if status and now.horizons[0].digits:
        assert "add horizon, from 20.5 digits to 3.5 digits" in found.verdict.reasons[0]


def searched(found, *, missed):
    miss = (trial("7 * 8", "54"),) if missed else ()
    return replace(found, searches=[Search(name="a::b", arm="plain", asked=9, smallest=miss)])


@pytest.mark.parametrize(
    ("size", "before", "now", "status"),
    [(0, False, True, 1), (0, True, True, 0), (0, True, False, 0), (20, False, True, 0)],
)
def test_a_new_miss_fails_searches_that_run_alone(compared, size, before, now, status):
    found = compared(searched(run(20), missed=before), searched(run(size), missed=now))
    assert found.verdict.status == status
    assert ("found a miss, 7 * 8" in said(found)) == (now and not before)


def test_the_results_file_keeps_the_comparison_and_every_report_gives_it(judged, tmp_path):
    before = searched(run(30, wrong=[29], arms=("plain", "tool")), missed=False)
    now = searched(run(30, wrong=range(12), seconds=1.0), missed=True)
    before, now = (
        replace(side, horizons=horizon_at(at).horizons) for side, at in ((before, 20), (now, 0))
    )
    found = judged(now, base=before, baseline=before)
    write_results(path := tmp_path / "r.json", found)
    assert json.loads(path.read_text())["against"] == [
        {"arm": "plain", "verdict": "worse", "pairs": 30, "gained": 1, "lost": 12},
        {"arm": "tool", "verdict": "missing", "pairs": 0, "gained": 0, "lost": 0},
    ]
    assert read_results(path).verdict == found.verdict
    write_report(tmp_path / "r.md", [read_results(path)])
    first = said(found).splitlines()[0]
    assert first.startswith("Worse than main in plain (overall; the add horizon")
    assert (tmp_path / "r.md").read_text(encoding="utf-8").splitlines()[2] == first


def test_an_earlier_releases_results_get_a_comparison_from_their_baseline():
    verdict = Verdict(status=1, baseline=tuple(run(20).trials))
    text = said(replace(run(20, wrong=range(12)), verdict=verdict))
    assert text.startswith("Worse than the baseline in plain (overall).")
