"""Problems and trials' keys as the files of a recording hold them."""

from typing import Annotated, Any

from pydantic import PlainSerializer, PlainValidator

from arithmeval.core.arm import is_arm_name
from arithmeval.core.trial import TrialKey
from generators import AnyProblem, restore
from generators.kinds import details_of


def problem_row(problem: AnyProblem) -> list[Any]:
    """Distribution, index and text, then the answer, the tag and the details if there are any."""
    row = [problem.distribution, problem.index, str(problem)]
    answer = _written_answer(problem)
    if details := details_of(problem):
        return [*row, answer, problem.tag, details]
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
            *details,
        ]:
            return restore(text, answer, *details, distribution=distribution, index=index, tag=tag)
    raise ValueError(f"{str(row)[:60]} is not a problem")


def _key_row(key: TrialKey) -> list[Any]:
    row = [str(key.problem), key.arm]
    answer = _written_answer(key.problem)
    if details := details_of(key.problem):
        return [*row, answer, details]
    return row if answer is None else [*row, answer]


def _key_of_row(row: Any) -> TrialKey:
    text, arm, *further = row
    if not is_arm_name(arm):
        raise ValueError(f"{arm!r} is not an arm's name")
    return TrialKey(arm, restore(text, *further))


def _written_answer(problem: AnyProblem) -> str | None:
    return f"{problem.result:f}" if problem.terms is None else None


StoredProblem = Annotated[Any, PlainValidator(problem_of_row), PlainSerializer(problem_row)]
StoredKey = Annotated[Any, PlainValidator(_key_of_row), PlainSerializer(_key_row)]
