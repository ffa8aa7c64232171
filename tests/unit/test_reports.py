from arithmeval.report import story
from arithmeval.report.document import Grid, Verbatim, as_markdown
from arithmeval.report.findings import findings
from arithmeval.report.series import arrange
from tests.support.trials import results, trial, trials


def told(is_right):
    return " ".join(findings(results(trials(is_right))))


def test_findings_follow_the_data():
    helped = told(lambda problem, arm: arm == "tool" or problem.operator != "*")
    assert helped.startswith("The tool arm helps. The model scores 100.0% (200 of 200)")
    assert "it helps with multiply; the data cannot tell for add, subtract and divide." in helped
    assert "the weakest operator is multiply, at 0.0%." in helped
    assert "cannot tell the two spreads apart" in helped
    hurt = told(lambda problem, arm: arm == "plain" or problem.distribution == "gaussian")
    assert hurt.startswith("The tool arm hurts.")
    assert "In the tool arm, linear operands are harder" in hurt


def test_findings_admit_a_tie():
    tied = told(lambda problem, arm: arm == "tool" or problem.index or problem.operator != "+")
    assert tied.startswith("These data cannot tell")
    assert "no operator is measurably weakest" in tied


def test_parts_merge_nights_line_up_and_models_stand_apart():
    found, day = trials(lambda *_: True, cases=1), "2030-01-0{}T00:00:00Z".format
    series = arrange(
        [
            results(found, recorded=day(5)),
            results(found[:8], recorded=day(1)),
            results(found[8:], recorded=day(1)),
            results(found, recorded=day(5)),
            results(found, "other", recorded=day(6)),
        ]
    )
    sizes = {name: [len(night.trials) for night in nights] for name, nights in series.items()}
    assert sizes == {"scripted": [16, 16], "other": [16]}


def test_a_reply_stays_text_in_a_terminal_and_in_markdown():
    hostile = trial("1 + 1", "\x1b[2J\x9b\u202e```\n<b>x</b> | [a](http://b) @all")
    text = story.tell(hostile, results([]).tolerance)
    assert text.replace("\n", "").isprintable()
    assert as_markdown([Verbatim(text)]).startswith("````text")
    row = as_markdown([Grid([["a"], [hostile.text]])]).splitlines()[2]
    assert not [mark for mark in ("<b>", " | [", " @all", "http://", "\x1b") if mark in row]
