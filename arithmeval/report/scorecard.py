"""The scorecard of one run."""

from arithmeval.core.formatting import count, dollars, p_value, percent, points
from arithmeval.core.results import About, Results, Search
from arithmeval.core.trial import Trial
from arithmeval.report import story
from arithmeval.report.document import Block, Grid, Verbatim
from arithmeval.stats import summary
from arithmeval.stats.intervals import Estimate
from arithmeval.stats.summary import Score
from generators.problem import complexity

_ERRORS_SHOWN = 5


def share(score: Score) -> str:
    if not score.total:
        return "not measured"
    value, low, high = score.accuracy
    return f"{percent(value)} [{100 * low:.1f}, {100 * high:.1f}] {score.right}/{score.total}"


def change(estimate: Estimate) -> str:
    return f"{points(estimate.value)} points [{points(estimate.low)}, {points(estimate.high)}]"


def when(recorded: str, last: str) -> str:
    first = recorded[:10]
    return f"from {first} to {last}" if last > first else f"on {first}"


def headline(results: Results) -> str:
    about = results.about
    size = count(len(results.measured), "trial")
    if results.searches and not results.trials:
        size = count(len(results.searches), "search", "searches")
    line = f"{about.model}: {size}"
    if not about.recorded:
        return line
    verb = {"live": "asked live", "record": "recorded"}.get(about.mode, "replayed, recorded")
    return f"{line}, {verb} {when(about.recorded, about.last_recorded)}"


def terminal(results: Results, *, verbose: bool) -> list[Block]:
    """What a run prints at its end, between its verdict's details and its next step."""
    return [*searches(results), "", *figures(results), *shortfalls(results)]


def figures(results: Results) -> list[Block]:
    blocks: list[Block] = [headline(results)]
    if results.measured:
        blocks.append(accuracy_grid(results.measured))
        blocks.append(f"Brackets are 95% intervals. Tolerance: {results.tolerance.describe()}.")
        blocks += _tool_lines(results.measured)
        blocks += _arm_lines(results)
    return blocks


def accuracy_grid(trials: list[Trial]) -> Grid:
    arms = list(summary.by_arm(trials))
    rows = [["accuracy", *arms]]
    for label, members in summary.slices(trials):
        scores = (summary.arm_score(members, arm) for arm in arms)
        rows.append([label, *map(share, scores)])
    return Grid(rows)


def _tool_lines(trials: list[Trial]) -> list[str]:
    lines = []
    if effect := summary.tool_effect(trials):
        lines.append(
            f"Tool effect: {change(effect.change)} on {count(effect.total, 'pair')}; "
            f"{effect.gained} gained, {effect.lost} lost; "
            f"exact McNemar {p_value(effect.p_two_sided)}"
        )
    funnel = summary.tool_funnel(trials)
    if funnel["offered"]:
        lines.append("Tool use: " + ", ".join(f"{n} {stage}" for stage, n in funnel.items()))
        if not funnel["called"]:
            lines.append(
                "The tool was never called. A server may drop tools that a model's template lacks."
            )
    return lines


def _arm_lines(results: Results) -> list[str]:
    arms = summary.by_arm(results.trials)
    lines = [
        f"Misses, {arm}: " + ", ".join(f"{number} {cause}" for cause, number in causes)
        for arm, trials in arms.items()
        if (causes := summary.causes(trials))
    ]
    return lines + [f"Tokens, {arm}: {tokens(each, results.about)}" for arm, each in arms.items()]


def tokens(trials: list[Trial], about: About) -> str:
    used = summary.usage(trials)
    if used.unknown == len(trials):
        return "unknown"
    text = f"{used.input_tokens:,} in, {used.output_tokens:,} out"
    if about.price:
        cost = (used.input_tokens * about.price[0] + used.output_tokens * about.price[1]) / 1e6
        text += f", cost {dollars(cost)}"
    return f"{text}; unknown for {count(used.unknown, 'trial')}" if used.unknown else text


def shortfalls(results: Results, *, with_reason: bool = False) -> list[Block]:
    """What the figures leave out. The terminal gives the reason for a stop by itself, in red."""
    blocks: list[Block] = []
    if reason := results.about.tools_unsupported:
        blocks.append(f"The tool arm is unsupported, and has no score: {reason}")
    if results.about.incomplete:
        blocks.append("The run is incomplete: these figures cover only the trials that finished.")
        blocks += [Verbatim(results.about.incomplete)] * with_reason
    return blocks + errors(results.errors)


def errors(trials: list[Trial]) -> list[Block]:
    if not trials:
        return []
    reasons: dict[str, list[Trial]] = {}
    for trial in trials:
        reasons.setdefault(trial.error or "unknown", []).append(trial)
    lines = [
        f"  {first.arm}, {first.problem}{f' and {len(more)} more' if more else ''}: {reason}"
        for reason, (first, *more) in reasons.items()
    ]
    if len(lines) > _ERRORS_SHOWN:
        lines[_ERRORS_SHOWN:] = [f"  and {len(lines) - _ERRORS_SHOWN} more, in the results file"]
    return [f"{count(len(trials), 'error')}, left out of every figure:", Verbatim("\n".join(lines))]


def searches(results: Results) -> list[Block]:
    """Each search in a line, and the conversation of each arm's smallest miss."""
    if not results.searches:
        return []
    blocks: list[Block] = [search_grid(results.searches)]
    for arm, search in smallest_by_arm(results.searches).items():
        blocks.append(f"In the {arm} arm, from {short_name(search)}:")
        blocks.append(Verbatim(story.tell_search(search, results.tolerance)))
    return blocks


def search_grid(found: list[Search]) -> Grid:
    rows = [[short_name(each), story.search_outcome(each)] for each in found]
    return Grid([["search", "smallest miss, from the first"], *rows])


def short_name(search: Search) -> str:
    return search.name.rpartition("::")[2].removeprefix("test_")


def smallest_by_arm(found: list[Search]) -> dict[str, Search]:
    missed = [each for each in found if each.smallest and not each.smallest[0].correct]
    missed.sort(key=lambda each: (complexity(each.smallest[0].problem), len(each.smallest)))
    return dict(sorted({each.arm: each for each in reversed(missed)}.items()))
