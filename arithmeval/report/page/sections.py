"""The page's prose and figures."""

from base64 import b64encode
from collections.abc import Iterable
from html import escape

from arithmeval.core.results import Results
from arithmeval.report import scorecard, series, story
from arithmeval.report.document import Block, Verbatim, as_html, visible
from arithmeval.report.figures import accuracy, canvas, magnitudes, misses, operands, tolerances
from arithmeval.report.findings import findings
from arithmeval.report.method import method
from arithmeval.stats import summary


def sections(runs: series.Series, gate: list[Block]) -> tuple[str, str]:
    """What goes above the table of trials, and what goes below it."""
    latest = {name: nights[-1] for name, nights in runs.items()}

    def titled(title: str, name: str) -> str:
        return f"{title}: {name}" if len(runs) > 1 else title

    above = [_section(titled("Findings", name), _findings(run)) for name, run in latest.items()]
    if gate:
        above.append(_section("Regression gate", as_html(gate)))
    if len(runs) > 1:
        panel = accuracy.side_by_side("Accuracy by model", _trials(latest))
        overview = as_html(series.overview("model", latest))
        above.insert(0, _section("Side by side", overview, _figure([panel])))
    for name, nights in runs.items():
        if len(nights) > 1:
            dated = series.dated(nights)
            panel = accuracy.trend("Accuracy by night", _trials(dated))
            overview = as_html(
                [*series.overview("night", dated), "Other sections show the last night."]
            )
            above.append(_section(titled("Trend", name), overview, _figure([panel])))
    above.append(_operands(list(latest.values())))
    for name, run in latest.items():
        above.append(_section(titled("The model", name), _model(run)))
        above.append(_section(titled("The smallest misses", name), _searches(run)))
    below = [_section(titled("Method", name), as_html(method(run))) for name, run in latest.items()]
    return "\n".join(above), "\n".join(below)


def _trials(runs: dict[str, Results]) -> accuracy.Groups:
    return {name: run.measured for name, run in runs.items()}


def _section(title: str, *parts: str) -> str:
    if not any(parts):
        return ""
    return f"<section>\n<h2>{escape(visible(title))}</h2>\n{''.join(parts)}\n</section>"


def _figure(panels: Iterable[canvas.Panel], caption: str = "") -> str:
    images = "".join(
        f'<img alt="{escape(panel.title)}" src="data:image/svg+xml;base64,'
        f'{b64encode(canvas.render([panel], "svg")).decode()}">'
        for panel in panels
    )
    told = f"<figcaption>{escape(caption)}</figcaption>" if caption else ""
    return f'<figure>{told}<div class="panels">{images}</div></figure>\n'


def _findings(run: Results) -> str:
    items = "".join(f"<li>{escape(visible(sentence))}</li>" for sentence in findings(run))
    gaps = as_html(scorecard.shortfalls(run, with_reason=True))
    warning = f'<div class="warning">{gaps}</div>' if gaps else ""
    context = as_html([f"{scorecard.headline(run)}. Brackets are 95% intervals."])
    return f'{warning}<ul class="findings">{items}</ul>{context}'


def _operands(runs: list[Results]) -> str:
    drawn = [
        run for run in runs if summary.by_distribution(run.trials).keys() & {"linear", "gaussian"}
    ]
    if not drawn:
        return ""
    captions = (
        "An operand is a coefficient from -1 to 1, times a power of ten. On an ordinary axis "
        "only the few largest stand out. Note the two scales.",
        "Each pair of arcs is one power of ten. The shaded band holds the middle 95%.",
        "Both maps have the same range. White cells hold no value.",
    )
    rows = operands.rows(seed=0, sigma=drawn[0].about.sigma)
    return _section("The operands", *map(_figure, rows, captions))


def _model(run: Results) -> str:
    if not (trials := run.measured):
        return ""
    return "".join(
        [
            as_html(scorecard.figures(run)),
            _figure(accuracy.by_slice(trials)),
            _figure(
                magnitudes.panels(trials),
                f"A cell with fewer than {magnitudes.THIN} trials shows how many were right, of "
                "how many. A white cell has no trial.",
            ),
            _figure(
                [tolerances.panel(trials)],
                "The same replies, graded more and more strictly. The grey lines do no arithmetic. "
                "A quotient that does not terminate is rarely exact.",
            ),
            _figure(misses.panels(trials), "Each miss has one cause."),
        ]
    )


def _searches(run: Results) -> str:
    if not run.search_result:
        return ""
    intro = "Hypothesis looks for a miss, then simplifies it. None of this counts toward accuracy."
    stories = (
        f"<details><summary>{escape(visible(scorecard.short_name(search)))}</summary>"
        f"{as_html([Verbatim(story.tell_search(search, run.tolerance, whole=True))])}</details>"
        for search in run.search_result
        if search.smallest
    )
    return as_html([intro, scorecard.search_grid(run.search_result)]) + "".join(stories)
