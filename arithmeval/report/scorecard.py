"""The scorecard of one run."""

from collections.abc import Callable

from arithmeval.core.formatting import count, p_value, percent
from arithmeval.core.results import Results
from arithmeval.core.trial import Trial
from arithmeval.report import caveats, cells, findings, horizons, leaderboard, searches
from arithmeval.report.caveats import shortfalls
from arithmeval.report.document import Block, Grid, as_text
from arithmeval.stats import summary, tool_use
from arithmeval.stats.consistency import consistency
from arithmeval.stats.effects import Effect, effects
from arithmeval.stats.spending import spending
from arithmeval.stats.summary import Score

__all__ = ["figures", "headline", "shortfalls", "terminal", "when"]

_SCREEN_LINES = 38
"""For up to four arms, with what follows the scorecard. Each further arm gets two more."""
_SCREEN_COLUMNS = 110
_FEWEST_SLICES = 6
_MOST_HORIZON_ROWS = 6
_MOST_UNRANKED_TAGS = 12
_LONGEST_LABEL = 32
_ERRORS = "only errors"
_CELLS: tuple[Callable[[Score], str], ...] = (
    cells.share,
    lambda score: cells.interval(score.accuracy),
    lambda score: f"{percent(score.accuracy.value)} {score.right}/{score.total}",
    lambda score: percent(score.accuracy.value),
)
"""Ways to write an accuracy, the widest first."""


class _Slices:
    """The accuracy of each arm in each slice. A slice that had only errors keeps its row."""

    def __init__(self, results: Results) -> None:
        (_, whole), *parts = summary.slices(results.trials)
        self.arms = list(summary.arms(results))
        self._rows = {label: self._row(trials) for label, trials in parts}
        self._rows[summary.WHOLE] = self._row(whole)
        # A slice in which an arm had only errors comes first, so that no cut can hide it.
        self.weakest = sorted(
            summary.weakest_first(dict(parts)), key=lambda each: _ERRORS not in self._rows[each]
        )
        many_tags = len(summary.by_tag(whole)) > _MOST_UNRANKED_TAGS
        self._ranked = many_tags or summary.has_templates(whole)
        self._labels = self.weakest if self._ranked else [label for label, _ in parts]

    def _row(self, trials: list[Trial]) -> list[Score | str]:
        measured = summary.by_arm(trials)
        row: dict[str, Score | str] = {trial.arm: _ERRORS for trial in trials}
        row |= {arm: summary.score(each) for arm, each in measured.items()}
        return [row.get(arm, "not asked") for arm in self.arms]

    def grid(self, cell: Callable[[Score], str], most: int | None = None) -> Grid:
        """With `most`, it keeps only that many of the weakest slices, and shortens long labels."""
        kept = set(self.weakest[:most])
        ranked = self._ranked and len(kept) > 1
        rows = [["accuracy, weakest first" if ranked else "accuracy", *self.arms]]
        for label in (summary.WHOLE, *(label for label in self._labels if label in kept)):
            shares = (each if isinstance(each, str) else cell(each) for each in self._rows[label])
            rows.append([label if most is None else cells.one_line(label, _LONGEST_LABEL), *shares])
        return Grid(rows)


def when(recorded: str, last: str) -> str:
    first = recorded[:10]
    return f"from {first} to {last}" if last > first else f"on {first}"


def headline(results: Results) -> str:
    about = results.about
    size = count(len(results.measured), "trial")
    if not results.trials and (results.searches or results.horizons):
        sizes = []
        if results.searches:
            sizes.append(count(len(results.searches), "search", "searches"))
        if results.horizons:
            sizes.append(count(len(results.horizons), "horizon"))
        size = " and ".join(sizes)
    line = f"{about.model}: {size}"
    if about.recorded:
        verb = {"live": "asked live", "record": "recorded"}.get(about.mode, "replayed, recorded")
        line += f", {verb} {when(about.recorded, about.last_recorded)}"
    return f"{line}, answered by {about.server}" if about.server else line


def terminal(results: Results, *, verbose: bool = False, lines_below: int = 0) -> list[Block]:
    """What a run prints at its end. The ranking of its arms comes last, where the eye rests."""
    answer = leaderboard.table({results.about.model: results})
    if verbose or not (results.trials or results.horizons):
        details = [*searches.in_full(results), "", *figures(results), *findings.rules(results)]
        return [*details, *shortfalls(results), *answer]
    if not results.measured:
        found = [*searches.brief(results.searches), *horizons.table(results)]
        return [*found, "", headline(results), *shortfalls(results)]
    return _one_screen(results, answer, _SCREEN_LINES - lines_below)


