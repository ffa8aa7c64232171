"""The scorecard of one run."""

from collections.abc import Callable

from arithmeval.core.formatting import count, p_value, percent
from arithmeval.core.results import Results
from arithmeval.report import caveats, cells, horizons, searches
from arithmeval.report.caveats import shortfalls
from arithmeval.report.document import Block, Grid, as_text
from arithmeval.stats import summary, tool_use
from arithmeval.stats.consistency import consistency
from arithmeval.stats.effects import Effect, effects
from arithmeval.stats.spending import spending
from arithmeval.stats.summary import Score

__all__ = ["figures", "headline", "shortfalls", "terminal", "when"]

_LINES = 34
"""For up to four arms. Each further arm gets two more."""
_SCREEN = 38
"""With what follows the scorecard, but without the two rules that pytest draws around it."""
_COLUMNS = 110
_FEWEST_SLICES = 6
_LONGEST_LABEL = 24
_CELLS: tuple[Callable[[Score], str], ...] = (
    cells.share,
    lambda score: cells.interval(score.accuracy),
    lambda score: f"{percent(score.accuracy.value)} {score.right}/{score.total}",
    lambda score: percent(score.accuracy.value),
)
"""Ways to write an accuracy, the widest first."""

Scores = dict[str, dict[str, Score]]
"""By slice, and then by arm."""


def when(recorded: str, last: str) -> str:
    first = recorded[:10]
    return f"from {first} to {last}" if last > first else f"on {first}"


def headline(results: Results) -> str:
    about = results.about
    size = count(len(results.measured), "trial")
    if not results.trials and (results.searches or results.horizons):
        sizes = [
            count(len(results.searches), "search", "searches") * bool(results.searches),
            count(len(results.horizons), "horizon") * bool(results.horizons),
        ]
        size = " and ".join(filter(None, sizes))
    line = f"{about.model}: {size}"
    if not about.recorded:
        return line
    verb = {"live": "asked live", "record": "recorded"}.get(about.mode, "replayed, recorded")
    return f"{line}, {verb} {when(about.recorded, about.last_recorded)}"


def terminal(results: Results, *, verbose: bool = False, lines_below: int = 0) -> list[Block]:
    """What a run prints at its end, between its verdict's details and its next step."""
    if verbose or not (results.trials or results.horizons):
        return [*searches.in_full(results), "", *figures(results), *shortfalls(results)]
    return _one_screen(results, min(_LINES, _SCREEN - lines_below))


def figures(results: Results) -> list[Block]:
    """Every figure of the run."""
    blocks: list[Block] = [headline(results)]
    if scores := _scores(results):
        blocks += [
            _accuracy_grid(scores, cells.share),
            *_time_and_cost(results),
            *_samples(results),
            *_summary_lines(results),
            *_funnels(results),
            *_misses(results),
            *(
                f"Tokens, {arm}: {cells.tokens(spending(trials, results.about.price))}"
                for arm, trials in summary.arms(results).items()
            ),
            *caveats.out_of_range(results),
            *_effects_by_operator(results),
        ]
    return blocks + horizons.table(results)


def _one_screen(results: Results, lines: int) -> list[Block]:
    """Details give way one by one until the rest fits. Warnings never do."""
    found, above = (
        searches.brief(results.searches),
        [*horizons.table(results), "", headline(results)],
    )
    if not (scores := _scores(results)):
        return [*found, *above, *shortfalls(results)]
    cell = next((each for each in _CELLS if _fits(_accuracy_grid(scores, each, cut=True))), None)
    cell = cell or _CELLS[-1]
    wholes = None if cell is cells.share else scores[summary.WHOLE]
    below = [*_time_and_cost(results, wholes), *_samples(results), *_summary_lines(results)]
    details = [*_funnels(results), *_misses(results, most=4)]
    lines += 2 * max(0, len(scores[summary.WHOLE]) - 4)
    warnings = [*caveats.out_of_range(results), *shortfalls(results)]

    def screen(slices: int) -> list[Block]:
        kept = _weakest(scores, slices)
        blocks = [*found, *above, _accuracy_grid(kept, cell, cut=True), *below, *details]
        if left_out := len(scores) - len(kept):
            blocks.append(f"Left out: the {count(left_out, 'slice')} that scored best. Use -v.")
        return blocks + warnings

    def excess(slices: int) -> int:
        return len(as_text(screen(slices)).splitlines()) - lines

    if excess(_FEWEST_SLICES) > 0:
        found = found[:1]
    if excess(_FEWEST_SLICES) > 0 and len(details) > 1:
        details = ["-v gives the causes of misses, and the use of any tools."]
    slices = min(len(scores) - 1, lines)
    while slices and excess(slices) > 0:
        slices -= 1
    return screen(slices)


def _fits(grid: Grid) -> bool:
    return max(map(len, as_text([grid]).splitlines())) <= _COLUMNS


