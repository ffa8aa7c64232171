"""A history in words: what fell and when, and how each night went."""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import fields
from datetime import datetime
from typing import TYPE_CHECKING

from arithmeval.core.formatting import count, percent, points
from arithmeval.core.night import History, Night, Setup
from arithmeval.report.document import Block, Grid, quoted

if TYPE_CHECKING:
    from arithmeval.stats.history import Fall, Review

_RECENT_NIGHTS = 31
_DROP = "Drop against earlier nights"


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
        falls = clusters(found.falls)
        blocks += [f"{describe_fall(each, names)} {_end(each[0], names)}" for each in falls]
        leading = [each[0] for each in falls]
        blocks += _other_failures(nights, names, leading)
        if not (falls or any(night.failed for night in nights)):
            blocks.append(_no_fall(found, nights))
        marks = {at: list(_marks(at, night, found, leading)) for at, night in enumerate(nights)}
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
    """Names the slice that best explains a drop. The others in the cluster only overlap it."""
    fall = cluster[0]
    return (
        f"{_DROP} in the {fall.arm} arm, {fall.label}: "
        f"{points(fall.after - fall.before)} points, from {percent(fall.before)} to "
        f"{percent(fall.after)} on {count(fall.problems, 'problem')}. "
        f"It began on {names[fall.began]}."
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
    span = f"{len(nights):,} nights from {names[0]} to {names[-1]}"
    return f"{span}: {verdicts}. The last night {last}."


def _what_differs(setup: Setup, others: list[Setup]) -> list[str]:
    """What tells this set-up from the others of the same model."""
    parts = []
    for name in (each.name for each in fields(Setup)):
        value = getattr(setup, name)
        if any(getattr(other, name) != value for other in others if other.model == setup.model):
            if name == "tolerance":
                text = value.describe()
            else:
                text = quoted(value) if isinstance(value, str) else json.dumps(value)
            parts.append(f"{name.replace('_', ' ')} {text if value else 'none'}")
    return [f"What sets it apart: {'; '.join(parts)}."] if parts else []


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


def _other_failures(nights: list[Night], names: list[str], falls: "list[Fall]") -> list[str]:
    """The failed nights that no drop against earlier nights accounts for."""
    explained = {place for fall in falls for place in range(fall.began, fall.last + 1)}
    failed = [at for at, night in enumerate(nights) if night.failed and at not in explained]
    if not failed:
        return []
    subject = count(len(failed), "other night" if falls else "night")
    when = "most recently on" if len(failed) > 1 else "on"
    sentence = f"{subject} failed, {when} {names[failed[-1]]}."
    return [" ".join([sentence, *_reasons(nights[failed[-1]])])]


def _no_fall(found: "Review", nights: list[Night]) -> str:
    if not found.compared:
        return "No night has had an earlier one to be compared with."
    if all(night.complete for night in nights):
        return "No slice fell against its earlier nights."
    return "The complete nights show no drop. An incomplete night says nothing about the model."


def _reasons(night: Night) -> list[str]:
    """The first line of each reason. Later lines hold commands that were for that day."""
    reasons = [night.incomplete] if night.incomplete else night.reasons
    return [reason.partition("\n")[0] for reason in reasons]


def _marks(place: int, night: Night, found: "Review", falls: "list[Fall]") -> Iterator[str]:
    """The notes beside one night."""
    if place in found.new_version:
        yield f"New model version: {', '.join(night.served_by)}."
    if place in found.promoted:
        yield "Promoted baseline."
    if arms := found.changed.get(place):
        yield f"Asked in another way: {', '.join(arms)}."
    current = [fall for fall in falls if place == fall.began or place in fall.failed]
    for fall in current:
        where = f"{fall.arm}, {fall.label}"
        yield f"A drop began in {where}." if place == fall.began else f"Still down in {where}."
    # The figures of a drop are given once, above the table.
    yield from (each for each in _reasons(night) if not (current and each.startswith(_DROP)))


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
        return [
            Grid(rows),
            f"Not listed: {count(hidden, 'older night')} that passed with no notes.",
        ]
    return [Grid(rows)]
