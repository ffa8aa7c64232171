"""Each number that could be a reply's answer, with what the reply says about it."""

import re
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import dropwhile, takewhile

from arithmeval.core.digits import ROUGH
from arithmeval.grading import roles
from arithmeval.grading.cues import Cues, cues_of
from arithmeval.grading.request import Request, stem, stems
from arithmeval.grading.roles import CONCLUDING, RESULT_NOUNS, Role
from arithmeval.grading.sentences import NEW_PARAGRAPH, SAME_LINE, Sentence, sentences
from arithmeval.quantities.direction import direction_at
from arithmeval.quantities.quantity import Quantity
from arithmeval.quantities.tokens import HEDGES, NUMBERS, Token, words
from generators.problem import significant_digits

_GIVES_A_REASON = words("because since if assuming given compared versus vs whereas")
_OPENS_A_PREMISE = words("with given based using if since because as after although while to")
_SUMS_UP = CONCLUDING | words("total totaling totalling = means meaning leading resulting")
_RECKONS = words(
    "add adding subtract subtracting multiply multiplying divide dividing solving half twice"
)
_LONGEST_PHRASE = 12
_YEAR = re.compile(r"(?:fy)?((?:19|20)\d\d)")


@dataclass(slots=True, kw_only=True)
class Mention:
    """A number that is neither an operand nor a label."""

    quantity: Quantity
    role: Role = "alone"
    sentence: int = 0
    """How many sentences with a number come before its own."""
    unit: tuple[str, ...] = ()
    """The stems of the words that follow it."""
    topic: float = 0
    """The share of the question's key words that its sentence or its heading holds."""
    named: bool = False
    """One of those words stands close to it."""
    computed: bool = False
    """It is the result of a calculation that the reply shows."""
    restated: bool = False
    """It repeats the latest result."""
    declared: bool = False
    """Its sentence calls it the answer."""
    concluded: bool = False
    """Its sentence draws a conclusion, or it is a paragraph by itself."""
    names_a_result: bool = False
    """Its sentence has a word such as "total"."""
    labelled: bool = False
    """It follows a colon, as an item of a list does."""
    bold: bool = False
    hedged: bool = False
    """It follows "about" or the like."""
    estimate: bool = False
    echo: bool = False
    """The question gave it, and the reply has not worked it out."""
    reused: bool = False
    """It names again what the working has already used as an operand."""
    other_year: bool = False
    """Its sentence is about a year that the question does not ask about."""
    unfinished: bool = False
    """It is the left side of an equation."""
    trailing: bool = False
    """It is added to a sentence that has already stated a number."""
    aside: bool = False
    """It is in brackets, a check, a note or a reason that follows another number."""
    explained: bool = False
    """The reply goes on to explain it."""
    built_on: bool = False
    """Later working, outside any aside, has it for an operand."""
    corrections: int = 0
    """How often the reply has corrected itself before it."""

    @property
    def size(self) -> Decimal:
        return self.quantity.value.copy_abs()

    @property
    def is_a_claim(self) -> bool:
        """Whether the reply puts it forward as a value of its own, and not in passing."""
        in_passing = self.echo or self.reused or self.aside or self.trailing or self.unfinished
        if in_passing or self.role == "premise":
            return False
        return self.role != "mentioned" or self.restated or self.computed

    def is_near(self, other: "Mention") -> bool:
        """Within a factor of two, as an estimate or a revision of the same quantity would be."""
        ratio = ROUGH.divide(self.quantity.value, other.quantity.value)
        return ratio.is_finite() and Decimal("0.5") <= ratio <= 2


@dataclass
class _Check:
    """A check or a note, which lasts to the end of its line or of the paragraph it heads."""

    filled: bool = False
    is_a_heading: bool = False


