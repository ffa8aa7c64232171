"""The page's sections, in the order in which a reader needs them."""

from collections import Counter

from arithmeval.core.night import History
from arithmeval.core.results import Results, Verdict
from arithmeval.report import horizons, leaderboard, series
from arithmeval.report.change import headline
from arithmeval.report.document import Grid
from arithmeval.report.figures import accuracy, choice, operands
from arithmeval.report.figures import trend as trend_figures
from arithmeval.report.method import method
from arithmeval.report.page import one_run, trials
from arithmeval.report.page.parts import (
    Cards,
    Figure,
    Folded,
    Lead,
    Part,
    Section,
    Shortcuts,
    Terms,
    TrialTable,
)
from arithmeval.report.trend import trend
from arithmeval.report.verdict import changes, describe_verdict, every_slice, verdict_title
from arithmeval.stats import summary

_TERMS = (
    ("wrong", "The reply states a number, and it is not within the tolerance."),
    ("no answer", "The reply states no number that counts. This is a miss too."),
    ("error", "The server, the agent or the cassette failed. This counts in no figure."),
    (
        "doubtful",
        "A miss that another fair reading of the reply would pass. To remove the doubt, give the "
        "arm an answer_field or an answer_pattern.",
    ),
    ("lost, gained", "Right less often, or more often, than in the base. One row for each."),
    (
        "test",
        "Only the trials of the accuracy test count toward accuracy. A search keeps its first and "
        "its smallest miss, and a horizon keeps every trial.",
    ),
)


def title(runs: series.Series, history: History | None) -> str:
    nights = history.nights if history else []
    return ", ".join(runs or dict.fromkeys(night.setup.model for night in nights)) or "history"


def sections(runs: series.Series, history: History | None) -> list[Section]:
    """The verdict leads, and the ranking follows. Among several runs, only a failure leads."""
    latest = series.latest(runs)
    table_names = {id(night): name for name, night in trials.named(runs).items()}
    leading, results, methods = [], [], []
    for number, (name, run) in enumerate(latest.items(), 1):
        table_name = table_names[id(run)]
        alone = len(runs) == 1
        verdicts = [_verdict(run, run.verdict, table_name, alone=alone)] if run.verdict else []
        own = one_run.sections(run, table_name)
        how = [Section("method", "Method", method(run), "Method")]
        if not alone:
            verdicts, own, how = (_among_others(s, name, number) for s in (verdicts, own, how))
            own[0] = own[0]._replace(link=name)
        if alone or (run.verdict and not run.verdict.passed):
            leading += verdicts
        else:
            own[1:1] = [each for each in verdicts if each.parts]
        results += own
        methods += how
    ranking = "Side by side" if len(runs) > 1 else "Result"
    found = [
        *leading,
        Section("leaderboard", ranking, [*_ranking(latest), *_side_by_side(latest)], ranking),
        Section("trend", "Trend", _trend(runs, history), "Trend"),
        *results,
        Section("trials", "Every trial", _trials(runs), "Every trial"),
        Section("operands", "The operands", _operands(list(latest.values())), "Operands"),
        *methods,
    ]
    return [section for section in found if section.parts or section.tone]


def _among_others(found: list[Section], name: str, number: int) -> list[Section]:
    return [
        each._replace(anchor=f"{each.anchor}-{number}", title=f"{each.title}: {name}", link="")
        for each in found
    ]


def _verdict(run: Results, verdict: Verdict, name: str, *, alone: bool) -> Section:
    """The same words as in the terminal and in Markdown, with each headline in bold."""
    headlines = [headline(change) for change in changes(run)]
    parts: list[Part] = [
        Lead(block, "") if isinstance(block, str) and block in headlines else block
        for block in describe_verdict(run)
    ]
    counts = Counter(change.kind for change in trials.changes(run).values())
    if links := {
        f"Show the {counts[kind]:,} {kind}, with both replies": {"change": kind, "run": name}
        for kind in ("lost", "gained")
        if counts[kind]
    }:
        parts.append(Shortcuts(links))
    parts += [Folded("Every slice", [grid]) for grid in every_slice(run)]
    if verdict.passed and not parts and alone:
        parts.append("The run finished, and no check failed.")
    tone = "passed" if verdict.passed else "failed"
    return Section("verdict", verdict_title(run), parts, tone=tone)


def _ranking(runs: dict[str, Results]) -> list[Part]:
    if not (found := leaderboard.ranking(runs)):
        return [*leaderboard.notes(runs)]
    answer = Lead(found.answer, " ".join(found.grounds))
    brackets, *notes = leaderboard.notes(runs) or [leaderboard.BRACKETS]
    key = f"An arm is one way of asking the model. {brackets}"
    return [answer, Cards(found.grid.rows), key, *notes]


def _side_by_side(runs: dict[str, Results]) -> list[Part]:
    if len(runs) < 2:
        return []
    entries = leaderboard.entries(runs)
    panels = choice.panels(runs, entries)
    caption = "Higher and further left is better. The letter beside a point is its model."
    if not panels:
        caption = "These runs have no cost or time to set their accuracy against."
    if entries:
        panels.append(accuracy.by_run(runs, entries))
    return [Figure(panels, caption), *leaderboard.differences(runs), *horizons.side_by_side(runs)]


def _trend(runs: series.Series, history: History | None) -> list[Part]:
    if history is None:
        return []
    parts: list[Part] = [*trend(history)]
    tables = [place for place, part in enumerate(parts) if isinstance(part, Grid)]
    for place in tables if runs else []:
        parts[place] = Folded("Night by night", [parts[place]])
    parts.insert(min(tables, default=len(parts)), Figure(trend_figures.panels(history)))
    if any(len(nights) > 1 for nights in runs.values()):
        parts.append("The sections below show the last night.")
    return parts


def _trials(runs: series.Series) -> list[Part]:
    if not any(any(trials.every_trial(night)) for nights in runs.values() for night in nights):
        return []
    return [TrialTable(), Folded("What the words in this table mean", [Terms(_TERMS)])]


def _operands(runs: list[Results]) -> list[Part]:
    drawn = [r for r in runs if summary.by_distribution(r.trials).keys() & {"linear", "gaussian"}]
    if not drawn:
        return []
    captions = (
        "An operand is a coefficient from -1 to 1, times a power of ten. The linear distribution "
        "spreads the powers evenly, and the gaussian one keeps most of them near 1. On an "
        "ordinary axis only the few largest stand out. The two charts have different scales.",
        "Each pair of arcs is one power of ten. The shaded band holds the middle 95%.",
        "Both maps have the same range. Empty cells hold no value.",
    )
    return list(map(Figure, operands.rows(seed=0, sigma=drawn[0].about.sigma), captions))
