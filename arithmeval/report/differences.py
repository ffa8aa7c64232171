"""A comparison of two runs, and the gate's verdict, in words."""

from dataclasses import replace

from arithmeval.core.formatting import count, p_value, percent
from arithmeval.core.results import Results
from arithmeval.report import scorecard, story
from arithmeval.report.document import Block, Grid, Verbatim, quoted
from arithmeval.stats.comparison import Comparison, Slice, compare

_FLIPS_SHOWN = 10


def describe_verdict(results: Results) -> list[Block]:
    """Why a run failed, and how it compares with its baseline."""
    if (verdict := results.verdict) is None:
        return []
    blocks: list[Block] = [Verbatim(reason) for reason in verdict.reasons]
    if verdict.baseline:
        comparison = compare(list(verdict.baseline), results.trials, alpha=verdict.alpha)
        blocks += describe(comparison, ("baseline", "now"))
    return [*blocks, *verdict.remarks]


def compare_runs(before: Results, after: Results, *, alpha: float) -> list[Block]:
    """A ValueError says why two runs cannot be compared."""
    if before.tolerance != after.tolerance:
        raise ValueError(
            f"The runs have different tolerances ({before.tolerance.describe()}, against "
            f"{after.tolerance.describe()}). Replay one with the other's and --arith-results."
        )
    comparison = compare(before.trials, after.trials, alpha=alpha)
    if not comparison.slices:
        raise ValueError("There is nothing to compare: the runs share no measured trial.")
    blocks: list[Block] = [f"A: {scorecard.headline(before)}", f"B: {scorecard.headline(after)}"]
    for key in ("api", "params", "question", "instruction"):
        if (old := getattr(before.about, key)) != (new := getattr(after.about, key)):
            blocks.append(f"They differ in {key}: A has {old!r}, and B has {new!r}.")
    if before.about.model != after.about.model:
        comparison = replace(comparison, served_before=[], served_after=[])
    return [*blocks, "", *describe(comparison, ("A", "B"))]


def describe(comparison: Comparison, names: tuple[str, str]) -> list[Block]:
    blocks: list[Block] = []
    if comparison.slices:
        blocks += _findings(comparison)
        blocks.append(_grid(comparison, names))
        blocks += _flips(comparison, names)
    before, after = comparison.served_before, comparison.served_after
    if before and after and before != after:
        blocks.append(
            f"The server reports another model version: {', '.join(after)}, "
            f"where {names[0]} has {', '.join(before)}."
        )
    for unpaired, name in zip((comparison.only_before, comparison.only_after), names, strict=True):
        if unpaired:
            blocks.append(f"Not compared: {count(unpaired, 'trial')} that only {name} has.")
    return blocks + scorecard.errors(comparison.errors)


def _findings(comparison: Comparison) -> list[str]:
    if comparison.drops:
        return [
            f"Drop in the {each.arm} arm, {'overall' if each.label == 'all' else each.label}: "
            f"{scorecard.change(each.table.change)}, adjusted {p_value(each.p_drop)}"
            for each in comparison.drops
        ]
    lines = [f"No drop at a family-wise level of {100 * comparison.alpha:g}%."]
    for arm, drop in comparison.detectable().items():
        lines.append(
            f"In the {arm} arm, a drop of about {100 * drop:.0f} points would be detected "
            "four times in five."
            if drop
            else f"In the {arm} arm, too few problems were right for a drop to be detected."
        )
    return lines


def _grid(comparison: Comparison, names: tuple[str, str]) -> Grid:
    def finding(each: Slice) -> str:
        if each.p_drop <= comparison.alpha:
            return "drop"
        return "rise" if each.p_rise <= comparison.alpha else ""

    rows = [
        [
            f"{each.arm}, {each.label}",
            str(each.table.total),
            percent(each.table.before),
            percent(each.table.after),
            scorecard.change(each.table.change).replace(" points", ""),
            f"{each.table.lost}/{each.table.gained}",
            finding(each),
        ]
        for each in comparison.slices
    ]
    return Grid([["slice", "pairs", *names, "points [95%]", "lost/gained", "finding"], *rows])


def _flips(comparison: Comparison, names: tuple[str, str]) -> list[Block]:
    """The lost problems of the slices that dropped, the most telling slice first."""
    drops = sorted(comparison.drops, key=lambda each: each.table.change.value)
    lost = list({(new.problem, new.arm): (old, new) for s in drops for old, new in s.lost}.values())
    if not lost:
        return []
    width = max(map(len, names))
    lines = []
    for old, new in lost[:_FLIPS_SHOWN]:
        lines.append(f"{new.problem} in the {new.arm} arm ({story.explain(new)})")
        lines.append(f"  {names[0]:<{width}}  {quoted(old.text, 120)}")
        lines.append(f"  {names[1]:<{width}}  {quoted(new.text, 120)}")
    some = f", the first {_FLIPS_SHOWN} of {len(lost)}" if len(lost) > _FLIPS_SHOWN else ""
    return [f"Right before and missed now{some}:", Verbatim("\n".join(lines))]
