"""The names that a file's columns or keys go by."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

Columns = tuple[tuple[str, tuple[str, ...]], ...]
"""The value of `--arith-columns`: each role, with the names that the user gave it."""

# Each role's names, in groups from the likeliest to the least.
_NAMES = {
    "first": "first | a x left lhs operand1 number1 num1 firstoperand firstnumber",
    "operator": "operator | op sign operation",
    "second": "second | b y right rhs operand2 number2 num2 secondoperand secondnumber",
    "question": "problem | question problems questions expression | query input prompt | context "
    "| messages",
    "answer": "expected | expectedanswer expectedresult expectedoutput correctanswer | target "
    "| ideal | groundtruth gold goldanswer referenceanswer | answernumber finalanswer finalans "
    "| answer | answers | result | solution | response | completion | output",
    "tag": "tag | category",
    "tolerance": "tolerance",
}
_ROLES = {
    name: (role, rank)
    for role, groups in _NAMES.items()
    for rank, group in enumerate(groups.split("|"))
    for name in group.split()
}
_CONTEXTS = frozenset({"context", "body", "passage"})
_PARTS = "first", "operator", "second"
_NAMES_SHOWN = 20
NAMES_THAT_WORK = (
    "A question that is not arithmetic needs its answer, and a header or keys that name both.\n"
    "  The question: question, problem, expression, query, input, context or prompt\n"
    "  The answer: answer, expected, target, response or completion\n"
    "  A sum in parts: first, operator and second\n"
    "For other names, add --arith-columns question=NAME,answer=NAME"
)


class Fields(NamedTuple):
    """The place of each role among a row's values."""

    parts: tuple[int, ...] = ()
    question: tuple[int, ...] = ()
    """Several are joined into one question."""
    context: tuple[int, ...] = ()
    answer: int | None = None
    tag: int | None = None
    tolerance: int | None = None
    loose: bool = False
    """Whether the question's name is also an everyday word."""


def as_columns(given: Mapping[str, tuple[str, ...]] | None) -> Columns:
    return tuple((given or {}).items())


@lru_cache(maxsize=100)
def find_fields(names: tuple[str, ...], columns: Columns = ()) -> Fields | None:
    """None unless the names give the three parts of a sum, or a whole question.

    A role in `columns` goes by the names given there alone, and any other by its usual names.
    """
    places = {
        role: tuple(place for name in wanted for place in places_of(name, names))
        for role, wanted in columns
    }
    taken = {place for found in places.values() for place in found}
    ranked: dict[str, list[tuple[int, int]]] = {}
    for place, name in enumerate(names):
        if place not in taken and (known := _ROLES.get(_plain(name))) and known[0] not in places:
            ranked.setdefault(known[0], []).append((known[1], place))
    in_parts = "question" not in places and ranked.keys() >= set(_PARTS)
    for role in _PARTS if in_parts else ranked.keys() & {"question"}:
        tied = [names[place] for rank, place in ranked[role] if rank == min(ranked[role])[0]]
        if len(tied) > 1:
            advice = "Rename one" if in_parts else "Choose one with --arith-columns question=NAME"
            raise ValueError(f"two fields could be {role!r}: {tied[0]!r} and {tied[1]!r}. {advice}")
    places |= {role: (min(found)[1],) for role, found in ranked.items()}
    if not (question := places.get("question", ())) and not in_parts:
        return None
    taken.update(question)
    contexts = (at for at, name in enumerate(names) if _plain(name) in _CONTEXTS)
    return Fields(
        parts=tuple(places[role][0] for role in _PARTS) if in_parts else (),
        question=question,
        context=places.get("context", tuple(at for at in contexts if at not in taken)),
        answer=next(iter(places.get("answer", ())), None),
        tag=next(iter(places.get("tag", ())), None),
        tolerance=next(iter(places.get("tolerance", ())), None),
        loose=not in_parts and "question" in ranked and min(ranked["question"])[0] > 1,
    )


def places_of(wanted: str, names: Sequence[str]) -> list[int]:
    """The place of a name that the user gave, if it is there. Case and punctuation may differ."""
    for spell in str, str.casefold, _plain:
        found = [at for at, name in enumerate(names) if name and spell(name) == spell(wanted)]
        if len(found) > 1:
            raise ValueError(f"two fields could be {wanted!r}. Rename one")
        if found:
            return found
    return []


def check_columns(columns: Columns, names: Iterable[str]) -> None:
    """Raise a ValueError if `--arith-columns` has a name that the file has not."""
    names = [name for name in names if name]
    known = set(map(_plain, names))
    for name in (name for _, wanted in columns for name in wanted):
        if _plain(name) not in known:
            found = f"Its columns are {listed(names)}" if names else "It has no header"
            raise ValueError(f"has no column {name!r}, which --arith-columns names. {found}.")


def listed(names: Sequence[str]) -> str:
    shown = ", ".join(repr(name[:40]) for name in names[:_NAMES_SHOWN])
    return f"{shown} and more" if len(names) > _NAMES_SHOWN else shown


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold()) or name
