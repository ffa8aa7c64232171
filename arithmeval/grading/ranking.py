"""Which of the numbers in a passage of prose is its answer.

No one sign is reliable, so each number earns or loses points for several, and the most points win.
"""

import re
from typing import NamedTuple

from arithmeval.grading import durations
from arithmeval.grading.mention import Mention
from arithmeval.grading.request import COUNT, MEASURES, MONEY, RATIO, Request
from arithmeval.grading.scan import mentions
from arithmeval.quantities import notation
from arithmeval.quantities.quantity import BASIS_POINTS, CENTS, PERCENT, Quantity, is_currency
from arithmeval.quantities.tokens import tokenize
from generators.problem import significant_digits

_FOR_ITS_ROLE = {"alone": 2.5, "stated": 2.0, "object": 1.5, "mentioned": 0.0, "premise": 0.0}
# Each key is a field of Mention.
_POINTS = {
    "computed": 1.0,
    "concluded": 1.5,
    "bold": 2.0,
    "topic": 2.0,
    "named": 1.0,
    "is_the_subject": 2.0,
    "trailing": -1.5,
    "other_year": -2.0,
    "estimate": -3.0,
    "reused": -2.5,
    "unfinished": -3.0,
    "echo": -4.0,
    "built_on": -4.0,
    "aside": -5.0,
}
_RIGHT_UNIT, _ANOTHER_THING, _WRONG_UNIT = 1.5, -2.0, -4.0
_HEADLINE, _EXPLAINED = 3.0, 3.0
_FOLLOWED_BY_A_STATEMENT, _FOLLOWED_BY_A_RESULT = -2.5, -3.5
_RIGHT_DECIMALS, _IN_PASSING = 1.5, -4.0
_CHANGE_OF_TOPIC = 0.2
_CLOSE_CALL = 4.0
_DIGITS_OF_A_GUESS = 3
_LONGEST_LIST = 12
_BREAKS_OFF = re.compile(r"[\d)] ?[-+*/=]$")
_Scored = tuple[float, Mention]


class Reading(NamedTuple):
    """The number that a reply gives, and the others that a fair reader might have taken."""

    chosen: Mention
    rivals: tuple[Quantity, ...] = ()
    restatements: tuple[Quantity, ...] = ()
    """The chosen length of time in other units, as in "2.5 hours, or 150 minutes"."""


def choose(text: str, request: Request) -> Reading | None:
    """The best number in the last statement of the answer, or else in the whole passage."""
    text = notation.plain(text).rstrip()
    found = _since_the_last_correction(mentions(tokenize(text), request))
    scored = list(zip(_scores(found, request), found, strict=True))
    if declared := _last_declaration(scored):
        scored = declared
    elif not found or _BREAKS_OFF.search(text[-4:]):
        return None
    most, chosen = _best(scored)
    rivals = [
        mention.quantity
        for points, mention in scored
        if mention is not chosen and not mention.built_on
        if points >= most - _CLOSE_CALL
        or (mention.sentence == chosen.sentence and not mention.echo)
    ]
    if request.in_words:
        chosen.quantity = _in_full(chosen, found)
    seconds = durations.in_seconds(chosen) if request.in_words else None
    restated = (each for each in found if seconds and durations.in_seconds(each) == seconds)
    return Reading(chosen, tuple(rivals), tuple(each.quantity for each in restated))


def _best(scored: list[_Scored]) -> _Scored:
    """Of two with the same points, the later one wins."""
    return max(reversed(scored), key=lambda each: each[0])


def _in_full(chosen: Mention, found: list[Mention]) -> Quantity:
    """Add what the reply says of the same number elsewhere, as in "0.7, or 70%"."""
    quantity = chosen.quantity
    for other in reversed(found):
        said = other.quantity
        if other.echo:
            continue
        if not quantity.unit and said.unit == PERCENT and said.value == quantity.value:
            quantity = said._replace(direction=said.direction or quantity.direction)
        elif said.number.copy_abs() == quantity.number.copy_abs():
            if not (quantity.scale or chosen.unit) and said.unit != PERCENT != quantity.unit:
                quantity = quantity._replace(scale=said.scale)
            quantity = quantity._replace(direction=quantity.direction or said.direction)
    return quantity


