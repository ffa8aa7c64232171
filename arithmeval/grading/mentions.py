"""The part that each number plays in its sentence. Operands and counts play none."""

from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

from arithmeval.grading.tokens import Token


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_LINKS = _words(
    "= : ~ is are was be it's that's equals equal gives give giving gave get gets got getting "
    "yields yield makes returns returned leaves leaving obtain have becomes produces 是 为 等于"
)
_LINKS_BEFORE_A_PREPOSITION = _words(
    "equal equates equivalent comes come out up down works rounds rounded rounding evaluates "
    "simplifies amounts results resulting result arrive"
)
_FILLERS = _words(
    "approximately approx about around roughly nearly exactly precisely simply just then also "
    "therefore thus indeed actually still now us you"
)
_TAKES_AN_OPERAND = _words(
    "by from of and to with between into for on at than add adding subtract subtracting multiply "
    "multiplying divide dividing take number numbers step not carry write remainder r"
)
_OTHER_SUBJECTS = _words(
    "first second operand operands numbers divisor dividend numerator denominator multiplier "
    "multiplicand remainder carry exponent error precision input inputs digits places"
)
_COUNTED = _words(
    "significant sig decimal decimals digit digits place places figure figures step steps "
    "dp sf d s zeros zeroes"
)
_RESULT_NOUNS = _words("result sum difference product quotient total value")
_SEEKING = _words("find get calculate compute obtain determine reach check verify")
_CONCLUDING = _words("so therefore thus hence finally final rounded rounding")
_CORRECTING = _words("wait actually correction sorry oops mistake apologize apologise")
_JUSTIFYING = _words("check checking verify verifying verification explanation proof note how why")
_JUSTIFYING_IN_A_SENTENCE = _words("because since or")
_NUMBERS = ("number", "spelled")
_NOTHING = Token("stop", "")


@dataclass(frozen=True, slots=True, kw_only=True)
class Mention:
    """A number that stands alone, and so could be the answer."""

    value: Decimal
    stated: bool
    """It follows `=`, `is` or the like, or is a sentence by itself."""
    declared: bool
    """Its sentence calls it the answer."""
    summing_up: bool
    """Its sentence calls it the result, draws a conclusion, or is only this number."""
    aside: bool
    """It is in brackets, a check or an explanation that follows another mention."""
    corrections: int
    """How often the reply has corrected itself before it."""


def mentions(tokens: list[Token]) -> Iterator[Mention]:
    found = justifying = declared = False
    corrections = 0
    for sentence in _sentences(tokens):
        declared = summing_up = explaining = found_here = False
        clause: set[str] = set()
        brackets: list[bool] = []
        for at, token in enumerate(sentence):
            text = token.text
            if token.kind in _NUMBERS:
                stated = _role(sentence, at)
                if stated is None or token.value is None:
                    continue
                aside = explaining or (bool(brackets) and brackets[-1])
                yield Mention(
                    value=token.value,
                    stated=stated,
                    declared=declared and stated and not aside,
                    summing_up=summing_up or _neighbour(sentence, at, -1)[1] is _NOTHING,
                    aside=aside or justifying,
                    corrections=corrections,
                )
                found = found_here = True
            elif token.kind == "open":
                before = sentence[at - 1] if at else _NOTHING
                in_a_sum = before.kind in ("operator", "open") or before.text in _LINKS
                brackets.append(any(brackets[-1:]) or (found and not in_a_sum))
            elif token.kind == "close":
                del brackets[-1:]
            elif text in _CORRECTING:
                corrections += 1
                justifying = explaining = False
            elif text in _JUSTIFYING:
                justifying = found
            elif text in _JUSTIFYING_IN_A_SENTENCE:
                explaining = found_here
            elif text == ",":
                clause.clear()
            elif token.kind == "word":
                clause.add(text)
                summing_up = summing_up or text in _RESULT_NOUNS or text in _CONCLUDING
                if text == "answer" or (text in _RESULT_NOUNS and "final" in clause):
                    declared = clause.isdisjoint(_SEEKING)


def _sentences(tokens: list[Token]) -> Iterator[list[Token]]:
    """Questions are left out. A line break ends a sentence, unless a lone number completes it."""
    sentence: list[Token] = []
    for at, token in enumerate(tokens):
        if token.kind == "line" and sentence and _awaits_a_number(sentence[-1]):
            following = [ahead.kind for ahead in tokens[at + 1 : at + 3]]
            if following[:1] in (["number"], ["line"]) and following[1:] != ["operator"]:
                continue
        if token.kind not in ("stop", "line"):
            sentence.append(token)
        elif not (token.text == "." and sentence and sentence[-1].text == "approx"):
            if token.text != "?":
                yield sentence
            sentence = []
    yield sentence


def _awaits_a_number(last: Token) -> bool:
    return last.text in _LINKS or last.text == "answer"


def _neighbour(sentence: list[Token], at: int, step: int) -> tuple[int, Token]:
    """The nearest token on one side, past brackets and words such as "approximately"."""
    bracket = "open" if step < 0 else "close"
    for near in range(at + step, at + 9 * step, step):
        if not 0 <= near < len(sentence):
            break
        token = sentence[near]
        if token.kind != bracket and not (step < 0 and token.text in _FILLERS):
            return near, token
    return at, _NOTHING


def _role(sentence: list[Token], at: int) -> bool | None:
    """True if the number is stated, False if only mentioned, None if it is no answer at all."""
    left, before = _neighbour(sentence, at, -1)
    right, after = _neighbour(sentence, at, 1)
    beyond = _neighbour(sentence, right, 1)[1] if after is not _NOTHING else _NOTHING
    ends_clause = after is _NOTHING or after.kind in ("mark", "open")
    dash_before_prose = after.text == "-" and beyond.kind == "word"
    if before.kind == "operator" or (after.kind == "operator" and not dash_before_prose):
        return None
    if after.text in _COUNTED or (after.text in ("and", "by", "from") and beyond.kind in _NUMBERS):
        return None
    if not ends_clause and (sentence[at].kind == "spelled" or sentence[at].text.endswith("%")):
        return None
    if before is _NOTHING:
        return after is _NOTHING or after.kind == "open"
    earlier = [token.text for token in sentence[max(0, left - 2) : left]]
    if before.text in _LINKS or before.text == "answer":
        return None if _names_something_else(sentence, left) else True
    if before.text in ("to", "in", "at") and _LINKS_BEFORE_A_PREPOSITION.intersection(earlier[-1:]):
        return True
    if before.text == "of" and earlier[:1] in (["a"], ["an"], ["final"]):
        return True if earlier[-1] in _RESULT_NOUNS or earlier[-1] == "answer" else None
    if before.text in _TAKES_AN_OPERAND or sentence[at].kind == "spelled":
        return None
    return before.text in _CONCLUDING and after is _NOTHING


def _names_something_else(sentence: list[Token], link: int) -> bool:
    """As in "the divisor is 4", but not "the result to 7 digits is 4" or "the two numbers is"."""
    subject = sentence[max(0, link - 4) : link]
    words = [token.text for token in subject]
    if words[-1:] == ["number"]:
        words.pop()
    qualifies = any(token.kind in _NUMBERS or token.text in ("of", "to", "by") for token in subject)
    return bool(words) and words[-1] in _OTHER_SUBJECTS and not (qualifies and _plural(words[-1]))


def _plural(word: str) -> bool:
    return word.endswith("s")
