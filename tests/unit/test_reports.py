import json
from dataclasses import replace

import pytest

from arithmeval.core.errors import BadInput
from arithmeval.plugin.progress import progress_line, requests_left
from arithmeval.report import story
from arithmeval.report.document import Grid, Verbatim, as_markdown
from arithmeval.report.findings import findings
from arithmeval.report.series import arrange
from arithmeval.storage.results_file import Search, read_results, write_results
from tests.support.server import call
from tests.support.trials import results, trial, trials


def told(is_right):
    return " ".join(findings(results(trials(is_right))))


def test_findings_follow_the_data():
    helped = told(lambda problem, arm: arm == "tool" or problem.operator != "*")
    assert helped.startswith("The calculator helps. The model scores 75.0% (150 of 200)")
    assert "the weakest operator is multiply, at 0.0%." in helped
    assert "cannot tell the two spreads apart" in helped
    hurt = told(lambda problem, arm: arm == "plain" or problem.distribution == "gaussian")
    assert hurt.startswith("The calculator hurts.")
    assert "With the calculator, linear operands are harder" in hurt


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


def test_a_results_file_keeps_everything(tmp_path):
    missed = trial("0.12345678901234567 * 3", "\ud800 9", call(1, "+", 1))
    search = Search(name="s", arm="tool", asked=3, first=(missed,), smallest=(missed, missed))
    written = replace(results([missed], price=[1.0, 2.0]), searches=[search])
    write_results(tmp_path / "r.json", written)
    assert read_results(tmp_path / "r.json") == written


@pytest.mark.parametrize(
    ("content", "words"),
    [({"format": 2}, "Upgrade arithmeval"), ({"format": 1}, "lacks 'trials'"), ([], "damaged")],
)
def test_a_results_file_that_cannot_be_read(tmp_path, content, words):
    (tmp_path / "r.json").write_text(json.dumps(content))
    with pytest.raises(BadInput, match=words):
        read_results(tmp_path / "r.json")


def test_the_progress_line():
    done = [trial("1 + 1", "2"), trial("1 + 1", "3")]
    line = progress_line(done, total=122, rate=2, seconds_left=60, retries=1)
    assert line == "arithmeval: 2 of 122 trials, 120 a minute, 0:01:00 left, 1 retry, plain 50.0%"


def test_a_results_file_with_only_the_promised_keys(tmp_path):
    problem = {"first": "7", "operator": "*", "second": "0.8"}
    row = {"distribution": "linear", "arm": "tool", "expected": "5.6", "reply": "6", "answer": "6"}
    content = {
        "format": 1,
        "trials": [{**problem, **row, "outcome": "wrong", "cause": "result_ignored"}],
        "searches": [{"name": "s", "arm": "plain", "asked": 41, "smallest": problem}],
    }
    (tmp_path / "r.json").write_text(json.dumps(content))
    assert "with the calculator is 7 * 0.8" in " ".join(findings(read_results(tmp_path / "r.json")))


def test_the_time_left_allows_for_the_longer_arm():
    def done(arm, requests):
        made = trial("1 + 1", "2", arm=arm)
        return replace(made, conversation=replace(made.conversation, requests=requests))

    planned = ["plain", "tool"] * 10
    assert requests_left([done("plain", 1)], planned) == 9 + 10 * 2
    assert requests_left([done("plain", 1), done("tool", 3)], planned) == 9 + 9 * 3
