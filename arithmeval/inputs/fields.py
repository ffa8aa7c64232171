"""The names that a file's columns or keys go by."""

import re
from functools import lru_cache
from typing import NamedTuple

# Each role's names, in groups from the likeliest to the least.
_NAMES = {
    "first": "first | a x left lhs operand1 number1 num1 firstoperand firstnumber",
    "operator": "operator | op sign operation",
    "second": "second | b y right rhs operand2 number2 num2 secondoperand secondnumber",
    "question": "problem | question problems questions expression | query input prompt | context",
    "answer": "expected | expectedanswer expectedresult expectedoutput correctanswer | target "
    "| ideal | answer | result | solution | response | completion | output",
    "tag": "tag",
}
_ROLES = {
    name: (role, rank)
    for role, groups in _NAMES.items()
    for rank, group in enumerate(groups.split("|"))
    for name in group.split()
}
NAMES_THAT_WORK = (
    "A question that is not arithmetic needs its answer, and a header or keys that name both.\n"
    "  The question: question, problem, expression, query, input, context or prompt\n"
    "  The answer: answer, expected, target, response or completion\n"
    "  A sum in parts: first, operator and second"
)


class Fields(NamedTuple):
    """Where each thing is. `loose` means that the question's name is also an everyday word."""

    parts: tuple[int, ...] = ()
    question: int | None = None
    answer: int | None = None
    tag: int | None = None
    loose: bool = False


@lru_cache(maxsize=100)
def find_fields(names: tuple[str, ...]) -> Fields | None:
    """None unless the names give the three parts of a sum, or a whole question."""
    places: dict[str, list[tuple[int, int]]] = {}
    for place, name in enumerate(names):
        if known := _ROLES.get(re.sub(r"[\W_]", "", name.lower())):
            places.setdefault(known[0], []).append((known[1], place))
    best = {role: min(found) for role, found in places.items()}
    for needed in ("first", "operator", "second"), ("question",):
        if not best.keys() >= set(needed):
            continue
        for role in needed:
            tied = [names[place] for rank, place in places[role] if rank == best[role][0]]
            if len(tied) > 1:
                raise ValueError(f"two fields could be {role!r}: {tied[0]!r} and {tied[1]!r}")
        parts = tuple(best[role][1] for role in needed) if len(needed) > 1 else ()
        others = [best[role][1] if role in best else None for role in ("question", "answer", "tag")]
        loose = not parts and best["question"][0] > 1
        return Fields(parts, others[0], others[1], others[2], loose)
    return None
