"""Problems in columns, with or without a header, under any of the usual separators."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from arithmeval.inputs.rows import Row, find_fields, row_of_text
from arithmeval.inputs.text import is_number, is_sign

_SEPARATORS = "\t;,|"
_ROWS_SAMPLED = 50
_END = "end of the file"
_NAME_THE_COLUMNS = "name the columns first, operator and second in a header"


class Table(NamedTuple):
    separator: str
    rows: list[Row]


def read_table(text: str) -> Table | None:
    """None if the text is not in columns."""
    samples = {mark: list(islice(_records(text, mark), _ROWS_SAMPLED)) for mark in _SEPARATORS}
    models = {
        mark: cells
        for mark, sample in samples.items()
        for _, cells in sample[::-1]
        if _holds_parts(cells)
    }
    for mark, sample in samples.items():
        for line, cells in sample:
            try:
                columns = find_fields(cells)
            except ValueError as error:
                return Table(mark, [Row(line, fault=str(error))])
            # A lone word such as "Problems" is only a title if columns follow it.
            if columns and (len(cells) > 1 or not models):
                return Table(mark, list(_under_header(_records(text, mark), line, cells, columns)))
    for mark, model in models.items():
        return Table(mark, list(_without_header(_records(text, mark), model)))
    return None


def _records(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    """Each row that is not empty, with the line where it starts. No cells mean a broken row."""
    reader = csv.reader(io.StringIO(f"{text}\n{_END}"), delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            if cells == [_END]:
                return
            # A quote that is never closed swallows the rest of the file.
            if cells and cells[-1].endswith(_END):
                break
            while cells and not cells[-1]:
                cells.pop()
            if cells and not _is_remark(cells):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error:
        pass
    yield line, []


def _is_remark(cells: list[str]) -> bool:
    """A comment, Excel's `sep=` line, or the rule under a Markdown header. Not `#N/A`."""
    lone_remark = len(cells) == 1 and cells[0].startswith(("#", "sep="))
    rule = all(re.fullmatch(":?---+:?", cell) for cell in cells if cell)
    return lone_remark or rule or cells[0].startswith("# ")


def _holds_parts(cells: list[str]) -> bool:
    return any(map(is_sign, cells)) and any(map(is_number, cells))


def _is_title(line: int, cells: list[str]) -> bool:
    whole_problem = any(row_of_text(line, cell).parts for cell in cells)
    return not (_holds_parts(cells) or is_number(cells[0]) or whole_problem)


def _under_header(
    records: Iterator[tuple[int, list[str]]],
    header_line: int,
    header: list[str],
    columns: list[int],
) -> Iterator[Row]:
    for line, cells in records:
        if line < header_line and not _is_title(line, cells):
            yield Row(line, fault=f"it is above the header, which is on line {header_line}")
        elif line > header_line and cells != header:
            yield _row(line, cells, columns, width=len(header))


def _without_header(records: Iterator[tuple[int, list[str]]], model: list[str]) -> Iterator[Row]:
    numbers = [place for place, cell in enumerate(model) if is_number(cell)]
    sign = next(place for place, cell in enumerate(model) if is_sign(cell))
    columns = [numbers[0], sign, numbers[1]] if len(numbers) == 2 else [0, 1, 2]
    started = False
    for line, cells in records:
        if not started and cells and not any(map(is_number, cells)) and _is_title(line, cells):
            if sum(map(bool, cells)) > 1:
                yield Row(line, fault=f"these names are not known; {_NAME_THE_COLUMNS}")
            continue
        started = True
        if sum(map(is_number, cells)) > 2:
            yield Row(line, fault=f"it has more than two numbers; {_NAME_THE_COLUMNS}")
        else:
            yield _row(line, cells, columns, width=len(cells))


def _row(line: int, cells: list[str], columns: list[int], *, width: int) -> Row:
    if not cells:
        return Row(line, fault="a quote is never closed, or a cell is too long")
    if len(cells) > width:
        hint = "put quotes around a number with a comma in it"
        return Row(line, fault=f"it has {len(cells)} cells but the header has {width}; {hint}")
    chosen = [cells[column] if column < len(cells) else "" for column in columns]
    if len(chosen) == 1:
        return row_of_text(line, chosen[0])
    return Row(line, (chosen[0], chosen[1], chosen[2]))
