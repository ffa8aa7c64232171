import json
from dataclasses import replace

import pytest

import arithmeval
from arithmeval.core.errors import BadInput
from arithmeval.core.results import Horizon, Search, Verdict
from arithmeval.storage.results_file import read_results, write_results
from generators import Question
from tests.support.server import call
from tests.support.trials import results, trial


def test_a_results_file_keeps_everything(tmp_path):
    missed = trial("0.12345678901234567 * 3", "\ud800 9", call(1, "+", 1), seconds=0.84)
    worded = trial(Question("How much?", "12.50"), "12.5", sample=2, reasoning_tokens=192)
    written = replace(
        results([missed, worded, trial("2 * (3 + 4)", "14")], price=(1.0, 2.0)),
        searches=[
            Search(name="s", arm="tool", asked=3, first=(missed,), smallest=(missed, missed))
        ],
        horizons=[Horizon(arm="tool", operator="*", asked=1, beyond="below", trials=(missed,))],
        verdict=Verdict(status=1, reasons=("It fell.",), baseline=(worded,)),
    )
    write_results(path := tmp_path / "r.json", written)
    assert read_results(path) == written
    rows = arithmeval.load(path).rows()
    assert json.dumps(rows) == json.dumps(json.loads(path.read_text())["trials"])
    assert [(row["first"], row["operator"], row["expected"]) for row in rows[1:]] == [
        (None, None, "12.50"),
        (None, "*", "14"),
    ]


@pytest.mark.parametrize(
    ("content", "words"),
    [({"format": 99}, "Upgrade arithmeval"), ({"format": 1}, "lacks 'trials'"), ([], "damaged")],
)
def test_a_results_file_that_cannot_be_read(tmp_path, content, words):
    (tmp_path / "r.json").write_text(json.dumps(content))
    with pytest.raises(BadInput, match=words):
        read_results(tmp_path / "r.json")


def test_a_file_of_format_1_with_only_the_promised_keys(tmp_path):
    problem = {"first": "7", "operator": "*", "second": "0.8"}
    row = {**problem, "arm": "tool", "reply": "6", "answer": "6", "outcome": "wrong"}
    search = {"name": "s", "arm": "plain", "asked": 41, "smallest": problem}
    (tmp_path / "r.json").write_text(
        json.dumps({"format": 1, "trials": [row, row], "searches": [search]})
    )
    read = read_results(tmp_path / "r.json")
    assert [str(each.key) for each in read.trials] == ["tool: 7 * 0.8"]
    assert (read.searches[0].smallest_miss, read.tolerance.every_digit) == ("7 * 0.8", False)
