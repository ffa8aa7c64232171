"""Which number in a reply is its answer."""

import re
from decimal import Decimal

from arithmeval.grading import notation
from arithmeval.grading.mentions import Mention, mentions
from arithmeval.grading.tokens import tokenize

_MARK = re.compile(r"""<answer>|\\boxed\s?\{|["'](?:final_)?(?:answer|result)["']\s?:""", re.I)
_BARE = re.compile(r"-?[0-9]++(\.[0-9]++)?")
_END_OF_FIELD = re.compile(r""",\s*+["']|\}""")


def extract_answer(text: str) -> Decimal | None:
    """The number that a reply gives as its answer, or None if it gives none.

    Reasoning, leaked tool calls, questions, operands and counts of digits are never answers.
    Among the other numbers, the first rule that applies decides:

    1. The last one marked: in `<answer>`, `\\boxed{}` or a JSON field `answer` or `result`.
    2. The last one that its sentence calls the answer.
    3. None, if the reply breaks off in the middle of a sum.
    4. The last one stated, after `=`, `is` or the like, or alone. A reply that opens with
       its result and then only shows working keeps the opening one.
    5. The first one mentioned.

    A correction ("Wait, ...") cancels what came before it. Brackets, checks and explanations
    that follow a number do not replace it.
    """
    # Most replies are a bare number, as the instruction asks, and need none of the rules.
    if _BARE.fullmatch(text):
        return Decimal(text)
    text = notation.without_calls(notation.without_reasoning(text))
    marked, rest = _split_at_last_mark(text)
    if marked is None:
        return _choose(text)
    # A mark with no digit in it, such as an echoed "<answer>...</answer>", marks nothing.
    fallback = None if re.search("[0-9]", marked) else _choose(rest)
    answer = _choose(marked)
    return fallback if answer is None else answer


def _split_at_last_mark(text: str) -> tuple[str | None, str]:
    marks = list(_MARK.finditer(text))
    if not marks:
        return None, text
    mark = marks[-1]
    inside = text[mark.end() :]
    if mark[0].startswith("<"):
        inside = re.split("(?i)</answer>", inside, maxsplit=1)[0]
    elif mark[0].startswith("\\"):
        inside = _up_to_closing_brace(inside)
    else:
        inside = _END_OF_FIELD.split(inside, maxsplit=1)[0]
    return inside, text[: mark.start()] + text[mark.end() + len(inside) :]


def _up_to_closing_brace(text: str) -> str:
    depth = 1
    for brace in re.finditer("[{}]", text):
        depth += 1 if brace[0] == "{" else -1
        if not depth:
            return text[: brace.start()]
    return text


def _choose(text: str) -> Decimal | None:
    text = notation.plain(text).rstrip()
    found = list(mentions(tokenize(text)))
    counting = [mention for mention in found if mention.declared or not mention.aside]
    stated = [mention for mention in counting if mention.stated]
    stated = [mention for mention in stated if mention.corrections == stated[-1].corrections]
    if declared := [mention for mention in stated if mention.declared]:
        return declared[-1].value
    if re.search(r"[\d)] ?[-+*/=]$", text[-4:]) or not counting:
        return None
    return (_opening_or_last(stated) if stated else counting[0]).value


def _opening_or_last(stated: list[Mention]) -> Mention:
    first, last = stated[0], stated[-1]
    return first if first.early and first.summing_up and not last.summing_up else last
