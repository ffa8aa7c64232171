"""Problems in columns, with or without a header, under any of the usual separators."""

import csv
import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import NamedTuple

from arithmeval.inputs.fields import Fields, find_fields
from arithmeval.inputs.numerals import INVISIBLE, is_number
from arithmeval.inputs.rows import Row, Sheet, row_of_fields, row_of_text
from arithmeval.inputs.text import is_sign

FENCE = re.compile(r"```\w*")
_SEPARATORS = "\t;,|"
_ROWS_SAMPLED = 50
_END = "end of the file"
_NAME_THE_COLUMNS = "name the columns in a header"


class _Record(NamedTuple):
    """No cells mean a broken row."""

    line: int
    cells: list[str]

    @property
    def place(self) -> str:
        return f"line {self.line}"

    @property
    def hashed(self) -> bool:
        """A comment with a separator in it, or a row whose id is like `# 1001`. Not `#N/A`."""
        return bool(self.cells) and self.cells[0].startswith("# ")


def read_table(lines: list[str]) -> Sheet | None:
    """None if the lines are not in columns."""
    samples = {
        mark: list(
            islice((each for each in _records(lines, mark) if not each.hashed), _ROWS_SAMPLED)
        )
        for mark in _SEPARATORS
    }
    sampled = [(mark, record) for mark, sample in samples.items() for record in sample]
    models = [(mark, record) for mark, record in sampled if _holds_parts(record.cells)]
    headers = [
        (rank, mark, record)
        for mark, record in sampled
        if (rank := _rank_as_header(record.cells, parts_follow=bool(models)))
    ]
    if headers:
        _, mark, header = max(headers, key=lambda each: (each[0], len(each[2].cells) > 1))
        sheet = _under_header(_records(lines, mark), header)
    elif models:
        mark, model = models[0]
        sheet = _without_header(_records(lines, mark), model.cells)
    else:
        return None
    sheet.comma_is_likely = mark == ";"
    return sheet


def _records(lines: list[str], separator: str) -> Iterator[_Record]:
    """Each row that is not empty or a remark, with the line where it starts."""
    ended = (f"{each}\n" for each in chain(lines, [_END]))
    reader = csv.reader(ended, delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for row in reader:
            cells = [cell.strip().strip(INVISIBLE) for cell in row]
            if reader.line_num > len(lines):
                # A quote that is never closed swallows the rest of the file.
                if line > len(lines):
                    return
                break
            while cells and not cells[-1]:
                cells.pop()
            if reader.line_num > line and _is_misquoted(
                lines[line - 1 : reader.line_num], separator
            ):
                yield _Record(line, [])
            elif cells and not _is_remark(cells):
                yield _Record(line, cells)
            line = reader.line_num + 1
    except csv.Error:
        pass
    yield _Record(line, [])


def _is_misquoted(lines: list[str], separator: str) -> bool:
    """Whether a quote left open has swallowed rows, up to the next one that opens a cell."""
    unpadded = (re.sub(r'" ++', '"', each) for each in lines)
    try:
        list(csv.reader(unpadded, delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:
        return True
    return False


def _is_remark(cells: list[str]) -> bool:
    """A comment, Excel's `sep=` line, or a Markdown fence or rule."""
    if len(cells) == 1 and (cells[0].startswith(("#", "sep=")) or FENCE.fullmatch(cells[0])):
        return True
    return all(re.fullmatch(":?---+:?", cell) for cell in cells if cell)


def _rank_as_header(cells: list[str], *, parts_follow: bool) -> int:
    """A title or a note may hold a word such as "Problems" too, so the best row wins. 0 is none."""
    try:
        fields = find_fields(tuple(cells))
    except ValueError:
        return 0 if parts_follow and any(map(is_number, cells)) else 3
    if fields is None or (fields.loose and any(map(is_number, cells))):
        return 0
    if fields.parts or fields.answer is not None:
        return 4
    if len(cells) > 1 and not fields.loose:
        return 3
    if parts_follow:
        return 0
    return 1 if fields.loose else 2


def _holds_parts(cells: list[str]) -> bool:
    return any(map(is_sign, cells)) and any(map(is_number, cells))


def _is_title(cells: list[str]) -> bool:
    if not cells or _holds_parts(cells) or is_number(cells[0]):
        return False
    return not any(row_of_text("", cell).arithmetic for cell in cells)


def _under_header(records: Iterator[_Record], header: _Record) -> Sheet:
    try:
        fields = find_fields(tuple(header.cells)) or Fields()
    except ValueError as error:
        return Sheet([Row(header.place, fault=str(error))])
    sheet = Sheet()
    # One column is read whole, commas and all, though its header may show empty ones beside it.
    padding = ",;" if len(header.cells) == 1 and header.cells[0].endswith((",", ";")) else ""
    for record in records:
        if record.line > header.line:
            if record.cells != header.cells:
                record.cells[:1] = [cell.rstrip(padding) for cell in record.cells[:1]]
                _add(sheet, record, fields, header.cells)
        elif record.line < header.line and not record.hashed:
            if _is_title(record.cells):
                _skip(sheet, record, "a title")
            else:
                fault = f"it is above the header, which is on line {header.line}"
                sheet.rows.append(Row(record.place, fault=fault))
    return sheet


def _without_header(records: Iterator[_Record], model: list[str]) -> Sheet:
    numbers = [place for place, cell in enumerate(model) if is_number(cell)]
    sign = next(place for place, cell in enumerate(model) if is_sign(cell))
    fields = Fields((numbers[0], sign, numbers[1]) if len(numbers) == 2 else (0, 1, 2))
    sheet = Sheet()
    started = False
    for record in records:
        place, cells = record.place, record.cells
        found = sum(map(is_number, cells))
        if record.hashed:
            _add(sheet, record, fields)
        elif not started and not found and _is_title(cells):
            if sum(map(bool, cells)) > 1:
                fault = f"these names are not known; {_NAME_THE_COLUMNS}"
                sheet.rows.append(Row(place, fault=fault, unnamed=True))
            else:
                _skip(sheet, record, "a title")
        else:
            started = True
            if found > 2:
                fault = f"it has more than two numbers; {_NAME_THE_COLUMNS}"
                sheet.rows.append(Row(place, fault=fault, unnamed=True))
            elif len(cells) == 1:
                sheet.rows.append(row_of_text(place, cells[0]))
            else:
                _add(sheet, record, fields)
    return sheet


def _add(sheet: Sheet, record: _Record, fields: Fields, header: list[str] | None = None) -> None:
    place, cells = record.place, record.cells
    if record.hashed:
        asked = fields.parts or (fields.question or 0,)
        commented_out = 0 in asked and not cells[0].startswith("# of ")
        if commented_out or not row_of_fields(place, cells, fields)[0].is_usable():
            if len(cells) > max(asked) and any(map(is_number, cells)):
                _skip(sheet, record, "a comment")
            return
    if not cells:
        sheet.rows.append(Row(place, fault="a quote is never closed, or a cell is too long"))
    elif header and len(cells) > len(header):
        fault = f"it has {len(cells)} cells but the header has {len(header)}"
        sheet.rows.append(Row(place, fault=f"{fault}; put quotes around a cell with a comma in it"))
    else:
        sheet.add(place, cells, fields, header or ())


def _skip(sheet: Sheet, record: _Record, what: str) -> None:
    text = " ".join(filter(None, record.cells))
    sheet.notes.append(f"{record.place} is skipped as {what}: {text[:60]!r}")
