"""Which of the numbers in a passage of prose is its answer."""

import re

from arithmeval.grading.mentions import Mention, mentions
from arithmeval.quantities import notation
from arithmeval.quantities.tokens import tokenize
from generators.problem import significant_digits

_BREAKS_OFF = re.compile(r"[\d)] ?[-+*/=]$")
_DIGITS_OF_A_GUESS = 3


def choose(text: str) -> Mention | None:
    """The last number stated, unless an earlier one was singled out and nothing undid that."""
    text = notation.plain(text).rstrip()
    counting = [mention for mention in mentions(tokenize(text)) if not mention.aside]
    stated = [mention for mention in counting if mention.stated]
    stated = [mention for mention in stated if mention.corrections == stated[-1].corrections]
    stated = [mention for mention in stated if mention.declared or not mention.estimate] or stated
    declared = [mention for mention in stated if mention.declared]
    if declared and not _revised(declared[-1], stated[-1]):
        return declared[-1]
    if _BREAKS_OFF.search(text[-4:]) or not counting:
        return None
    if not stated:
        return counting[0]
    last = stated[-1]
    shown = _highlighted(stated)
    return last if shown is None or shown.built_on or _revised(shown, last) else shown


def _highlighted(stated: list[Mention]) -> Mention | None:
    """The last in bold, or else the result that a reply opens with before its working."""
    first, last = stated[0], stated[-1]
    if last.concluded:
        return None
    if bold := [mention for mention in stated if mention.bold]:
        return bold[-1]
    return first if first.early and first.summing_up and not last.summing_up else None


def _revised(claim: Mention, last: Mention) -> bool:
    """Whether the reply's last word is a better value of the same quantity."""
    if not (claim.hedged or claim.estimate):
        return last.concluded and not last.hedged and last.is_near(claim)
    digits = significant_digits(claim.value)
    if digits <= _DIGITS_OF_A_GUESS and not last.hedged:
        return last.is_near(claim) or last.summing_up or claim.estimate
    return last.is_near(claim) and significant_digits(last.value) > digits
