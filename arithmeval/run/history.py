"""Judging a live run against the earlier nights."""

from dataclasses import replace
from pathlib import Path

from arithmeval.core.formatting import count
from arithmeval.core.night import Night
from arithmeval.core.results import Results
from arithmeval.report.trend import describe_fall, night_names
from arithmeval.storage.history import read_history


def judge_night(folder: Path, results: Results, *, alpha: float) -> tuple[list[str], list[str]]:
    """Compare tonight with the earlier nights, and give the reasons to fail and the remarks.

    `results.verdict` must already hold the baseline, since a promotion is known by it.
    """
    # numpy is slow to import, and replay does without it.
    from arithmeval.stats.history import clusters, review

    history = read_history(folder)
    tonight = replace(Night.of(results), alpha=alpha, status=0)
    if not tonight.complete:
        return [], history.left_out
    earlier = [night for night in history.nights if night.run < tonight.run]
    nights = [*(night for night in earlier if night.setup == tonight.setup), tonight]
    found, names, now = review(nights), night_names(nights), len(nights) - 1
    failing = clusters([fall for fall in found.falls if now in fall.failed])
    reasons = [describe_fall(cluster, names) for cluster in failing]
    remarks = list(history.left_out)
    if now in found.promoted:
        remarks.append("History: the baseline is new, so later nights are compared with this one.")
    elif earlier and not now:
        remarks.append("History: no earlier night has this model, prompts and tolerance.")
    else:
        remarks += _compared(found.earlier, {cluster[0].arm for cluster in failing})
    doubts = clusters([f for f in found.falls if f.state == "in doubt" and now in f.shares])
    remarks += [
        f"Tonight neither confirms nor ends this: {describe_fall(cluster, names)}"
        for cluster in ([] if failing else doubts)
    ]
    return reasons, remarks


def _compared(earlier: dict[str, int], failing: set[str]) -> list[str]:
    """What each arm that did not fail was compared with."""
    arms: dict[int, list[str]] = {}
    for arm, nights in earlier.items():
        if arm not in failing:
            arms.setdefault(nights, []).append(arm)
    return [
        f"History: {', '.join(names)} passed against {count(nights, 'earlier night')}."
        if nights
        else f"History: no earlier night asked these problems this way in {', '.join(names)}."
        for nights, names in arms.items()
    ]
