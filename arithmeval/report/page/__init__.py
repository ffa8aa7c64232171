"""The report as one page that needs no other file."""

import json
from base64 import b64encode
from hashlib import sha256
from html import escape
from importlib.resources import files
from string import Template

from arithmeval.core.formatting import numeral
from arithmeval.core.results import Results
from arithmeval.core.trial import Trial
from arithmeval.report import series, story
from arithmeval.report.document import Block, visible
from arithmeval.report.page.sections import sections


def page(runs: series.Series, gate: list[Block]) -> str:
    assets = files(__name__)
    script = assets.joinpath("trials.js").read_text(encoding="utf-8")
    before, after = sections(runs, gate)
    return Template(assets.joinpath("page.html").read_text(encoding="utf-8")).substitute(
        title=escape(visible(", ".join(runs))),
        style=assets.joinpath("page.css").read_text(encoding="utf-8"),
        script=script,
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
        before=before,
        after=after,
        # No "<" is left, so no reply can close the element that holds it.
        trials=json.dumps(_rows(runs), separators=(",", ":")).replace("<", "\\u003c"),
    )


def _rows(runs: series.Series) -> list[list[str]]:
    return [
        _row(visible(f"{name}, {day}" if len(nights) > 1 else name), night, trial)
        for name, nights in runs.items()
        for day, night in series.dated(nights).items()
        for trial in night.trials
    ]


def _row(run: str, results: Results, trial: Trial) -> list[str]:
    """In the order of COLUMNS in trials.js, and then the conversation."""
    problem = trial.problem
    return [
        str(problem),
        run,
        trial.arm,
        visible(problem.distribution),
        problem.operator,
        numeral(story.shown_result(problem, results.tolerance)),
        "" if trial.answer is None else numeral(trial.answer),
        trial.outcome,
        visible(trial.cause or ""),
        story.tell(trial, results.tolerance, whole=True),
    ]
