"""How a run was made."""

import json

from arithmeval.core.results import Results
from arithmeval.report import scorecard
from arithmeval.report.document import Block, Grid, Verbatim
from arithmeval.stats import summary


def method(results: Results) -> list[Block]:
    about = results.about
    facts = [
        ("model", about.model),
        ("version served", ", ".join(summary.served_by(results.trials))),
        ("recorded", about.recorded and scorecard.when(about.recorded, about.last_recorded)),
        *((str(key), str(value)) for key, value in about.notes.items()),
        ("API", about.api),
        ("parameters", json.dumps(about.params) if about.params else "the server's defaults"),
        ("question", about.question),
        ("instruction", about.instruction),
        ("problems", about.problems),
        ("tolerance", results.tolerance.describe()),
        *(
            (f"tokens, {arm}", scorecard.tokens(trials, about))
            for arm, trials in summary.by_arm(results.trials).items()
        ),
    ]
    return [
        Grid([["setting", "value"], *([name, value] for name, value in facts if value)]),
        "The tool arm's first request holds only the question and the tool. Every other request "
        "carries the instruction. Intervals are 95%: Wilson's for a share, and Newcombe's for a "
        "difference. Paired differences have an exact McNemar test.",
        *replay(results),
    ]


def replay(results: Results) -> list[Block]:
    command = results.about.replay_command
    return ["To replay it offline:", Verbatim(command)] if command else []
