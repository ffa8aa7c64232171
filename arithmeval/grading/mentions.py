"""The part that each number plays in its sentence. Operands and counts play none."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal

from arithmeval.grading.tokens import Token


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_LINKS = _words(
    "= : ~ is are was be it's that's equals equal gives give giving gave get gets got getting "
    "yields yield makes returns returned leaves leaving obtain have becomes produces output "
    "outputs prints 是 为 等于"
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
    "multiplicand remainder carry exponent error precision input inputs digits places confidence"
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
    early: bool
    """It is in one of the reply's first three sentences."""
    aside: bool
    """It is in brackets, a check or an explanation that follows another mention."""
    corrections: int
    """How often the reply has corrected itself before it."""


@dataclass
class _Reading:
    """What the words so far say of the next number. The first three outlast a sentence."""

    found: bool = False
    justifying: bool = False
    corrections: int = 0
    found_here: bool = False
    declared: bool = False
    summing_up: bool = False
    explaining: bool = False
    clause: set[str] = field(default_factory=set)
    brackets: list[bool] = field(default_factory=list)

    def note(self, token: Token, before: Token) -> None:
        text = token.text
        if token.kind == "open":
            in_a_sum = before.kind in ("operator", "open") or before.text in _LINKS
            self.brackets.append(any(self.brackets[-1:]) or (self.found and not in_a_sum))
        elif token.kind == "close":
            del self.brackets[-1:]
        elif text in _CORRECTING:
            self.corrections += 1
            self.justifying = self.explaining = False
        elif text in _JUSTIFYING:
            self.justifying = self.found
        elif text in _JUSTIFYING_IN_A_SENTENCE:
            self.explaining = self.found_here or (self.found and before.text == "is")
        elif text == ",":
            self.clause.clear()
        elif token.kind == "word":
            self.clause.add(text)
            self.summing_up |= text in _RESULT_NOUNS or text in _CONCLUDING
            if text == "answer" or (text in _RESULT_NOUNS and "final" in self.clause):
                self.declared = self.clause.isdisjoint(_SEEKING)


def mentions(tokens: list[Token]) -> Iterator[Mention]:
    so_far = _Reading()
    for number, sentence in enumerate(filter(None, _sentences(tokens))):
        so_far = _Reading(so_far.found, so_far.justifying, so_far.corrections)
        for at, token in enumerate(sentence):
            if token.kind not in _NUMBERS:
                so_far.note(token, sentence[at - 1] if at else _NOTHING)
            elif number and not at and _neighbour(sentence, at, 1)[1].text == "=":
                # In the working, "1813 = 1800 + 13" only takes an operand apart.
                continue
            elif token.value is not None and (stated := _role(sentence, at)) is not None:
                aside = so_far.explaining or any(so_far.brackets[-1:])
                yield Mention(
                    value=token.value,
                    stated=stated,
                    declared=so_far.declared and stated and not aside,
                    summing_up=so_far.summing_up or _neighbour(sentence, at, -1)[1] is _NOTHING,
                    early=number < 3,
                    aside=aside or so_far.justifying,
                    corrections=so_far.corrections,
                )
                so_far.found = so_far.found_here = True


def _sentences(tokens: list[Token]) -> Iterator[list[Token]]:
    """Questions are left out. A line break ends a sentence, unless a lone number completes it."""
    sentence: list[Token] = []
    for at, token in enumerate(tokens):
        if token.kind == "line" and sentence and _awaits_a_number(sentence[-1]):
            ahead, beyond, *_ = *tokens[at + 1 : at + 3], _NOTHING, _NOTHING
            if (
                ahead.kind in ("number", "line")
                and beyond.kind != "operator"
                and beyond.text != "="
            ):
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
