"""A history in words: what fell and when, and each night's scores."""

from collections import Counter
from datetime import datetime
from typing import TYPE_CHECKING

from arithmeval.core.formatting import count, percent, points
from arithmeval.core.night import History, Night
from arithmeval.report.document import Block

if TYPE_CHECKING:
    from arithmeval.stats.history import Fall


def trend(history: History) -> list[Block]:
    return list(history.left_out)


def night_names(nights: list[Night]) -> list[str]:
    """Each night's date, with its number among the runs of that day if there are several."""
    days = [datetime.fromisoformat(night.recorded).date().isoformat() for night in nights]
    runs, seen = Counter(days), Counter[str]()
    names = []
    for day in days:
        seen[day] += 1
        names.append(day if runs[day] == 1 else f"{day} (run {seen[day]})")
    return names


def describe_fall(cluster: "list[Fall]", names: list[str]) -> str:
    fall, *others = cluster
    also = ", ".join(dict.fromkeys(each.label for each in others if each.label != fall.label))
    return (
        f"{fall.arm} arm, {fall.label}: {points(fall.after - fall.before)} points, from "
        f"{percent(fall.before)} to {percent(fall.after)} on {count(fall.problems, 'problem')}. "
        f"It began on {names[fall.began]}" + f" (also seen in: {also})" * bool(also) + "."
    )
