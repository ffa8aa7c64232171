"""Each number that could be a reply's answer, with what the reply says about it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal

from arithmeval.core.digits import ROUGH
from arithmeval.grading import roles
from arithmeval.grading.roles import CONCLUDING, LINKS, NOTHING, NUMBERS, RESULT_NOUNS, words
from arithmeval.quantities.tokens import Token

_SEEKING = words("find get calculate compute obtain determine reach check verify")
_DERIVING = words("follows computed calculated found obtained")
_CORRECTING = words("wait actually correction sorry oops mistake apologize apologise recalculate")
_ESTIMATING = words("estimate estimates estimating estimation ballpark guess expect")
_CHECKING = words("check checking verify verifying verification explanation breakdown proof note")
_EXPLAINING = words("because since or if assuming")
_SUPPOSING = words("wanted meant intended")
_OWNING = words("the her his their each per")
_LONGEST_HEADING = 6
_SAME_LINE, _NEW_LINE, _NEW_PARAGRAPH = range(3)


@dataclass(slots=True, kw_only=True)
class Mention:
    """A number that is no operand."""

    value: Decimal
    percent: bool = False
    stated: bool = True
    """It follows `=`, `is` or the like, or is a sentence by itself."""
    declared: bool = False
    """Its sentence calls it the answer."""
    concluded: bool = False
    """It is a paragraph by itself, or follows "Result:" or "So the total is"."""
    summing_up: bool = False
    """Its sentence names a result, draws a conclusion, or is only this number."""
    early: bool = False
    """It is in one of the reply's first three sentences."""
    bold: bool = False
    hedged: bool = False
    """It follows "about" or the like."""
    estimate: bool = False
    aside: bool = False
    """It is in brackets, a check or an explanation that follows another mention."""
    built_on: bool = False
    """Later working, outside any aside, has it for an operand."""
    corrections: int = 0
    """How often the reply has corrected itself before it."""

    def is_near(self, other: "Mention") -> bool:
        """Within a factor of two, as an estimate or a revision of the same quantity would be."""
        ratio = ROUGH.divide(self.value, other.value)
        return ratio.is_finite() and Decimal("0.5") <= ratio <= 2


@dataclass
class _Check:
    """A check, note or explanation. It lasts until the working is seen to resume."""

    of: Mention
    since: int
    """The sentence in which it began."""
    note: bool
    opening: bool = True
    """Still in the sentence that names it."""
    covering: bool = True
    """Still in that sentence, or in the paragraph that the sentence heads."""
    filled: bool = False
    """It has stated a number."""


@dataclass
class _Sentence:
    """What a sentence's words so far say of its next number."""

    tokens: list[Token]
    gap: int
    found: list[Mention] = field(default_factory=list)
    operands: set[Decimal] = field(default_factory=set)
    declared: bool = False
    names_a_result: bool = False
    concluding: bool = False
    explaining: bool = False
    clause: set[str] = field(default_factory=set)
    brackets: list[bool] = field(default_factory=list)

    def text(self, at: int) -> str:
        return self.tokens[at].text if 0 <= at < len(self.tokens) else ""