def figures(results: Results) -> list[Block]:
    """Every figure of the run, other than its ranking and its rules of failure."""
    blocks: list[Block] = [headline(results)]
    if results.measured:
        blocks += [
            _Slices(results).grid(cells.share),
            *_time_and_cost(results),
            *_samples(results),
            _how_to_read(results),
            *_effects(results),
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


def _one_screen(results: Results, answer: list[Block], lines: int) -> list[Block]:
    """Leaves out details, one kind at a time, until the rest fits. Warnings and rules stay."""
    slices = _Slices(results)
    every = len(slices.weakest)
    lines += 2 * max(0, len(slices.arms) - 4)
    cell = next((each for each in _CELLS if _fits(slices.grid(each, every))), _CELLS[-1])
    found = searches.brief(results.searches)
    few_horizons = len(results.horizons) <= _MOST_HORIZON_ROWS
    limits = horizons.table(results) if few_horizons else horizons.brief(results)
    notes = [*_samples(results), _how_to_read(results)]
    compared, causes = _effects(results), [*_funnels(results), *_misses(results, most=4)]
    ending = [*findings.rules(results), *caveats.out_of_range(results), *shortfalls(results)]
    omitted: list[str] = []

    def screen(most: int) -> list[Block]:
        blocks = [*found, *limits, "", headline(results), slices.grid(cell, most)]
        blocks += [*notes, *compared, *causes]
        more = omitted
        if most < every:
            more = [f"the {count(every - most, 'slice')} that scored best", *omitted]
        if more:
            blocks.append(f"Add -v to see {cells.listed(more)}.")
        return [*blocks, *ending, *answer]

    def excess(most: int) -> int:
        return len(as_text(screen(most)).splitlines()) - lines

    if excess(_FEWEST_SLICES) > 0:
        found = found[:1]
    if excess(_FEWEST_SLICES) > 0 and len(causes) > 1:
        causes = []
        omitted.append("the causes of misses")
    if excess(_FEWEST_SLICES) > 0 and len(compared) > 1:
        compared = []
        omitted.append("each arm's effect")
    # A run with many rules grows a little, rather than lose its slices to them.
    lines += len(results.rules) if excess(_FEWEST_SLICES) > 0 else 0
    most = min(every, lines)
    while most > 0 and excess(most) > 0:
        most -= 1
    return screen(most)


def _fits(grid: Grid) -> bool:
    return max(map(len, as_text([grid]).splitlines())) <= _SCREEN_COLUMNS


def _time_and_cost(results: Results) -> list[Block]:
    arms = summary.arms(results)
    spent = [spending(trials, results.about.price) for trials in arms.values()]
    columns = {"arm": list(arms)}
    if any(each.median_seconds is not None for each in spent):
        columns["median time"] = [cells.seconds(each.median_seconds) for each in spent]
        columns["95th percentile"] = [cells.seconds(each.p95_seconds) for each in spent]
    if results.about.price or any(each.cost is not None for each in spent):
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


def _how_to_read(results: Results) -> str:
    unit = " over problems" if any(trial.key.sample for trial in results.trials) else ""
    tolerance = results.tolerance.describe_all(trial.problem for trial in results.trials)
    return f"Brackets are 95% intervals{unit}. Tolerance: {tolerance}."


def _effects(results: Results) -> list[str]:
    found = effects(results)
    return [*(_effect(each, alone=len(found) == 1) for each in found), *_disagreements(found)]


def _disagreements(found: list[Effect]) -> list[str]:
    odd = [each for each in found if each.interval_disagrees]
    if not odd:
        return []
    names = [
        each.arm if each.label == summary.WHOLE else f"{each.arm} {each.label}" for each in odd
    ]
    return [
        f"For {cells.listed(names)}, the interval and the test give different answers. "
        + findings.why_the_test_decides(len(found))
    ]


def _funnels(results: Results) -> list[str]:
    funnels = tool_use.funnels(results)
    lines = []
    for arm, funnel in funnels.items():
        title = f"Tool use, {arm}" if len(funnels) > 1 else "Tool use"
        lines.append(f"{title}: {', '.join(f'{n} {stage}' for stage, n in funnel.items())}")
    return lines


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
            counts = [f"{number} {cause}" for cause, number in causes]
            if most and len(causes) > most + 1:
                counts[most:] = [f"{sum(number for _, number in causes[most:])} others"]
            lines.append(f"Misses, {arm}: {', '.join(counts)}")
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
            "helps" if each.helps else "hurts" if each.hurts else "cannot tell",
        ]
        for each in found
    ]
    blocks: list[Block] = [Grid([[*header, "finding"], *rows]), *_disagreements(found)]
    if worded := len({each.problem for each in results.measured if not each.problem.operator}):
        blocks.append(f"Figures by operator leave out {count(worded, 'question')} in words.")
    return blocks
