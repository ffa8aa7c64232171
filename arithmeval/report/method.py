"""How a run was made."""

import json

from arithmeval.core.arm import ArmSpec
from arithmeval.core.results import Results
from arithmeval.report import cells, scorecard
from arithmeval.report.document import Block, Grid, Verbatim
from arithmeval.stats import summary
from arithmeval.stats.spending import spending


def method(results: Results) -> list[Block]:
    about = results.about
    facts = [
        ("model", about.model),
        ("version served", ", ".join(summary.served_by(results.trials))),
        ("recorded", about.recorded and scorecard.when(about.recorded, about.last_recorded)),
        *((str(key), str(value)) for key, value in about.notes.items()),
        ("API", about.api),
        ("parameters", json.dumps(about.params) if about.params else "the server's defaults"),
        ("system prompt", about.system),
        ("question", about.question),
        ("instruction", about.instruction),
        ("added for a division", about.division_note),
        *((f"arm, {arm.name}", _describe(arm)) for arm in results.arms),
        ("problems", about.problems),
        ("tolerance", results.tolerance.describe()),
        *(
            (f"tokens, {arm}", cells.tokens(spending(trials, about.price)))
            for arm, trials in summary.arms(results).items()
        ),
    ]
    statistics = (
        "Intervals are 95%: Wilson's for a share, and Newcombe's for a difference. Paired "
        "differences have an exact McNemar test, with Holm's correction where there are several."
    )
    if any(trial.key.sample for trial in results.trials):
        statistics += (
            " Each problem weighs the same and is one unit: intervals allow for how far its "
            "samples agree, and the test flips the sign of its whole change."
        )
    rows = [[name, value] for name, value in facts if value]
    return [Grid([["setting", "value"], *rows]), statistics, *replay(results)]


def replay(results: Results) -> list[Block]:
    command = results.about.replay_command
    return ["To replay it offline:", Verbatim(command)] if command else []


def _describe(arm: ArmSpec) -> str:
    if arm.agent:
        return "an agent, which gets the question and makes its own requests"
    tools = cells.listed([str(tool["name"]) for tool in arm.tools])
    parts = [
        f"offers {tools}" if tools else "no tool",
        arm.system and f"system prompt “{arm.system}”",
        "no instruction" * (arm.instruction == ""),
        arm.instruction and f"its own instruction “{arm.instruction}”",
        arm.division_note and f"for a division also “{arm.division_note}”",
        "no instruction in the first request" * (not arm.instructs_first),
        f"parameters {json.dumps(arm.params)}" * bool(arm.params),
    ]
    return "; ".join(filter(None, parts))