class _Reader:
    def __init__(self) -> None:
        self.found: list[Mention] = []
        self.standing: Mention | None = None
        self.unused: dict[Decimal, list[Mention]] = {}
        self.first_used: dict[Decimal, int] = {}
        self.check: _Check | None = None
        self.corrections = self.number = 0
        self.now = _Sentence([], _NEW_PARAGRAPH)

    def read(self, sentence: _Sentence, next_gap: int) -> None:
        self._leave_sentence(sentence.gap)
        self.now = sentence
        for at, token in enumerate(sentence.tokens):
            if token.kind not in NUMBERS:
                self._word(at, token)
            elif token.value is not None:
                self._number(at, token, token.value, next_gap)
        self._promote()
        self.number += 1

    def _leave_sentence(self, gap: int) -> None:
        check, last = self.check, self.now
        if check is None:
            return
        if check.opening:
            announces = len(last.tokens) <= _LONGEST_HEADING or gap == _SAME_LINE
            heads = last.tokens[-1].text == ":" or (announces and not check.note)
            check.opening, check.covering = False, heads and not check.filled
        elif gap == _NEW_PARAGRAPH and check.filled:
            check.covering = False

    def _word(self, at: int, token: Token) -> None:
        now, text = self.now, token.text
        before = now.tokens[at - 1] if at else NOTHING
        if token.kind == "open":
            in_a_sum = before.kind in ("operator", "open") or before.text in LINKS
            now.brackets.append(any(now.brackets[-1:]) or (bool(self.found) and not in_a_sum))
        elif token.kind == "close":
            del now.brackets[-1:]
        elif text in _CORRECTING:
            self.corrections += 1
            self.check, now.explaining = None, False
        elif (text in _CHECKING and before.text not in _OWNING) or self._asks_how(at):
            if self.standing and not any(now.brackets[-1:]):
                since = self.check.since if self.check else self.number
                self.check = _Check(self.standing, since, note=text == "note")
        elif text in _EXPLAINING:
            now.explaining = bool(now.found or (self.found and before.text == "is"))
        elif text in _SUPPOSING and before.text == "you":
            now.explaining = self.standing is not None
        elif text in (",", "but"):
            now.clause.clear()
        elif token.kind == "word":
            now.clause.add(text)
            now.names_a_result |= text in RESULT_NOUNS
            now.concluding |= text in CONCLUDING
            if text == "answer" or (text in RESULT_NOUNS and "final" in now.clause):
                now.declared = now.clause.isdisjoint(_SEEKING)
            elif self._defers(at):
                now.declared = False

    def _defers(self, at: int) -> bool:
        """As in "the answer is found by", "the answer so far" or "the answer to step 1"."""
        text = self.now.text
        partial = text(at) in ("step", "far") and text(at - 2) == "answer"
        return partial or (text(at) in _DERIVING and text(at + 1) != "to")

    def _asks_how(self, at: int) -> bool:
        """As in "Here's how", but not "find how many"."""
        before, text, after = (self.now.text(at + step) for step in (-1, 0, 1))
        opens = before in ("", "is", "here's", "that's")
        return text in ("how", "why") and opens and after not in ("many", "much")

    def _number(self, at: int, token: Token, value: Decimal, next_gap: int) -> None:
        now = self.now
        role = roles.role(now.tokens, at)
        # In the working, "1813 = 1800 + 13" only takes an operand apart.
        if role == "operand" or (self.number and not at and now.text(1) == "="):
            self._use(value.copy_abs())
            return
        alone, stated = role == "alone", role != "mentioned"
        labelled = at == 2 and now.text(0) in ("result", "total") and now.text(1) in (":", "=")
        apart = alone and now.gap == next_gap == _NEW_PARAGRAPH
        nearby = {now.text(at - 1), now.text(at - 2)}
        mention = Mention(
            value=value,
            percent=(token.quantity is not None and token.quantity.unit == "%"),
            stated=stated,
            concluded=stated and (apart or labelled or (now.concluding and now.names_a_result)),
            summing_up=now.concluding or now.names_a_result or (alone and next_gap != _NEW_LINE),
            early=self.number < 3,
            bold=token.bold,
            hedged=not nearby.isdisjoint(roles.HEDGES),
            estimate=not now.clause.isdisjoint(_ESTIMATING),
            aside=now.explaining or any(now.brackets[-1:]),
            corrections=self.corrections,
        )
        mention.summing_up |= alone and not self.number
        if now.declared and stated and not mention.aside:
            # "The answer is 372, and the fee is 5" declares one number, but working may run on.
            last = now.found[-1] if now.found and now.found[-1].declared else None
            mention.declared = last is None or "=" in nearby or mention.is_near(last)
            now.declared, now.explaining = mention.declared, not mention.declared
        if self.check and stated and not mention.aside:
            self.check.filled = True
            if mention.declared or self._resumes(self.check, mention):
                self.check = None
        mention.aside |= self.check is not None or now.explaining
        self._keep(mention)

    def _resumes(self, check: _Check, mention: Mention) -> bool:
        """A check comes back to a number that was given, and working goes on to a new one."""
        given = self.first_used.get(mention.value.copy_abs(), self.number) < check.since
        if check.opening or given:
            return False
        unfinished = not (check.of.summing_up or check.of.declared) or check.of.hedged
        if mention.concluded:
            return unfinished or not check.covering
        goes_on = check.of.value.copy_abs() in self.now.operands or mention.summing_up
        return unfinished and not check.covering and (goes_on or mention.bold or check.of.estimate)

    def _use(self, operand: Decimal) -> None:
        now = self.now
        now.operands.add(operand)
        self.first_used.setdefault(operand, self.number)
        if not (self.check or now.explaining or any(now.brackets[-1:])):
            for earlier in self.unused.pop(operand, ()):
                earlier.built_on = True

    def _keep(self, mention: Mention) -> None:
        self.found.append(mention)
        self.now.found.append(mention)
        self.unused.setdefault(mention.value.copy_abs(), []).append(mention)
        if mention.stated and not mention.aside:
            self.standing = mention

    def _promote(self) -> None:
        """In "So 3 crates hold 51 jars" or "Answer: Tom buys 12", any verb states a number."""
        now = self.now
        labelled = now.declared and ":" in (now.text(1), now.text(2))
        found = [mention for mention in now.found if not mention.aside]
        if not found or any(mention.stated for mention in found):
            return
        linked = any(token.text in ("=", "is") for token in now.tokens)
        if labelled or (now.text(0) in CONCLUDING and not linked):
            again = [each for each in found if self.standing and each.value == self.standing.value]
            new = [each for each in found if each.value.copy_abs() not in self.first_used]
            for mention in (again or new or (found if labelled else []))[-1:]:
                mention.stated, mention.declared = True, labelled
                self.standing = mention


def mentions(tokens: list[Token]) -> list[Mention]:
    reader = _Reader()
    sentences = list(_sentences(tokens))
    gaps = [sentence.gap for sentence in sentences[1:]] + [_NEW_PARAGRAPH]
    for sentence, next_gap in zip(sentences, gaps, strict=False):
        reader.read(sentence, next_gap)
    return reader.found


def _sentences(tokens: list[Token]) -> Iterator[_Sentence]:
    """Questions are left out. A line break ends a sentence, unless a lone number completes it."""
    sentence: list[Token] = []
    gap = _NEW_PARAGRAPH
    for at, token in enumerate([*tokens, NOTHING]):
        if token.kind not in ("stop", "line"):
            sentence.append(token)
        elif not (sentence and _runs_on(sentence[-1], token, tokens[at + 1 : at + 3])):
            if sentence and token.text != "?":
                yield _Sentence(sentence, gap)
                gap = _SAME_LINE
            sentence = []
            gap = max(gap, min(token.text.count("\n"), _NEW_PARAGRAPH))


def _runs_on(last: Token, end: Token, following: list[Token]) -> bool:
    if end.kind == "stop":
        return (last.text, end.text) == ("approx", ".")
    ahead, beyond, *_ = *following, NOTHING, NOTHING
    lone = ahead.kind in ("number", "line") and beyond.kind != "operator" and beyond.text != "="
    return lone and (last.text in LINKS or last.text == "answer")
