"""Problems and trials' keys as the files of a recording hold them."""

from typing import Annotated, Any

from pydantic import PlainSerializer, PlainValidator

from arithmeval.core.arm import is_arm_name
from arithmeval.core.trial import TrialKey
from generators import AnyProblem, restore


def problem_row(problem: AnyProblem) -> list[Any]:
    """Distribution, index and text, then the written answer and the tag if there is either."""
    row = [problem.distribution, problem.index, str(problem)]
    answer = _written_answer(problem)
    return row if answer is None and problem.tag is None else [*row, answer, problem.tag]


def problem_of_row(row: Any) -> AnyProblem:
    match row:
        case [str(distribution), int(index), str(text)]:
            return restore(text, distribution=distribution, index=index)
        case [
            str(distribution),
            int(index),
            str(text),
            str() | None as answer,
            str() | None as tag,
        ]:
            return restore(text, answer, distribution=distribution, index=index, tag=tag)
    raise ValueError(f"{str(row)[:60]} is not a problem")


def _key_row(key: TrialKey) -> list[str]:
    answer = _written_answer(key.problem)
    return [str(key.problem), key.arm, *([answer] if answer else [])]


def _key_of_row(row: Any) -> TrialKey:
    text, arm, *answer = row
    if not is_arm_name(arm):
        raise ValueError(f"{arm!r} is not an arm's name")
    return TrialKey(arm, restore(text, *answer))


def _written_answer(problem: AnyProblem) -> str | None:
    return f"{problem.result:f}" if problem.terms is None else None


StoredProblem = Annotated[Any, PlainValidator(problem_of_row), PlainSerializer(problem_row)]
StoredKey = Annotated[Any, PlainValidator(_key_of_row), PlainSerializer(_key_row)]
