"""The recordings in `cassettes/`, and the docs' figures that no command prints."""

import arithmeval
from arithmeval.stats.horizon import estimate
from tests.support.project import ROOT, contents

CASSETTES = ROOT / "cassettes"


def test_they_stay_under_ten_megabytes():
    assert 0 < sum(map(len, contents(CASSETTES).values())) < 10_000_000


def test_the_even_grid_gives_the_horizon_that_the_docs_state():
    rows = arithmeval.load(CASSETTES / "smollm2-1.7b-sums").rows()
    grid = estimate([(len(row["first"]), row["outcome"] == "correct") for row in rows])
    page = (ROOT / "docs/experiment.md").read_text(encoding="utf-8")
    assert f"{grid.digits} [{grid.low}, {grid.high}]" in page