def _since_the_last_correction(found: list[Mention]) -> list[Mention]:
    latest = max((each.corrections for each in found if each.is_a_claim), default=0)
    return [each for each in found if each.corrections >= latest]


def _last_declaration(scored: list[_Scored]) -> list[_Scored]:
    """The numbers in the last statement of the answer, unless the reply goes on to replace it."""
    latest = max((each.declaration for _, each in scored if not each.aside), default=0)
    if not latest:
        return []
    declared = [(points, each) for points, each in scored if each.declaration == latest]
    end = declared[-1][1].sentence
    later = [each for _, each in scored if each.sentence > end and each.is_a_claim]
    return [] if later and _revises(later[-1], _best(declared)[1]) else declared


def _revises(last: Mention, claim: Mention) -> bool:
    """Whether the reply's last word replaces what it called its answer."""
    # "Answer:" may head the whole working, which then starts with a given or a first step.
    if not claim.follows_the_word and (claim.built_on or not claim.is_a_claim):
        return True
    if not (claim.hedged or claim.estimate):
        is_worked_past = last.concluded or (claim.computed and last.computed)
        is_a_step = is_worked_past and not (claim.sentence or claim.follows_the_word)
        goes_on = last.concluded and not last.hedged and (last.is_near(claim) or claim.built_on)
        return is_a_step or goes_on
    digits = significant_digits(claim.quantity.number)
    is_finer = significant_digits(last.quantity.number) > digits
    is_a_guess = digits <= _DIGITS_OF_A_GUESS and last.computed and not last.hedged
    return claim.estimate or (last.is_near(claim) and (is_finer or is_a_guess))


def _scores(found: list[Mention], request: Request) -> list[float]:
    """Working moves towards its answer, so a number loses points to the claims that follow it."""
    scores = []
    followed = 0.0
    last: Mention | None = None
    has_steps = any(each.computed and each.built_on for each in found)
    fits = _fits(found, request)
    opening = [(each, fit) for each, fit in fits if not (each.sentence or each.aside)]
    in_a_wrong_unit = {each.sentence for each, fit in fits if fit < 0 and each.is_a_claim}
    for mention, fit in reversed(fits):
        points = _own_points(mention, request) + fit
        # "2.5 hours (150 minutes)" gives the unit that was asked for in its brackets.
        if mention.aside and fit > 0 and mention.sentence in in_a_wrong_unit:
            points -= _POINTS["aside"]
        works_to_a_result = has_steps and last is not None and (last.computed or last.restated)
        works_to_a_result &= not (mention.role == "alone" and mention.concluded)
        leaves_the_topic = last is None or mention.topic - last.topic >= _CHANGE_OF_TOPIC
        opens_with_it = _opens_with_it(mention, leaves_the_topic) and not works_to_a_result
        if opens_with_it and _stands_out(mention, fit, opening):
            points += _HEADLINE
        if last is not None and mention.size != last.size:
            # Details that follow an answer share fewer of the question's words than it does.
            is_a_detail = leaves_the_topic and not (mention.computed or works_to_a_result)
            points += followed / 3 if is_a_detail else followed
        scores.append(points)
        if mention.is_a_claim and fit >= 0 and not (mention.estimate or mention.other_year):
            last = last or mention
            is_a_result = mention.computed or mention.concluded
            penalty = _FOLLOWED_BY_A_RESULT if is_a_result else _FOLLOWED_BY_A_STATEMENT
            followed = min(followed, penalty)
    return scores[::-1]