@dataclass
class _Progress:
    """What the words so far in one sentence say of its next number."""

    sentence: Sentence
    cues: Cues
    next_gap: int
    declared_from: int | None
    topic: float
    found: list[Mention] = field(default_factory=list)
    claimed: bool = False
    calculating: bool = False
    """It has had an operand since its last claim."""
    reckoning: bool = False
    """It describes a calculation in words."""
    in_a_premise: bool = False
    """It is in an opening clause such as "With sales of $5,"."""
    giving_a_reason: bool = False
    depth_of_the_reason: int = 0
    names_a_result: bool = False
    since_a_claim: set[str] = field(default_factory=set)
    year: int | None = None
    brackets: list[bool] = field(default_factory=list)
    """For each bracket that is open, whether it holds a remark and not part of a sum."""

    @property
    def in_a_remark(self) -> bool:
        return self.giving_a_reason or any(self.brackets[-1:])


class _Reader:
    def __init__(self, request: Request) -> None:
        self.request = request
        self.found: list[Mention] = []
        self._claim: Mention | None = None
        self._unused: dict[Decimal, list[Mention]] = {}
        self._operands: set[Decimal] = set()
        self._results: set[Decimal] = set()
        self._check: _Check | None = None
        self._has_begun = self._has_checked = False
        self._heading: _Progress | None = None
        self._corrections = self._sentences = 0

    def read(self, sentence: Sentence, next_gap: int) -> None:
        now = self._begin(sentence, next_gap)
        for at, token in enumerate(sentence.tokens):
            if token.kind not in NUMBERS:
                self._word(now, at, token)
            elif token.quantity:
                self._number(now, at, token.quantity)
        self._end(now)

    def _begin(self, sentence: Sentence, next_gap: int) -> _Progress:
        cues = cues_of(sentence)
        declared_from, topic = cues.declared_from, 0.0
        heading = self._heading
        if wanted := self.request.topic:
            topic = len(wanted & stems(sentence.tokens)) / len(wanted)
        if heading:
            topic = max(topic, heading.topic)
            if declared_from is None and heading.declared_from is not None and not cues.explains:
                declared_from = 0
        if cues.corrects:
            self._corrections += 1
        self._follow_check(sentence, cues, resumes=cues.corrects or declared_from is not None)
        if cues.explains and self._claim:
            self._claim.explained = True
        now = _Progress(sentence, cues, next_gap, declared_from, topic)
        if sentence.text(0) in _OPENS_A_PREMISE:
            now.in_a_premise = any(token.text == "," for token in sentence.tokens)
        now.calculating = sentence.text(0) == "=" or bool(heading and heading.calculating)
        return now

    def _follow_check(self, sentence: Sentence, cues: Cues, *, resumes: bool) -> None:
        calculates = any(token.text == "=" for token in sentence.tokens)
        if (check := self._check) and sentence.text(0) != "=":
            if check.is_a_heading:
                is_over = check.filled and (sentence.gap == NEW_PARAGRAPH or cues.concludes)
            else:
                is_over = sentence.gap != SAME_LINE or cues.concludes or calculates
            if is_over or resumes:
                self._check = None
        if self._claim and (cues.checks or cues.remarks) and (cues.corrects or not resumes):
            self._check = _Check(is_a_heading=cues.checks and not calculates)
            self._has_checked |= cues.checks

    def _end(self, now: _Progress) -> None:
        tokens = now.sentence.tokens
        self._has_begun = True
        is_open = tokens[-1].text in (":", "answer", "=", "is")
        self._heading = now if is_open and not now.found else None
        if any(token.kind in NUMBERS for token in tokens) and (now.found or now.calculating):
            self._sentences += 1

    def _word(self, now: _Progress, at: int, token: Token) -> None:
        text = token.text
        if token.kind == "open":
            before = now.sentence.tokens[at - 1] if at else roles.NOTHING
            in_a_sum = before.kind in ("operator", "open") or before.text in roles.LINKS
            now.brackets.append(any(now.brackets[-1:]) or (bool(self.found) and not in_a_sum))
        elif token.kind == "close":
            del now.brackets[-1:]
            now.giving_a_reason &= len(now.brackets) >= now.depth_of_the_reason
        elif text in _GIVES_A_REASON:
            if not now.giving_a_reason:
                now.giving_a_reason, now.depth_of_the_reason = now.claimed, len(now.brackets)
        elif text in ("so", "therefore", "thus"):
            now.giving_a_reason = False
        now.since_a_claim.add(text)
        now.in_a_premise &= text != ","
        now.names_a_result |= text in RESULT_NOUNS
        now.reckoning |= text in _RECKONS
        if year := text.startswith("fy") and _YEAR.fullmatch(text):
            now.year = int(year[1])

    def _number(self, now: _Progress, at: int, quantity: Quantity) -> None:
        sentence = now.sentence
        token = sentence.tokens[at]
        role = roles.role(sentence.tokens, at, self.request)
        # In the working, "1813 = 1800 + 13" only takes an operand apart.
        takes_apart = self._has_begun and not at and sentence.text(1) == "="
        if role == "operand" or takes_apart:
            self._use(now, *_sizes(quantity))
        elif role == "label":
            now.year = int(token.text) if _YEAR.fullmatch(token.text) else now.year
        else:
            mention = self._mention(now, at, quantity, role)
            self._place(now, mention)
            if "/" in token.text and mention.unfinished:
                self._use(now, *map(Decimal, re.findall(r"\d+", token.text.replace(",", ""))))
            self._keep(now, mention)

    def _mention(self, now: _Progress, at: int, quantity: Quantity, role: Role) -> Mention:
        """What the number's own sentence says of it."""
        sentence, tokens = now.sentence, now.sentence.tokens
        end = roles.end_of_unit(tokens, at)
        link_at, link = roles.neighbour(tokens, at, -1)
        solves = link.text == "=" and len(sentence.text(link_at - 1)) == 1
        converts = link.text == "=" and bool(now.found) and now.found[-1].computed
        is_worked_out = role == "stated" and (now.calculating or solves or converts)
        if now.reckoning:
            is_taken = link.text in ("by", "from", "into", "the")
            is_new = not (self.request.repeats(quantity) or self._has_seen(quantity))
            is_worked_out |= role == "stated" or (self.request.in_words and is_new and not is_taken)
        is_worked_out |= _has_its_working(tokens, at)
        unfinished = sentence.text(end) == "=" and (
            "/" in tokens[at].text or (role != "stated" and now.calculating)
        )
        is_a_paragraph = role == "alone" and sentence.gap == now.next_gap == NEW_PARAGRAPH
        unit = tuple(stem(each.text) for each in tokens[at + 1 : min(end, at + 4)])
        if role in ("mentioned", "object") and now.in_a_premise:
            role = "premise"
        elif role == "mentioned" and not self.request.units.isdisjoint(unit):
            role = "object"
        years = self.request.years
        direction = direction_at(tokens, at)
        if link.text == "or" and now.found:
            direction = direction or now.found[-1].quantity.direction
        return Mention(
            quantity=quantity._replace(direction=direction),
            role=role,
            sentence=self._sentences,
            unit=unit,
            topic=now.topic,
            named=not self.request.topic.isdisjoint(stems(_phrase(tokens, at, end))),
            computed=is_worked_out and not unfinished,
            declared=now.declared_from is not None and at >= now.declared_from,
            concluded=is_a_paragraph or now.cues.concludes or "so" in now.since_a_claim,
            names_a_result=now.names_a_result,
            labelled=link.text == ":",
            bold=tokens[at].bold,
            hedged=not HEDGES.isdisjoint((sentence.text(at - 1), sentence.text(at - 2))),
            estimate=now.cues.estimates,
            other_year=bool(years and now.year and now.year < max(years)),
            unfinished=unfinished,
            corrections=self._corrections,
        )

    def _has_seen(self, quantity: Quantity) -> bool:
        size = quantity.value.copy_abs()
        return size in self._operands or size in self._unused

    def _place(self, now: _Progress, mention: Mention) -> None:
        """Add what the rest of the reply so far says of it."""
        size, claim = mention.size, self._claim
        if claim is not None and size == claim.size:
            mention.restated, mention.topic = True, max(mention.topic, claim.topic)
        is_new = not (mention.computed or size in self._results)
        mention.echo = is_new and self.request.repeats(mention.quantity, mention.unit)
        is_the_latest = mention.computed or mention.restated or mention.echo
        # A number with one digit often comes up twice by chance.
        is_distinctive = self.request.in_words and significant_digits(size) > 1
        was_used = not self._operands.isdisjoint(_sizes(mention.quantity))
        mention.reused = was_used and is_distinctive and not (is_the_latest or mention.concluded)
        goes_on = mention.computed or not _SUMS_UP.isdisjoint(now.since_a_claim)
        mention.trailing = (now.claimed and not goes_on) or _is_coarser(
            mention, claim, self.request
        )
        # A check may run past its paragraph, and is then known by where it arrives.
        was_given = size in self.request.given or size in self._operands
        comes_back = self._has_checked and was_given and mention.computed and not mention.declared
        mention.aside = now.in_a_remark or self._check is not None or comes_back

    def _use(self, now: _Progress, *operands: Decimal) -> None:
        now.calculating = now.calculating or not any(now.brackets[-1:]) or not now.claimed
        # The brackets of "21 (6 + 15)" are the working of 21, and so they build on 6.
        shows_working = bool(now.found) and now.found[-1].computed and not now.giving_a_reason
        if self._check or (now.in_a_remark and not shows_working):
            return
        for operand in operands:
            if now.in_a_remark and operand == now.found[-1].size:
                continue
            self._operands.add(operand)
            for earlier in self._unused.pop(operand, ()):
                earlier.built_on = True

    def _keep(self, now: _Progress, mention: Mention) -> None:
        self.found.append(mention)
        now.found.append(mention)
        for size in _sizes(mention.quantity):
            self._unused.setdefault(size, []).append(mention)
        if self._check:
            self._check.filled = True
        if mention.computed and not self._check:
            self._results.add(mention.size)
        if mention.is_a_claim:
            self._claim = mention
            now.claimed = True
            now.since_a_claim.clear()
            now.calculating = False