def _scores(results: Results) -> Scores:
    arms = summary.arms(results)
    scores: Scores = {}
    for label, members in summary.slices(results.measured) if arms else []:
        parts = summary.by_arm(members)
        scores[label] = {arm: summary.score(parts.get(arm, [])) for arm in arms}
    return scores


def _weakest(scores: Scores, slices: int) -> Scores:
    """The whole, and so many of its slices, in their own order."""

    def accuracy(label: str) -> float:
        row = scores[label].values()
        return sum(score.right for score in row) / sum(score.total for score in row)

    whole, *parts = scores
    kept = {whole, *sorted(parts, key=accuracy)[:slices]}
    return {label: row for label, row in scores.items() if label in kept}


def _accuracy_grid(scores: Scores, cell: Callable[[Score], str], *, cut: bool = False) -> Grid:
    rows = [["accuracy", *scores[summary.WHOLE]]]
    for label, row in scores.items():
        shares = (cell(score) if score.total else cells.share(score) for score in row.values())
        rows.append([cells.clipped(label, _LONGEST_LABEL) if cut else label, *shares])
    return Grid(rows)


def _time_and_cost(results: Results, wholes: dict[str, Score] | None = None) -> list[Block]:
    """`wholes` adds each arm's accuracy in full, for which the grid above had no room."""
    arms = summary.arms(results)
    spent = [spending(trials, results.about.price) for trials in arms.values()]
    columns = {"arm": list(arms)}
    if wholes:
        columns["accuracy"] = [cells.share(score) for score in wholes.values()]
    if any(each.median_seconds is not None for each in spent):
        columns["median time"] = [cells.seconds(each.median_seconds) for each in spent]
        columns["95th percentile"] = [cells.seconds(each.p95_seconds) for each in spent]
    if results.about.price:
        columns["cost for 1,000 right answers"] = list(map(cells.cost_of_right_answers, spent))
    rows = [list(row) for row in zip(*columns.values(), strict=True)]
    return [Grid([list(columns), *rows])] if len(columns) > 1 else []


def _samples(results: Results) -> list[Block]:
    if not (arms := consistency(results)):
        return []
    times = next(iter(arms.values())).samples
    header = [f"right all {times} times (pass^{times})", "right by majority"]
    rows = [
        [arm, *map(cells.share, (each.always, each.majority, each.varied))]
        for arm, each in arms.items()
    ]
    blocks: list[Block] = [Grid([["problems", *header, "answered in more than one way"], *rows])]
    if short := [f"{each.left_out:,} in {arm}" for arm, each in arms.items() if each.left_out]:
        blocks.append(f"That leaves out problems with under {times} samples: {', '.join(short)}.")
    return blocks


def _summary_lines(results: Results) -> list[str]:
    unit = " over problems" * any(trial.key.sample for trial in results.trials)
    lines = [f"Brackets are 95% intervals{unit}. Tolerance: {results.tolerance.describe()}."]
    found = effects(results)
    return lines + [_effect(each, alone=len(found) == 1) for each in found]


def _funnels(results: Results) -> list[str]:
    funnels = tool_use.funnels(results)
    return [
        f"Tool use{f', {arm}' * (len(funnels) > 1)}: "
        + ", ".join(f"{number} {stage}" for stage, number in funnel.items())
        for arm, funnel in funnels.items()
    ]


def _effect(effect: Effect, *, alone: bool) -> str:
    table = effect.table
    title = f"{effect.arm[0].upper()}{effect.arm[1:]} effect"
    test = "sign-flip" if table.sampled else "exact McNemar"
    if not alone:
        title, test = f"{effect.arm} against {effect.against}", "Holm"
    return (
        f"{title}: {cells.change(table.change)} on {count(table.total, 'pair')}; "
        f"{table.gained} gained, {table.lost} lost; {test} {p_value(effect.p)}"
    )


def _misses(results: Results, most: int | None = None) -> list[str]:
    lines = []
    for arm, trials in summary.arms(results).items():
        if causes := summary.causes(trials):
            told = [f"{number} {cause}" for cause, number in causes]
            if most and len(causes) > most + 1:
                told[most:] = [f"{sum(number for _, number in causes[most:])} others"]
            lines.append(f"Misses, {arm}: {', '.join(told)}")
    return lines


def _effects_by_operator(results: Results) -> list[Block]:
    found = effects(results, by_operator=True)
    if len({each.label for each in found}) < 2:
        return []
    header = [f"effect against {found[0].against}", "pairs", "points [95%]", "gained/lost", "Holm"]
    rows = [
        [
            f"{each.arm}, {each.label}",
            str(each.table.total),
            cells.change(each.table.change).replace(" points", ""),
            f"{each.table.gained}/{each.table.lost}",
            p_value(each.p),
            "helps" if each.helps else "hurts" if each.hurts else "",
        ]
        for each in found
    ]
    blocks: list[Block] = [Grid([[*header, "finding"], *rows])]
    if worded := len({each.problem for each in results.measured if not each.problem.operator}):
        blocks.append(f"Figures by operator leave out {count(worded, 'question')} in words.")
    return blocks
