"""The sections that show one run's results."""

import re

from arithmeval.core.arm import ArmSpec
from arithmeval.core.formatting import count
from arithmeval.core.results import Results, Search
from arithmeval.report import findings, scorecard, searches, story
from arithmeval.report.cells import listed
from arithmeval.report.document import Grid
from arithmeval.report.figures import accuracy, magnitudes, misses, tolerances
from arithmeval.report.figures import horizons as horizon_figures
from arithmeval.report.page import trials
from arithmeval.report.page.parts import (
    Beside,
    Bullets,
    Caution,
    Figure,
    Folded,
    Lead,
    Part,
    Section,
    Shortcuts,
    Terms,
)
from arithmeval.stats import summary
from generators import Problem

_LABELLED = re.compile(r"([^.:]+:) (.*[^.])")
_MOST_SLICES_UNFOLDED = 15
# story.CAUSES has no meaning for these, since a trial's story gives their particulars.
_MEANINGS = {
    "wrong_operator": "the call asked for another operation",
    "wrong_step": "a call on the way through a longer expression was wrong",
}


def sections(run: Results, name: str) -> list[Section]:
    """`name` is the run's in the table of trials."""
    return [
        Section("findings", "Findings", _findings(run, name), "Findings"),
        Section("scorecard", "Scorecard", _scorecard(run), "Scorecard"),
        Section("horizons", "Horizons", _horizons(run), "Horizons"),
        Section("accuracy", "Accuracy in detail", _accuracy(run), "In detail"),
        Section("misses", "Causes of misses", _misses(run), "Misses"),
        Section("searches", "The smallest misses", _searches(run), "Searches"),
    ]


def _findings(run: Results, name: str) -> list[Part]:
    gaps: list[Part] = [*scorecard.shortfalls(run, with_reason=True)]
    if any(trial.doubtful for trial in run.trials):
        filters = {"doubtful": "yes", "test": "accuracy", "run": name}
        gaps.append(Shortcuts({"Show the doubtful misses": filters}))
    caution: list[Part] = [Caution(gaps)] if gaps else []
    details = Bullets(findings.details(run))
    if not run.measured:
        return [*caution, details, f"{scorecard.headline(run)}."]
    effects = [Lead(*_first_sentence(each)) for each in findings.comparisons(run)]
    ways = "; ".join(f"{arm.name} {_way(arm)}" for arm in run.arms)
    caption = f"An arm is one way of asking: {ways}. Lines and brackets are 95% intervals."
    picture = Figure([accuracy.headline(run)], caption)
    # With one arm, the ranking above has already given its score.
    above = effects if len(summary.arms(run)) > 1 else []
    return [*caution, Beside([*_rules(run, name), *above[:1]], picture, [*above[1:], details])]


def _rules(run: Results, name: str) -> list[Part]:
    """Each rule of failure, with a link to its trials."""
    lines = findings.rules(run)
    if not run.rules:
        return list(lines)
    links = [
        Shortcuts({"Show these trials": {"rule": trials.rule_name(rule), "run": name}}, f"{line}.")
        for rule, line in zip(run.rules, lines, strict=True)
    ]
    meaning = "Each names a kind of problem that an arm misses more often than chance explains."
    return [Lead("Rules of failure.", meaning), *links]


def _first_sentence(text: str) -> tuple[str, str]:
    first, stop, rest = text.partition(". ")
    return first + stop.strip(), rest


def _way(arm: ArmSpec) -> str:
    if arm.agent:
        return "is an agent"
    if arm.tools:
        return f"offers {listed([str(tool['name']) for tool in arm.tools])}"
    if arm.system or arm.instruction:
        return "has its own prompt"
    return "has its own parameters" if arm.params else "has no tool"


def _scorecard(run: Results) -> list[Part]:
    """Lines of the form "label: figures" line up in two columns."""
    if not (run.measured or run.horizons):
        return []
    headline, *blocks = scorecard.figures(run)
    parts: list[Part] = [headline]
    if isinstance(slices := blocks[0], Grid):
        parts += _folded(slices)
        del blocks[0]
    for block in blocks:
        if not (isinstance(block, str) and (labelled := _LABELLED.fullmatch(block))):
            parts.append(block)
        elif isinstance(last := parts[-1], Terms):
            parts[-1] = Terms([*last.pairs, (labelled[1], labelled[2])])
        else:
            parts.append(Terms([(labelled[1], labelled[2])]))
    return parts


def _folded(slices: Grid) -> list[Part]:
    """A long table of slices shows its first rows, and folds the rest away."""
    header, whole, *rows = slices.rows
    shown, rest = rows[:_MOST_SLICES_UNFOLDED], rows[_MOST_SLICES_UNFOLDED:]
    if len(rest) < _MOST_SLICES_UNFOLDED // 2:
        return [slices]
    return [
        Grid([header, whole, *shown]),
        Folded(f"The other {len(rest):,} slices", [Grid([header, *rest])]),
    ]


def _horizons(run: Results) -> list[Part]:
    caption = (
        "A horizon is the number of digits at which an arm is right half of the time. Its problems "
        "use only whole numbers, and none of them counts toward accuracy."
    )
    return [Figure(horizon_figures.panels(run), caption)] if run.horizons else []


def _accuracy(run: Results) -> list[Part]:
    if not run.measured:
        return []
    problems = {trial.problem for trial in run.measured}
    others = sum(not isinstance(problem, Problem) for problem in problems)
    by_magnitude = (
        f"A cell with fewer than {magnitudes.THIN} trials shows how many were right, of how many. "
        "An empty cell has no trial."
    )
    by_tolerance = (
        "The same replies, graded more and more strictly. The grey lines show what two ways of "
        "guessing would score. "
        "A quotient that does not terminate is rarely exact."
    )
    left_out = (
        "Accuracy by magnitude, and the guess of the larger operand, need two operands. "
        f"They leave out {others:,} of {count(len(problems), 'problem')}."
    )
    return [
        Figure(accuracy.by_slice(run)),
        left_out if others else "",
        Figure(magnitudes.panels(run), by_magnitude),
        Figure([tolerances.panel(run)], by_tolerance),
    ]


def _misses(run: Results) -> list[Part]:
    if not (causes := summary.causes(run.trials)):
        return []
    meanings = {cause: words.partition(": ")[2] for cause, words in story.CAUSES.items()}
    terms = [
        (trials.cause_name(cause), meanings.get(cause) or _MEANINGS.get(cause, ""))
        for cause, _ in causes
    ]
    return [Figure(misses.panels(run), "Each miss has one cause."), Terms(terms)]


def _searches(run: Results) -> list[Part]:
    if not run.searches:
        return []
    return [
        "Hypothesis looks for a miss, then simplifies it. None of this counts toward accuracy.",
        *searches.legend(run.searches),
        searches.search_grid(run.searches),
        *(_conversations(search, run) for search in run.searches if search.smallest),
    ]


def _conversations(search: Search, run: Results) -> Folded:
    examples = {"The smallest miss:": search.smallest, "The first miss:": search.first}
    parts: list[Part] = []
    for title, found in examples.items():
        if found and (not parts or found != search.smallest):
            parts += [title, *(Terms(trials.events(trial, run.tolerance)) for trial in found)]
    return Folded(f"What was said in {searches.short_name(search)}", parts)