def _sizes(quantity: Quantity) -> set[Decimal]:
    """Working often drops a scale or a percent sign, so a number is known with it and without."""
    return {quantity.value.copy_abs(), quantity.number.copy_abs()}


def _has_its_working(tokens: list[Token], at: int) -> bool:
    """Whether a sum in brackets follows the number, as in "21 roses (6 + 15)"."""
    ahead = dropwhile(lambda token: token.kind == "word", tokens[at + 1 : at + _LONGEST_PHRASE])
    kinds = [token.kind for token in takewhile(lambda token: token.kind != "close", ahead)]
    return kinds[:2] == ["open", "number"] and "operator" in kinds and kinds.count("number") > 1


def _phrase(tokens: list[Token], at: int, end: int) -> list[Token]:
    """The words that lead up to a number, back to a comma or another number, and its unit."""
    start = at
    while start > max(0, at - _LONGEST_PHRASE) and tokens[start - 1].text != ",":
        if tokens[start - 1].kind in NUMBERS and not tokens[start - 1].modifies:
            break
        start -= 1
    return tokens[start : min(end, at + 4)]


def _is_coarser(mention: Mention, claim: Mention | None, request: Request) -> bool:
    """Whether it only repeats the claim in a larger scale, or with fewer decimals than asked."""
    if claim is None or mention.declared or mention.size == claim.size:
        return False
    quantity = mention.quantity
    if quantity.scale <= claim.quantity.scale and quantity.places >= (request.places or 0):
        return False
    half_a_unit = ROUGH.scaleb(5, int(quantity.value.as_tuple().exponent) - 1)
    return ROUGH.subtract(mention.size, claim.size).copy_abs() <= half_a_unit


def mentions(tokens: list[Token], request: Request) -> list[Mention]:
    reader = _Reader(request)
    every = list(sentences(tokens))
    gaps = [sentence.gap for sentence in every[1:]] + [NEW_PARAGRAPH]
    for sentence, next_gap in zip(every, gaps, strict=False):
        reader.read(sentence, next_gap)
    return reader.found
