"""What a reader must know before trusting a run's figures."""

from arithmeval.core.formatting import count
from arithmeval.core.results import Results
from arithmeval.core.trial import Trial
from arithmeval.grading.causes import rounded_by_server
from arithmeval.report.cells import listed, named_arms, one_line
from arithmeval.report.document import Block, Verbatim
from arithmeval.stats import summary, tool_use

_ERRORS_SHOWN = 5


def shortfalls(results: Results, *, with_reason: bool = False) -> list[Block]:
    """What the figures leave out, and which misses may not be the model's doing.

    `with_reason` adds why an incomplete run stopped, which the terminal prints separately.
    """
    about = results.about
    blocks: list[Block] = [*_unsupported(results), *_server_faults(results), *_exceptions(results)]
    blocks += _doubtful(results)
    if about.repeats:
        blocks.append(
            f"{count(about.repeats, 'repeated problem')} left out, since each problem counts once. "
            "To ask a problem several times, use --arith-samples."
        )
    if about.incomplete:
        blocks.append("The run is incomplete: these figures cover only the trials that finished.")
        if with_reason:
            blocks.append(Verbatim(about.incomplete))
    return blocks + errors(results.errors)


def errors(trials: list[Trial]) -> list[Block]:
    if not trials:
        return []
    reasons: dict[str, list[Trial]] = {}
    for trial in trials:
        reasons.setdefault(trial.error or "unknown", []).append(trial)
    lines = [
        f"  {first.arm}, {one_line(str(first.problem), 60)}"
        f"{f' and {len(more)} more' if more else ''}: {reason}"
        for reason, (first, *more) in reasons.items()
    ]
    if len(lines) > _ERRORS_SHOWN:
        lines[_ERRORS_SHOWN:] = [f"  and {len(lines) - _ERRORS_SHOWN} more, in the results file"]
    return [f"{count(len(trials), 'error')}, left out of every figure:", Verbatim("\n".join(lines))]


def out_of_range(results: Results) -> list[Block]:
    """Points to the horizon where an arm scored 100% or 0%, which does not show its limit."""
    unparsed = tool_use.unparsed_arms(results)
    outcomes = {
        arm: {trial.correct for trial in trials}
        for arm, trials in summary.arms(results).items()
        if arm not in unparsed
    }
    extremes = [
        f"{score} in {named_arms(arms)}"
        for score, only in (("100%", {True}), ("0%", {False}))
        if (arms := [arm for arm, seen in outcomes.items() if seen == only])
    ]
    if not extremes or results.about.incomplete:
        return []
    line = f"With {' and '.join(extremes)}, these problems cannot show where the limit lies."
    if command := results.about.horizon_command:
        return [line, Verbatim(f"To find the horizon: {command}")]
    return [line]


def _doubtful(results: Results) -> list[str]:
    arms = summary.by_arm(trial for trial in results.trials if trial.doubtful)
    if not arms:
        return []
    misses = count(sum(map(len, arms.values())), "doubtful miss", "doubtful misses")
    where = listed([f"{len(trials):,} in {arm}" for arm, trials in arms.items()])
    return [
        f"{misses} ({where}): counted as wrong, but another fair reading of the reply would pass."
    ]


def _unsupported(results: Results) -> list[str]:
    if not (reason := results.about.tools_unsupported):
        return []
    measured = summary.arms(results)
    arms = [arm.name for arm in results.arms if arm.tools and arm.name not in measured]
    lines = [f"The {arm} arm is unsupported, and has no score: {reason}" for arm in arms]
    return lines or [f"Tools are unsupported, so some trials were not asked: {reason}"]


def _exceptions(results: Results) -> list[str]:
    return [
        f"In {count(raised.total(), 'miss', 'misses')} of the {arm} arm a tool raised, "
        f"most often {one_line(raised.most_common(1)[0][0], 120)}"
        for arm, raised in tool_use.exceptions(results).items()
    ]


def _server_faults(results: Results) -> list[str]:
    lines = []
    if unparsed := tool_use.unparsed_arms(results):
        lines += [
            f"In {named_arms(unparsed)}, every call arrived as text: "
            "the server has no parser for this model's calls.",
            "No tool ran, so that score measures the server, and it is not compared with others.",
        ]
    if unused := [arm for arm in tool_use.uncalled_arms(results) if arm not in unparsed]:
        lines.append(
            f"The tool was never called in {named_arms(unused)}. "
            "Some servers drop tools if the model's chat template lacks them."
        )
    missed = (trial for trial in results.trials if trial.conversation.steps and not trial.correct)
    if rounded := sum(map(rounded_by_server, missed)):
        lines.append(
            f"In {count(rounded, 'miss', 'misses')} the server may have rounded an operand: "
            "the tool received the nearest 64-bit float."
        )
    return lines
