"""The part that a number plays in its sentence, told from the words beside it."""

from typing import Literal

from arithmeval.quantities.tokens import Token


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


Role = Literal["alone", "stated", "mentioned", "operand"]
"""An "operand" is any number that cannot be an answer, so a count of digits is one too."""

NUMBERS = ("number", "spelled")
NOTHING = Token("stop", "")
LINKS = words(
    "= : ~ is are was were be it's that's equals equal gives give giving gave get gets got getting "
    "yields yield makes returns returned leaves leaving obtain have has becomes produces output "
    "outputs prints totals costs earns pays pay owes owe need needs saves 是 为 等于"
)
RESULT_NOUNS = words("result sum difference product quotient total value balance")
CONCLUDING = words("so therefore thus hence finally final rounded rounding altogether")
HEDGES = words("approximately approx about around roughly nearly near close ~")
_LINKS_BEFORE_A_PREPOSITION = words(
    "equal equates equivalent comes come out up down works rounds rounded rounding evaluates "
    "simplifies amounts results resulting result arrive grows close left ends stands"
)
_FILLERS = (HEDGES - {"~", "close"}) | words(
    "exactly precisely simply just then also therefore thus indeed actually still now us you only"
)
_TAKES_AN_OPERAND = words(
    "by from of and to with between into for on at than add adding subtract subtracting multiply "
    "multiplying divide dividing take number numbers step not carry borrow write remainder r "
    "after in within per all the these those each every her his their"
)
_LEADS_TO_A_RESULT = words("to with at for in")
_OTHER_SUBJECTS = words(
    "first second operand operands numbers divisor dividend numerator denominator multiplier "
    "multiplicand remainder carry exponent error precision input inputs digits places confidence"
)
_COUNTED = words(
    "significant sig decimal decimals digit digits place places figure figures step steps "
    "dp sf d s zeros zeroes"
)
_LONGEST_UNIT = 2


def role(sentence: list[Token], at: int) -> Role:
    token = sentence[at]
    left, before = neighbour(sentence, at, -1)
    right, after = neighbour(sentence, at, 1)
    beyond = neighbour(sentence, right, 1)[1] if after is not NOTHING else NOTHING
    earlier = [each.text for each in sentence[max(0, left - 2) : left]]
    called_the_answer = before.text == "answer" or (before.text in LINKS and "answer" in earlier)
    if before.kind == "operator" or _operates(sentence, right, after, beyond):
        return "operand"
    if after.text in _COUNTED and not (called_the_answer and beyond is NOTHING):
        return "operand"
    if (after.text in ("and", "by", "from") and beyond.kind in NUMBERS) or beyond.text == "than":
        return "stated" if called_the_answer else "operand"
    ends_clause = after is NOTHING or after.kind in ("mark", "open")
    if (
        token.kind == "spelled" or (token.quantity is not None and token.quantity.unit == "%")
    ) and not ends_clause:
        return "stated" if called_the_answer and after.text != "of" else "operand"
    if before is NOTHING:
        if after is NOTHING or after.kind == "open" or _is_a_unit(sentence, right):
            return "alone"
        return "mentioned"
    if before.text in LINKS or before.text == "answer":
        return "operand" if _names_something_else(sentence, left) else "stated"
    return _after_a_word(token, before, after, earlier)


def _after_a_word(token: Token, before: Token, after: Token, earlier: list[str]) -> Role:
    if before.text in _LEADS_TO_A_RESULT and _LINKS_BEFORE_A_PREPOSITION.intersection(earlier[-1:]):
        return "stated"
    if before.text == "of" and earlier[:1] in (["a"], ["an"], ["final"]):
        return "stated" if earlier[-1] in RESULT_NOUNS or earlier[-1] == "answer" else "operand"
    taken = before.text in _TAKES_AN_OPERAND
    if token.bold and after.text not in LINKS and (before.text in _LEADS_TO_A_RESULT or not taken):
        return "stated"
    if taken or token.kind == "spelled":
        return "operand"
    concludes = before.text in CONCLUDING and after is NOTHING
    return "stated" if concludes or after.text in ("left", "remain", "remaining") else "mentioned"


def neighbour(sentence: list[Token], at: int, step: int) -> tuple[int, Token]:
    """The nearest token on one side, past brackets and words such as "approximately"."""
    bracket = "open" if step < 0 else "close"
    for near in range(at + step, at + 9 * step, step):
        if not 0 <= near < len(sentence):
            break
        token = sentence[near]
        if token.kind != bracket and not (step < 0 and token.text in _FILLERS):
            return near, token
    return at, NOTHING


def _operates(sentence: list[Token], at: int, after: Token, beyond: Token) -> bool:
    """Not so in "$5/hour", "8 - the rest", "5 times a week" or "$90 over 3 years"."""
    if after.kind != "operator":
        return False
    if after.text == "over":
        unit = neighbour(sentence, at + 1, 1)[1]
        return beyond.kind in NUMBERS and (unit.kind != "word" or unit.text in LINKS)
    if after.text == "times":
        return beyond is not NOTHING and beyond.kind not in ("word", "mark")
    return not (after.text in ("-", "/", "plus") and beyond.kind == "word")


def _is_a_unit(sentence: list[Token], at: int) -> bool:
    return len(sentence) - at <= _LONGEST_UNIT and all(
        token.kind == "word" and token.text not in LINKS and token.text not in _TAKES_AN_OPERAND
        for token in sentence[at:]
    )


def _names_something_else(sentence: list[Token], link: int) -> bool:
    """As in "the divisor is 4", but not "the result to 7 digits is 4" or "the two numbers is"."""
    subject = sentence[max(0, link - 4) : link]
    names = [token.text for token in subject]
    if names[-1:] == ["number"]:
        names.pop()
    if not names or names[-1] not in _OTHER_SUBJECTS:
        return False
    qualifies = any(token.kind in NUMBERS or token.text in ("of", "to", "by") for token in subject)
    return not (qualifies and names[-1].endswith("s"))
