"""Which number in a reply is its answer."""

import re
from decimal import Decimal

from arithmeval.grading import markup, roles
from arithmeval.grading.mentions import Mention
from arithmeval.grading.ranking import choose
from arithmeval.quantities import notation
from arithmeval.quantities.tokens import numbers_in, tokenize

_BARE = re.compile(r"-?[0-9]++(\.[0-9]++)?")
_MARK = re.compile(r"""<answer>|\\(?:boxed|fbox)\s?\{|["'](?:final_?)?answer["']\s?:""", re.I)
_WEAK_MARK = re.compile(r"""["'](?:final_?)?result["']\s?:""", re.I)
_END_OF_FIELD = re.compile(r""",\s*+["']|\}""")
_NEW_QUESTION = re.compile(
    r"""^[#* ]{0,9}+ (?: (?P<label>(?:(?:next|new)[ ])?(?:question|problem|exercise|q))
                         [ ]?\d{0,3}\*{0,2}:
                       | what[ ]is[ ][-(\d][^\n?]{0,200}+\? )""",
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)
_ONLY_MARKUP = re.compile(r"(?:\W|_|\\end\{\w++\*?\}|</\w++>)*+")
_DRESSED = re.compile(
    r"[(\[](?P<bracketed>[^()\[\]]++)[)\]]|[=~]?+(?P<remarked>[^()]++)(?:\([^()]*+\)\.?)?"
)
_LIST_ITEM = re.compile(r"\s*+[-+*•]\s")
_UNFINISHED = re.compile(r"[\d)] [-+*/×÷] ")
_RULE = re.compile(r"\s*+(?:[-_=─—]{3,}+|\\hline)\s*+")
_ANOTHER_LABEL = re.compile(r"\W*+(?:confidence|remainder)\W*+", re.IGNORECASE)
_LINES_OF_A_COLUMN = 8


def extract_answer(text: str) -> Decimal | None:
    """The number that a reply gives as its answer, or None if it gives none.

    Reasoning, leaked tool calls, later turns, questions, operands and counts of digits are never
    answers. Among the other numbers, the first rule that applies decides:

    1. A number alone on the last line, whatever came before it.
    2. The last one marked: in `<answer>`, `\\boxed{}` or a JSON field `answer` or `result`.
    3. The last one that its sentence calls the answer.
    4. None, if the reply breaks off in the middle of a sum.
    5. The last one in bold, or the result that the reply opens with, unless working builds on it.
    6. The last one stated, after `=`, `is` or the like.
    7. The first one mentioned.

    A correction ("Wait, ...") cancels what came before it, and an estimate gives way to the value
    worked out. Brackets, checks and explanations that follow a number do not replace it.
    """
    found = read(text)
    return None if found is None else found.value


def read(text: str) -> Mention | None:
    # Most replies are a bare number, as the instruction asks, and need none of the rules.
    if _BARE.fullmatch(text):
        return Mention(value=Decimal(text))
    text = markup.said(text)
    return _before_a_new_question(text) or _read_turn(text)


def _before_a_new_question(text: str) -> Mention | None:
    """The answer of a reply that goes on to set itself another problem."""
    start = 0
    for question in _NEW_QUESTION.finditer(text):
        found = _read_turn(text[start : question.start()])
        if found and found.stated and not (found.hedged and question["label"] is None):
            final = found.declared or found.concluded
            # Working may ask itself questions too, but then it uses what it had so far.
            used = found.value in numbers_in(text[question.start() :])
            return (
                found
                if (final and not used) or (question["label"] and (final or not used))
                else None
            )
        start = question.start()
    return None


def _read_turn(text: str) -> Mention | None:
    marks = list(_MARK.finditer(text)) or list(_WEAK_MARK.finditer(text))
    if not marks:
        return _last_line(text) or choose(text)
    mark = marks[-1]
    inside, after = _split(mark[0], text[mark.end() :])
    later = after.partition("\n")[2]
    if found := _last_line(later):
        return found
    found = choose(later)
    if found and found.stated and not found.hedged and (found.declared or found.corrections):
        return found
    if found := _last_line(inside) or choose(inside):
        found.stated = found.declared = True
        return found
    # A mark with no digit in it, such as an echoed "<answer>...</answer>", marks nothing.
    return None if re.search("[0-9]", inside) else choose(text[: mark.start()] + after)


def _split(mark: str, rest: str) -> tuple[str, str]:
    """What a mark holds, and the prose that follows it."""
    if mark.startswith("<"):
        inside, *after = re.split("(?i)</answer>", rest, maxsplit=1)
        return inside, "".join(after)
    if not mark.startswith("\\"):
        return _END_OF_FIELD.split(rest, maxsplit=1)[0], rest.rpartition("}")[2]
    depth = 1
    for brace in re.finditer("[{}]", rest):
        depth += 1 if brace[0] == "{" else -1
        if not depth:
            return rest[: brace.start()], rest[brace.end() :]
    return rest, ""


def _last_line(text: str) -> Mention | None:
    """Read apart from the rest, so that nothing in the working can change it."""
    lines = text.splitlines()
    while lines and _ONLY_MARKUP.fullmatch(lines[-1]):
        lines.pop()
    if not lines or _belongs_above(lines[-1], lines[-1 - _LINES_OF_A_COLUMN : -1]):
        return None
    line = notation.plain(lines[-1]).strip()
    # Right under other working, "= 5" or "(5)" only continues it.
    if not "".join(lines[-2:-1]).strip() and (dressed := _DRESSED.fullmatch(line)):
        line = dressed["bracketed"] or dressed["remarked"]
    tokens = [token for token in tokenize(line) if token.kind != "line"]
    while tokens and tokens[-1].text in (".", "!"):
        tokens.pop()
    if not tokens or tokens[0].value is None or any(token.kind != "word" for token in tokens[1:]):
        return None
    if roles.role(tokens, 0) != "alone":
        return None
    return Mention(
        value=tokens[0].value,
        percent=tokens[0].quantity is not None and tokens[0].quantity.unit == "%",
        concluded=True,
    )


def _belongs_above(line: str, above: list[str]) -> bool:
    """As the end of an equation does, a list's item, a check's column or another label's value."""
    if not above:
        return False
    if line.lstrip().startswith("=") and _UNFINISHED.search("".join(above[-2:]).rpartition("=")[2]):
        return True
    if _LIST_ITEM.match(line) and any(_LIST_ITEM.match(each) for each in above):
        return True
    if _RULE.fullmatch(above[-1]) and re.search(r"\d\W{0,9}$", "".join(above[-2:-1])):
        return re.search("(?i)check|verif", "".join(above)) is not None
    return _ANOTHER_LABEL.fullmatch(above[-1]) is not None
