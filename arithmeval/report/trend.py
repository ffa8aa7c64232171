"""A history in words: what fell and when, and how each night went."""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import fields
from datetime import datetime
from textwrap import shorten
from typing import TYPE_CHECKING

from arithmeval.core.formatting import count, percent, points
from arithmeval.core.night import History, Night, Setup
from arithmeval.report.document import Block, Grid, quoted

if TYPE_CHECKING:
    from arithmeval.stats.history import Fall, Review

_RECENT_NIGHTS = 31
_LONGEST_REASON = 110


def trend(history: History) -> list[Block]:
    # numpy is slow to import, and a replay's report does without it.
    from arithmeval.stats.history import clusters, review

    blocks: list[Block] = list(history.left_out)
    setups = named_setups(history)
    for title, nights in setups.items():
        found, names = review(nights), night_names(nights)
        blocks.append(f"{title}: {_overview(nights, names)}")
        rivals = [each[0].setup for each in setups.values() if each is not nights]
        blocks += _what_differs(nights[0].setup, rivals)
        falls = [f"{describe_fall(c, names)} {_end(c[0], names)}" for c in clusters(found.falls)]
        blocks += falls or [_no_fall(found, nights)]
        marks = {place: list(_marks(place, nights[place], found)) for place in range(len(nights))}
        blocks += _table(nights, names, marks)
    return blocks if setups else [*blocks, "The history has no night to show."]


def named_setups(history: History) -> dict[str, list[Night]]:
    """The nights of each set-up under its model's name. The one that ran last comes first."""
    groups = history.by_setup()
    names = _numbered([nights[0].setup.model for nights in groups], "set-up")
    named = sorted(zip(names, groups, strict=True), key=lambda item: item[1][-1].run)
    return dict(reversed(named))


def night_names(nights: list[Night]) -> list[str]:
    days = [datetime.fromisoformat(night.recorded).date().isoformat() for night in nights]
    return _numbered(days, "run")


def describe_fall(cluster: "list[Fall]", names: list[str]) -> str:
    fall, *others = cluster
    also = ", ".join(dict.fromkeys(each.label for each in others if each.label != fall.label))
    return (
        f"Drop against earlier nights in the {fall.arm} arm, {fall.label}: "
        f"{points(fall.after - fall.before)} points, from {percent(fall.before)} to "
        f"{percent(fall.after)} on {count(fall.problems, 'problem')}"
        f"{f' (it also shows in {also})' if also else ''}. It began on {names[fall.began]}."
    )


def _numbered(names: list[str], noun: str) -> list[str]:
    times, seen = Counter(names), Counter[str]()
    numbered = []
    for name in names:
        seen[name] += 1
        numbered.append(name if times[name] == 1 else f"{name} ({noun} {seen[name]})")
    return numbered


def _verdict(night: Night) -> str:
    return "failed" if night.failed else "passed" if night.complete else "incomplete"


def _overview(nights: list[Night], names: list[str]) -> str:
    if len(nights) == 1:
        return f"1 night, {names[0]}: {_verdict(nights[0])}."
    verdicts = ", ".join(f"{n:,} {word}" for word, n in Counter(map(_verdict, nights)).items())
    last = "passed" if _verdict(nights[-1]) == "passed" else "did not pass"
    return f"{len(nights):,} nights from {names[0]} to {names[-1]}: {verdicts}. The last {last}."


def _what_differs(setup: Setup, others: list[Setup]) -> list[str]:
    """Only between set-ups of one model, whose names do not say."""
    told = []
    for name in (each.name for each in fields(Setup)):
        value = getattr(setup, name)
        if any(getattr(other, name) != value for other in others if other.model == setup.model):
            if name == "tolerance":
                text = value.describe()
            else:
                text = quoted(value) if isinstance(value, str) else json.dumps(value)
            told.append(f"{name.replace('_', ' ')} {text if value else 'none'}")
    return [f"What sets it apart: {'; '.join(told)}."] if told else []


def _end(fall: "Fall", names: list[str]) -> str:
    last = names[fall.last]
    if fall.state == "over":
        back = min(place for place in fall.shares if place > fall.last)
        return f"It lasted until {last}, and was over on {names[back]}."
    if fall.state == "accepted":
        return f"It lasted until {last}, and a new baseline accepted it."
    if fall.state == "in doubt":
        return f"The nights after {last} neither confirm nor end it."
    return f"It had not ended on {last}."


def _no_fall(found: "Review", nights: list[Night]) -> str:
    if not found.compared:
        return "No night has had an earlier one to be compared with."
    if failed := sum(night.failed for night in nights):
        return (
            f"{count(failed, 'night')} failed, as the table tells, "
            "though no slice fell by more than chance against its earlier nights."
        )
    return "No slice fell against its earlier nights."


def _marks(place: int, night: Night, found: "Review") -> Iterator[str]:
    if place in found.new_version:
        yield f"New model version: {', '.join(night.served_by)}."
    if place in found.promoted:
        yield "Promoted baseline."
    if arms := found.changed.get(place):
        yield f"Asked in another way: {', '.join(arms)}."
    if began := [fall.arm for fall in found.falls if fall.began == place]:
        yield f"A drop began in {', '.join(dict.fromkeys(began))}."
    if reason := night.incomplete or " ".join(night.reasons):
        yield shorten(reason, _LONGEST_REASON, placeholder=" […]")


def _table(nights: list[Night], names: list[str], marks: dict[int, list[str]]) -> list[Block]:
    arms = list(dict.fromkeys(arm.name for night in nights for arm in night.arms))
    rows = [["night", "verdict", "problems", *arms, "notes"]]
    for place, night in enumerate(nights):
        if place >= len(nights) - _RECENT_NIGHTS or marks[place] or _verdict(night) != "passed":
            shares = (
                "" if share is None else percent(share) for share in map(night.accuracy, arms)
            )
            problems = f"{len(night.problems):,}"
            rows.append([names[place], _verdict(night), problems, *shares, " ".join(marks[place])])
    if hidden := len(nights) + 1 - len(rows):
        return [Grid(rows), f"Not listed: {count(hidden, 'older night')} that simply passed."]
    return [Grid(rows)]
