"""The page's sections, in the order in which a reader needs them."""

from collections import Counter
from dataclasses import replace

from arithmeval.core.night import History
from arithmeval.core.results import Results, Verdict
from arithmeval.report import differences, horizons, leaderboard, series
from arithmeval.report.document import Grid, Verbatim
from arithmeval.report.figures import accuracy, choice, operands
from arithmeval.report.figures import trend as trend_figures
from arithmeval.report.method import method
from arithmeval.report.page import one_run, trials
from arithmeval.report.page.parts import Figure, Folded, Part, Section, Shortcuts, Terms, TrialTable
from arithmeval.report.trend import trend
from arithmeval.stats import summary
from arithmeval.stats.comparison import compare

_OUTCOMES = (
    ("wrong", "The reply states a number, and it is not within the tolerance."),
    ("no answer", "The reply states no number that counts. This is a miss too."),
    ("error", "The server, the agent or the cassette failed. This counts in no figure."),
    ("lost, gained", "Right less often, or more often, than in the baseline. One row for each."),
)


def title(runs: series.Series, history: History | None) -> str:
    nights = history.nights if history else []
    return ", ".join(runs or dict.fromkeys(night.setup.model for night in nights)) or "history"


def sections(runs: series.Series, history: History | None) -> list[Section]:
    """The verdict leads, though among several runs only one that failed."""
    latest = series.latest(runs)
    leading, results, methods = [], [], []
    for number, (name, run) in enumerate(latest.items(), 1):
        verdicts = [_verdict(run, run.verdict, runs)] if run.verdict else []
        told = one_run.sections(run)
        how = [Section("method", "Method", method(run), "Method")]
        if len(runs) > 1:
            verdicts, told, how = (_among_others(s, name, number) for s in (verdicts, told, how))
            told[0] = told[0]._replace(link=name)
        if len(runs) == 1 or (run.verdict and not run.verdict.passed):
            leading += verdicts
        else:
            told[1:1] = [each for each in verdicts if each.parts]
        results += told
        methods += how
    found = [
        *leading,
        Section("leaderboard", "Side by side", _side_by_side(latest), "Side by side"),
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


def _verdict(run: Results, verdict: Verdict, runs: series.Series) -> Section:
    parts: list[Part] = [*map(Verbatim, verdict.reasons)]
    if verdict.baseline:
        whole = compare(list(verdict.baseline), run.trials, alpha=verdict.alpha)
        # The table of trials has every lost problem, and the findings have the errors.
        brief = replace(whole, errors=[], slices=[replace(s, lost=[]) for s in whole.slices])
        blocks = differences.describe(brief, ("baseline", "now"), verbose=True)
        parts += [block for block in blocks if not isinstance(block, Grid)]
        parts += _shortcuts(run, runs)
        parts += [Folded("Every slice", [block]) for block in blocks if isinstance(block, Grid)]
    parts += verdict.remarks
    if verdict.passed and not parts and len(runs) == 1:
        parts.append("The run was measured, and met any floor or gate that was in force.")
    tone = "passed" if verdict.passed else "failed"
    return Section("verdict", differences.verdict_title(run), parts, tone=tone)


def _shortcuts(run: Results, runs: series.Series) -> list[Part]:
    counts = Counter(change.kind for change in trials.changes(run).values())
    name = next(name for name, night in trials.named(runs).items() if night is run)
    links = {
        f"Show the {counts[kind]:,} {kind}, with both replies": {"change": kind, "run": name}
        for kind in ("lost", "gained")
        if counts[kind]
    }
    return [Shortcuts(links)] if links else []


def _side_by_side(runs: dict[str, Results]) -> list[Part]:
    if len(runs) < 2:
        return []
    entries = leaderboard.entries(runs)
    panels = choice.panels(runs, entries)
    caption = "Higher and further left is better. The letter beside a point is its model."
    if not panels:
        caption = "These runs have no cost or time to set their accuracy against."
    panels += [accuracy.by_run(runs, entries)] if entries else []
    return [
        *leaderboard.table(runs),
        Figure(panels, caption),
        *leaderboard.differences(runs),
        *horizons.side_by_side(runs),
    ]


def _trend(runs: series.Series, history: History | None) -> list[Part]:
    if history is None:
        return []
    parts: list[Part] = [*trend(history)]
    tables = [place for place, part in enumerate(parts) if isinstance(part, Grid)]
    for place in tables if runs else []:
        parts[place] = Folded("Night by night", [parts[place]])
    parts.insert(min(tables, default=len(parts)), Figure(trend_figures.panels(history)))
    return parts + ["The sections below show the last night."] * any(n[1:] for n in runs.values())


def _trials(runs: series.Series) -> list[Part]:
    if not any(night.trials for nights in runs.values() for night in nights):
        return []
    return [TrialTable(), Folded("What the outcomes mean", [Terms(_OUTCOMES)])]


def _operands(runs: list[Results]) -> list[Part]:
    drawn = [r for r in runs if summary.by_distribution(r.trials).keys() & {"linear", "gaussian"}]
    if not drawn:
        return []
    captions = (
        "An operand is a coefficient from -1 to 1, times a power of ten. The linear distribution "
        "spreads the powers evenly, and the gaussian one keeps most of them near 1. On an "
        "ordinary axis only the few largest stand out. Note the two scales.",
        "Each pair of arcs is one power of ten. The shaded band holds the middle 95%.",
        "Both maps have the same range. Empty cells hold no value.",
    )
    return list(map(Figure, operands.rows(seed=0, sigma=drawn[0].about.sigma), captions))
