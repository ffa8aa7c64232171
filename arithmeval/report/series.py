"""Several results as one report sees them: parts merged, nights in order, models side by side."""

from dataclasses import replace
from datetime import date

from arithmeval.core.formatting import count
from arithmeval.core.results import Results
from arithmeval.core.trial import Trial
from arithmeval.report import scorecard
from arithmeval.report.document import Block, Grid
from arithmeval.stats import summary
from arithmeval.stats.comparison import compare
from arithmeval.stats.paired import SIGNIFICANT

Series = dict[str, list[Results]]
"""The nights of each set-up, oldest first, under a name that tells it from the others."""


def arrange(results: list[Results]) -> Series:
    setups: dict[str, list[Results]] = {}
    for part in sorted(results, key=lambda each: each.about.recorded):
        about = part.about
        setup = about.model, about.api, sorted(about.params.items()), about.question
        nights = setups.setdefault(repr((setup, about.instruction, part.tolerance)), [])
        if nights and _are_parts_of_one_run(nights[-1], part):
            nights[-1] = _merged(nights[-1], part)
        else:
            nights.append(part)
    series: Series = {}
    for nights in setups.values():
        about = nights[-1].about
        names = about.model, f"{about.model} ({about.name})", f"{about.model} ({len(series) + 1})"
        series[next(name for name in names if name not in series)] = nights
    return series


def _keyed(results: Results) -> dict[object, Trial]:
    return {(t.problem, t.problem.distribution, t.problem.index, t.arm): t for t in results.trials}


def _are_parts_of_one_run(one: Results, other: Results) -> bool:
    """Parts share no trial and lie within a day, or else come from one recording."""
    ours, theirs = _keyed(one), _keyed(other)
    if shared := ours.keys() & theirs.keys():
        same_recording = one.about.recorded == other.about.recorded
        return same_recording and all(ours[key] == theirs[key] for key in shared)
    try:
        first, last = (date.fromisoformat(each.about.recorded[:10]) for each in (one, other))
    except ValueError:
        return True
    return (last - first).days <= 1


def _merged(one: Results, other: Results) -> Results:
    def both(key: str, between: str) -> str:
        texts = (*getattr(one.about, key).split(between), getattr(other.about, key))
        return between.join(dict.fromkeys(filter(None, texts)))

    about = replace(
        one.about,
        last_recorded=max(one.about.last_recorded, other.about.last_recorded),
        problems=both("problems", " + "),
        replay_command=both("replay_command", "\n"),
        incomplete=both("incomplete", "\n"),
        tools_unsupported=both("tools_unsupported", "\n"),
    )
    searches = {search.name: search for search in (*one.searches, *other.searches)}
    trials = list((_keyed(one) | _keyed(other)).values())
    return replace(one, about=about, trials=trials, searches=list(searches.values()))


def dated(nights: list[Results]) -> dict[str, Results]:
    """Each night under its date, with its number too where dates are shared."""
    days = [night.about.recorded[:10] or "run" for night in nights]
    return {
        day if days.count(day) == 1 else f"{day} ({number})": night
        for number, (day, night) in enumerate(zip(days, nights, strict=True), 1)
    }


def overview(title: str, runs: dict[str, Results]) -> list[Block]:
    """Each run's accuracy, and how each later model, or the last night, differs from the first."""
    arms = dict.fromkeys(arm.name for run in runs.values() for arm in run.arms)
    rows = [[title, *arms, "tool effect"]]
    for name, run in runs.items():
        scores = (summary.arm_score(run.trials, arm) for arm in arms)
        effect = summary.tool_effect(run.trials)
        gain = scorecard.change(effect.change) if effect else "not measured"
        rows.append([name, *map(scorecard.share, scores), gain])
    first, *later = runs.items()
    told = [_against(first, each) for each in (later if title == "model" else later[-1:])]
    return [*told, Grid(rows)]


def _against(first: tuple[str, Results], other: tuple[str, Results]) -> str:
    (old_name, old), (name, new) = first, other
    if old.tolerance != new.tolerance:
        return f"{name} has another tolerance than {old_name}, so their scores do not compare."
    slices = compare(old.trials, new.trials, alpha=SIGNIFICANT).slices
    told = [
        f"{scorecard.change(each.table.change)} in the {each.arm} arm on "
        f"{count(each.table.total, 'pair')}"
        + ", which the data cannot tell from no change"
        * (each.table.p_two_sided >= SIGNIFICANT)
        for each in slices
        if each.label == "all"
    ]
    return f"{name} against {old_name}: {'; '.join(told) or 'they share no problem'}."
