"""From a file's rows to its problems. Every row becomes one, or is named with its fault."""

import re
from collections import defaultdict
from contextlib import suppress
from typing import Any

from arithmeval.core.formatting import count, numeral
from arithmeval.inputs.answers import Answer, read_answer, without_float_noise
from arithmeval.inputs.fields import NAMES_THAT_WORK
from arithmeval.inputs.numerals import BOTH_MARKS, Ambiguous, decimal_marks, tidy
from arithmeval.inputs.rows import Row, Sheet
from arithmeval.inputs.text import Arithmetic
from generators import AnyProblem, Expression, Problem, Question
from generators.syntax import NotArithmetic

_FAULTS_SHOWN = 20
_WARNINGS_OF_A_KIND = 5
_FIELDS_SHOWN = 20
_TOTAL = re.compile(r"(grand |sub)?totals?:?|sum:?", re.IGNORECASE)


def build(sheet: Sheet) -> tuple[list[AnyProblem], list[str]]:
    """The problems and the warnings, or a ValueError that lists the rows that cannot be used."""
    builder = _Builder(sheet)
    faults = []
    unnamed = False
    for row in sheet.rows:
        try:
            builder.add(row)
        except ValueError as error:
            faults.append(f"{row.place}: {error}")
            unnamed |= row.unnamed and row.answer == ""
    if faults:
        listed = faults[:_FAULTS_SHOWN] + _more(faults, _FAULTS_SHOWN, "and {:,} more")
        heading = f"has {count(len(faults), 'line')} that cannot be used:"
        raise ValueError("\n  ".join([heading, *listed]) + f"\n{NAMES_THAT_WORK}" * unnamed)
    if not builder.problems:
        raise ValueError("\n  ".join(["holds no problem", *sheet.notes[:_FAULTS_SHOWN]]))
    warnings = []
    if unused := list(sheet.unused):
        *others, last = unused[:_FIELDS_SHOWN] + _more(unused, _FIELDS_SHOWN, "{:,} more")
        warnings.append(f"the run ignores {', '.join(others)}{' and ' * bool(others)}{last}")
    for kind in sheet.notes, *builder.warnings.values():
        warnings += kind[:_WARNINGS_OF_A_KIND]
        if more := _more(kind, _WARNINGS_OF_A_KIND, " (and {:,} more like it)"):
            warnings[-1] += more[0]
    return builder.problems, warnings


def _more(items: list[str], shown: int, template: str) -> list[str]:
    return [template.format(len(items) - shown)] if len(items) > shown else []


class _Builder:
    def __init__(self, sheet: Sheet) -> None:
        self.problems: list[AnyProblem] = []
        self.warnings: dict[str, list[str]] = defaultdict(list)
        self._tags: dict[str, str] = {}
        self._seen: dict[str, tuple[str, AnyProblem]] = {}
        operands = [
            each for row in sheet.rows if row.arithmetic for each in row.arithmetic.numerals
        ]
        answers = []
        for written in {row.answer for row in sheet.rows if isinstance(row.answer, str)}:
            with suppress(ValueError):
                answers.append(read_answer(written).numeral)
        # An answer column may hold a model's replies, so it has no say in how operands are read.
        self._marks = decimal_marks(operands, comma_is_likely=sheet.comma_is_likely)
        self._answer_marks = decimal_marks(
            operands + answers, comma_is_likely=sheet.comma_is_likely
        )

    def add(self, row: Row) -> None:
        if _TOTAL.fullmatch(row.text):
            self.warnings["total"].append(f"{row.place} is skipped as a row of totals")
            return
        # `Fees` and `fees` are one slice, under the spelling that comes first.
        tag = row.tag and self._tags.setdefault(tidy(row.tag).rstrip("."), row.tag)
        origin: dict[str, Any] = {"index": len(self.problems), "tag": tag}
        problem: AnyProblem
        try:
            if row.arithmetic is None:
                raise NotArithmetic(row.fault)
            problem = self._sum(row, row.arithmetic, origin)
        except NotArithmetic as error:
            if not row.text:
                raise
            if row.answer == "":
                raise ValueError(f"{error}, and there is no answer") from None
            problem = self._question(row, origin)
        self.problems.append(problem)
        place, earlier = self._seen.setdefault(str(problem), (row.place, problem))
        if earlier != problem:
            answers = numeral(problem.result), numeral(earlier.result)
            raise ValueError(
                f"its answer is {answers[0]}, but {place} asks the same and has {answers[1]}"
            )
        if earlier.tag != problem.tag:
            self.warnings["repeat"].append(f"{row.place} repeats {place}, so its tag is not used")

    def _sum(
        self, row: Row, arithmetic: Arithmetic, origin: dict[str, Any]
    ) -> Problem | Expression:
        """The exact result is the truth, and the file's answer only checks it."""
        answer = self._answer_of_a_sum(row)
        try:
            problem = arithmetic.build(self._marks, **origin)
        except Ambiguous:
            either = [arithmetic.build(frozenset(mark), **origin) for mark in BOTH_MARKS]
            fitting = [each for each in either if answer and answer.agrees_with(each.result)]
            if len(fitting) != 1:
                raise
            problem = fitting[0]
        if answer and not answer.agrees_with(problem.result):
            self.warnings["disagreement"].append(
                f"{row.place} expects {answer.numeral} where its problem gives "
                f"{numeral(problem.result)}, which is what the model must answer"
            )
        return problem

    def _answer_of_a_sum(self, row: Row) -> Answer | None:
        try:
            return None if row.answer == "" else read_answer(row.answer)
        except ValueError as error:
            self.warnings["unread"].append(f"{row.place} is only worked out, as {error}")
            return None

    def _question(self, row: Row, origin: dict[str, Any]) -> Question:
        if row.text != row.text.encode(errors="replace").decode():
            raise ValueError("its question holds half of a character, which cannot be sent")
        if "\ufffd" in row.text:
            self.warnings["damage"].append(f"{row.place} has a character that was lost in saving")
        written = read_answer(row.answer).value(self._answer_marks)
        if (answer := without_float_noise(written)) != written:
            self.warnings["noise"].append(
                f"{row.place} expects {written:f}, which is read as a float's {numeral(answer)}"
            )
        return Question(row.text, answer, **origin)
