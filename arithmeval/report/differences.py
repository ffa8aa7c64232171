"""A comparison of runs, and the gate's verdict, in words."""

from dataclasses import replace

from arithmeval.core.formatting import count, p_value, percent
from arithmeval.core.results import Results
from arithmeval.report import caveats, horizons, leaderboard, scorecard, series, setups, story
from arithmeval.report.cells import change, clipped, listed, named_arms
from arithmeval.report.document import Block, Grid, Verbatim, quoted, visible
from arithmeval.report.trend import trend
from arithmeval.report.verdict import describe_verdict as describe_verdict
from arithmeval.report.verdict import verdict_title as verdict_title
from arithmeval.stats.comparison import Comparison, Slice, compare
from arithmeval.stats.summary import WHOLE

_FLIPS_SHOWN = {False: 3, True: 10}
_DROPS_SHOWN = 8
_GATE = "baseline", "now"


def compare_runs(runs: list[Results], *, alpha: float) -> list[Block]:
    """A ValueError says why the runs cannot be compared."""
    if len(runs) < 2:
        raise ValueError("There is nothing to compare: give two runs or more.")
    named = setups.named(runs)
    alike = list(setups.graded_alike(named)[0].values())
    if len(tolerances := dict.fromkeys(run.tolerance for run in alike)) > 1:
        raise ValueError(
            "The runs have different tolerances "
            f"({', against '.join(each.describe() for each in tolerances)}). "
            "Replay one with the other's and --arith-results."
        )
    if empty := [name for name, run in named.items() if not (run.measured or run.horizons)]:
        raise ValueError(f"There is nothing to compare: no trial is measured in {listed(empty)}.")
    blocks = [*leaderboard.table(named), *leaderboard.differences(named)]
    blocks += horizons.side_by_side(named)
    if len(runs) == 2:
        blocks += _pair(*alike, alpha=alpha)
    elif history := series.history_of(series.arrange(runs)):
        blocks += ["", *trend(history)]
    return blocks


def _pair(before: Results, after: Results, *, alpha: float) -> list[Block]:
    comparison = compare(before.trials, after.trials, alpha=alpha)
    if not comparison.slices:
        if before.horizons and after.horizons:
            return []
        seeds = setups.seed(before), setups.seed(after)
        why = f" Their seeds are {seeds[0]} and {seeds[1]}." * (len(set(seeds) - {None}) > 1)
        raise ValueError(
            f"There is nothing to compare: the runs share no measured trial.{why} "
            "`arithmeval report` shows such runs without pairing them."
        )
    if before.about.model != after.about.model:
        comparison = replace(comparison, served_before=[], served_after=[])
    titles = [f"A: {scorecard.headline(before)}", f"B: {scorecard.headline(after)}"]
    return ["", *titles, "", *describe(comparison, ("A", "B"), verbose=True)]


def describe(comparison: Comparison, names: tuple[str, str], *, verbose: bool) -> list[Block]:
    blocks: list[Block] = []
    if comparison.slices:
        blocks += _findings(comparison, verbose=verbose)
        blocks += [_grid(comparison, names)] if verbose else []
        blocks += _flips(comparison, names, _FLIPS_SHOWN[verbose])
    before, after = comparison.served_before, comparison.served_after
    if before and after and before != after:
        blocks.append(
            f"The server reports another model version: {', '.join(after)}, "
            f"where {names[0]} has {', '.join(before)}."
        )
    for unpaired, name in zip((comparison.only_before, comparison.only_after), names, strict=True):
        if unpaired:
            blocks.append(f"Not compared: {count(unpaired, 'trial')} that only {name} has.")
    return blocks + caveats.errors(comparison.errors)


def _findings(comparison: Comparison, *, verbose: bool) -> list[str]:
    drops = comparison.drops
    if not verbose and len(drops) > _DROPS_SHOWN:
        drops = sorted(drops, key=lambda each: each.p_drop)[:_DROPS_SHOWN]
    lines = [
        f"Drop in the {each.arm} arm, {'overall' if each.label == WHOLE else each.label}: "
        f"{change(each.table.change)}, adjusted {p_value(each.p_drop)}"
        for each in drops
    ]
    if more := len(comparison.drops) - len(drops):
        lines.append(f"And drops in {count(more, 'more slice')}, which the report lists.")
    lines += [
        f"Net loss in the {each.arm} arm: {change(each.table.change)}, "
        f"{each.table.lost} lost and {each.table.gained} gained"
        for each in comparison.net_losses
    ]
    untestable = [each.arm for each in comparison.untestable]
    if not lines:
        lines.append(f"No drop at a family-wise level of {100 * comparison.alpha:g}%.")
        lines += _power({k: v for k, v in comparison.detectable().items() if k not in untestable})
    if untestable:
        slight = comparison.allowed_loss
        lines.append(
            f"In {named_arms(untestable)}, too few problems were right for any loss to be "
            f"significant, so a net loss{f' of over {100 * slight:g} points' * bool(slight)} fails."
        )
    return lines


def _power(detectable: dict[str, float | None]) -> list[str]:
    lines = []
    if sizes := [f"{100 * drop:.0f} in {arm}" for arm, drop in detectable.items() if drop]:
        sizes[0] = sizes[0].replace(" in ", " points in ")
        lines.append(f"A drop of about {listed(sizes, 'or')} would be detected four times in five.")
    if blind := [arm for arm, drop in detectable.items() if not drop]:
        lines.append(f"In {named_arms(blind)}, too few problems were right to be sure of a drop.")
    return lines


def _grid(comparison: Comparison, names: tuple[str, str]) -> Grid:
    net_losses = comparison.net_losses

    def finding(each: Slice) -> str:
        if each.p_drop <= comparison.alpha:
            return "drop"
        if each in net_losses:
            return "net loss"
        return "rise" if each.p_rise <= comparison.alpha else "" if each.tested else "too few"

    rows = [
        [
            f"{each.arm}, {each.label}",
            str(each.table.total),
            percent(each.table.before),
            percent(each.table.after),
            change(each.table.change).replace(" points", ""),
            f"{each.table.lost}/{each.table.gained}",
            finding(each),
        ]
        for each in comparison.slices
    ]
    return Grid([["slice", "pairs", *names, "points [95%]", "lost/gained", "finding"], *rows])


def _flips(comparison: Comparison, names: tuple[str, str], most: int) -> list[Block]:
    """The lost problems of the slices that fell, the most telling slice first."""
    fell = sorted(comparison.drops + comparison.net_losses, key=lambda s: s.table.change.value)
    lost = list({new.key: (old, new) for each in fell for old, new in each.lost}.values())
    if not lost:
        return []
    width = max(map(len, names))
    lines = []
    for old, new in lost[:most]:
        problem = visible(clipped(str(new.problem), 200))
        lines.append(f"{problem} in the {new.arm} arm ({story.explain(new)})")
        lines.append(f"  {names[0]:<{width}}  {quoted(old.text, 120)}")
        lines.append(f"  {names[1]:<{width}}  {quoted(new.text, 120)}")
    # The page's table has every problem lost since a baseline, but does not pair two runs.
    rest = " (an .html report has all)" * (names == _GATE)
    some = f", the first {most} of {len(lost)}{rest}" * (len(lost) > most)
    return [f"Right before and missed now{some}:", Verbatim("\n".join(lines))]