def _own_points(mention: Mention, request: Request) -> float:
    points = _FOR_ITS_ROLE["stated" if mention.restated and mention.is_a_claim else mention.role]
    points += sum(weight * getattr(mention, sign) for sign, weight in _POINTS.items())
    if request.places and mention.quantity.places == request.places:
        points += _RIGHT_DECIMALS
    # With no question in view, a bare number that is only mentioned is most likely an operand.
    is_bare = not (mention.unit or mention.quantity.unit or mention.restated)
    if not request.in_words and mention.role in ("mentioned", "premise") and is_bare:
        points += _IN_PASSING
    if mention.explained and not mention.built_on:
        points += _EXPLAINED
    return points


def _opens_with_it(mention: Mention, leaves_the_topic: bool) -> bool:
    """Whether the reply may open with this as its answer, and give the details afterwards."""
    is_a_step = mention.computed or mention.built_on or (mention.labelled and not mention.bold)
    if mention.sentence or is_a_step or not mention.is_a_claim:
        return False
    is_on_topic = mention.topic > 0 and (mention.role == "stated" or leaves_the_topic)
    return mention.names_a_result or mention.role == "alone" or is_on_topic


def _stands_out(mention: Mention, fit: float, opening: list[tuple[Mention, float]]) -> bool:
    """Whether it is in no wrong unit, fits as well as any number beside it, and is in no list."""
    others = [(each, its_fit) for each, its_fit in opening[:_LONGEST_LIST] if each is not mention]
    like_it = [each for each, _ in others if each.quantity.unit == mention.quantity.unit]
    is_listed = sum(each.trailing and each.role == "mentioned" for each in like_it) > 1
    best = max((its_fit for each, its_fit in others if not each.echo), default=0)
    is_outdone = not mention.named and any(each.is_the_subject for each, _ in others)
    return fit >= max(best, 0) and not (is_listed or is_outdone)


def _fits(found: list[Mention], request: Request) -> list[tuple[Mention, float]]:
    """Each number's fit, which is lower where another number counts just what is asked for."""
    units = request.units
    has_the_kind = len(units) > 1 and any(units.issubset(each.unit) for each in found)
    counted = {
        each.sentence for each in found if each.is_a_claim and not units.isdisjoint(each.unit[:2])
    }
    fits = []
    for each in found:
        fit = _fit(each, request)
        if has_the_kind and _is_another_kind(each, request):
            fit = _WRONG_UNIT
        elif not fit and each.sentence in counted and each.unit and not each.computed:
            fit = _ANOTHER_THING
        fits.append((each, fit))
    return fits


def _is_another_kind(mention: Mention, request: Request) -> bool:
    """True for "40 silver coins", where gold coins are asked for."""
    modifier, noun, *_ = *mention.unit, "", ""
    is_modified = modifier not in (*request.units, "more", "total", "of", "per")
    return is_modified and noun in request.units and not request.units.issubset(mention.unit)


def _fit(mention: Mention, request: Request) -> float:
    """The points for being in the unit that the question asks for, or plainly in another."""
    unit, kind = mention.quantity.unit, request.kind
    if mention.is_a_change and not request.wants_a_change:
        return _WRONG_UNIT
    if mention.is_a_change and request.wants_only_a_change and unit in (kind, PERCENT):
        return _RIGHT_UNIT
    if mention.is_an_end and request.wants_only_a_change:
        return _WRONG_UNIT
    if (unit and unit == kind) or not request.units.isdisjoint(mention.unit):
        return _RIGHT_UNIT
    if is_currency(unit):
        if kind in (PERCENT, BASIS_POINTS, RATIO, COUNT):
            return _WRONG_UNIT
        return _RIGHT_UNIT if kind == MONEY else 0
    if unit == PERCENT:
        return _WRONG_UNIT if kind in (MONEY, COUNT, CENTS) or request.scale else 0
    in_another_measure = not MEASURES.isdisjoint(mention.unit[:1])
    wants_another = kind in (MONEY, PERCENT, RATIO) or not MEASURES.isdisjoint(request.units)
    return _WRONG_UNIT if in_another_measure and wants_another else 0
