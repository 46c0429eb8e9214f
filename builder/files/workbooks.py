"""Excel workbooks: each sheet as the text of its cells, for the one table reader; and rows as a workbook."""

import io
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from typing import Any

from builder.files.cells import EXACT_DIGITS, as_text, quoted
from builder.files.formats import reading
from builder.files.layout import SAMPLE_RECORDS, plain_name
from contract import limits
from contract.errors import BadInput
from contract.shape import Json, JsonObject
from contract.workflow.names import hint

EXCEL_ROWS, EXCEL_COLUMNS, EXCEL_CELL_CHARACTERS = 1_048_576, 16_384, 32_767
WIDEST_COLUMN = 60

_NOTES = re.compile(r"notes?|read ?me|cover( page| sheet)?|instructions|info|about|(table of )?contents")
_ZERO_PADDED = re.compile(r"0[0\\ -]*0")  # how a postcode keeps its zeros in a number cell
_MERGED = re.compile(rb'<(?:\w+:)?mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')
_NEVER_WORKED_OUT = re.compile(
    rb'<c r="(\w+)"(?![^>]*t="str")[^>]*><f(?: [^>]*)?(?:/>|>[^<]*</f>)(?:<v ?/>|<v></v>)?</c>'
)
_ESCAPED = re.compile(r"_x(00[01][0-9A-Fa-f])_")


@dataclass(frozen=True)
class Sheet:
    name: str
    rows: list[list[str]]
    """From the first row on, blank ones included, all of one width."""
    numbers: frozenset[str]
    """The texts that stand for number cells, whose decimal mark is therefore beyond doubt."""


def read_sheet(data: bytes, name: str, wanted: str = "", columns: Collection[str] = ()) -> Sheet:
    """The sheet of that name; or else the first in sight that has these columns, and is not a page of notes."""
    names = set(map(plain_name, columns))
    passed_over = []
    for sheet in read_sheets(data, name, wanted):
        has_columns = any(names.issubset(map(plain_name, row)) for row in sheet.rows[:SAMPLE_RECORDS])
        if has_columns and (names or not _NOTES.fullmatch(plain_name(sheet.name))):
            return sheet
        passed_over.append(sheet)
    return next(iter(passed_over), Sheet(wanted, [], frozenset()))


def read_sheets(data: bytes, name: str, wanted: str = "") -> Iterator[Sheet]:
    from openpyxl import load_workbook

    with reading(name), closing(load_workbook(io.BytesIO(data), read_only=True, data_only=True)) as book:
        sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
        if wanted:
            sheets = [each for each in book.worksheets if each.title.strip().casefold() == wanted.strip().casefold()]
            if not sheets:
                raise BadInput(f"{name} has no sheet {quoted(wanted)}.{hint(wanted, book.sheetnames)}")
        for sheet in sheets:
            if (read := _read(sheet, name)).rows:
                yield read


def _read(sheet: Any, name: str) -> Sheet:
    with sheet._get_source() as source:  # the streaming reader tells of neither formulas nor merged cells
        markup = source.read()
    if formula := _NEVER_WORKED_OUT.search(markup):
        raise BadInput(
            f"Cell {formula[1].decode()} of {name} has a formula that was never worked out. "
            "Open the file in a spreadsheet program and save it."
        )
    sheet.reset_dimensions()  # some programs state a wrong size
    rows: list[list[str]] = []
    numbers: set[str] = set()
    width = height = seen = 0
    for cells in sheet.iter_rows():
        row = [_text(cell, numbers) for cell in cells]
        while row and not row[-1]:
            row.pop()
        rows.append(row)
        seen += len(cells) or 1  # blank cells that only have a style take time too
        if row:
            width, height = max(width, len(row)), len(rows)
        if max(width * height, seen // 4) > limits.SHEET_CELLS or len(rows) > EXCEL_ROWS:
            raise BadInput(f"The sheet {quoted(sheet.title)} of {name} has more than {limits.SHEET_CELLS:,} cells.")
    rows = [row + [""] * (width - len(row)) for row in rows[:height]]
    _fill_merged(rows, markup)
    return Sheet(sheet.title, rows, frozenset(numbers))


def _fill_merged(rows: list[list[str]], markup: bytes) -> None:
    """A cell merged down a column speaks for each of its rows. One merged across, such as a title, stays one cell."""
    from openpyxl.utils import coordinate_to_tuple

    room = limits.SHEET_CELLS  # ranges may overlap in a damaged file
    for area in _MERGED.findall(markup):
        (top, left), (bottom, right) = map(coordinate_to_tuple, area.decode().split(":"))
        if left == right and room > 0:
            below = [row for row in rows[top:bottom] if left <= len(row)]
            room -= len(below)
            for row in below:
                row[left - 1] = rows[top - 1][left - 1]


def _text(cell: Any, numbers: set[str]) -> str:
    value = cell.value
    if value is None or isinstance(value, bool):
        return as_text(value)
    if isinstance(value, str):
        return _ESCAPED.sub(lambda code: chr(int(code[1], 16)), value) if "_x" in value else value
    if isinstance(value, datetime):
        return value.date().isoformat() if value.time() == time() else value.isoformat(timespec="seconds")
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
        return f"{'-' * (value.days < 0)}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    text = as_text(value)
    if text.isdigit() and _ZERO_PADDED.fullmatch(pattern := cell.number_format or ""):
        return _padded(text, pattern.replace("\\", ""))
    numbers.add(text)
    return text


def _padded(digits: str, pattern: str) -> str:
    if len(digits) > pattern.count("0"):
        return digits
    rest = iter(digits.zfill(pattern.count("0")))
    return "".join(next(rest) if place == "0" else place for place in pattern)


def write_workbook(rows: Sequence[JsonObject], names: Sequence[str]) -> bytes:
    """Text is written as text, whatever it starts with. The same rows give the same bytes."""
    from xlsxwriter import Workbook

    if len(rows) >= EXCEL_ROWS or len(names) > EXCEL_COLUMNS:
        raise BadInput(f"An Excel sheet holds at most {EXCEL_ROWS:,} rows and {EXCEL_COLUMNS:,} columns. Use CSV.")
    file = io.BytesIO()
    with Workbook(file, {"in_memory": True}) as book:
        book.set_properties({"created": datetime(2000, 1, 1, tzinfo=UTC)})
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 0)
        bold, text = book.add_format({"bold": True}), book.add_format({"num_format": "@"})
        for column, name in enumerate(names):
            cells = [row.get(name) for row in rows]
            widest = max(len(as_text(cell)) for cell in (name, *cells[:200]))
            sheet.set_column(column, column, min(widest + 3, WIDEST_COLUMN))
            _write(sheet, 0, column, name, bold)
            for line, cell in enumerate(cells, start=1):
                _write(sheet, line, column, cell, text)
    return file.getvalue()


def _write(sheet: Any, line: int, column: int, value: Json, text_format: object) -> None:
    if isinstance(value, bool):
        sheet.write_boolean(line, column, value)
    elif isinstance(value, float) or (isinstance(value, int) and abs(value) < 10**EXACT_DIGITS):
        sheet.write_number(line, column, value)
    elif len(text := as_text(value)) > EXCEL_CELL_CHARACTERS:
        raise BadInput(f"Row {line} has a cell past Excel's {EXCEL_CELL_CHARACTERS:,} characters. Use CSV.")
    elif text.startswith("<r>") and text.endswith("</r>"):  # the library would take it for its own markup
        sheet.write_rich_string(line, column, text[0], text[1], text[2:], text_format)
    elif text:
        sheet.write_string(line, column, text, text_format)
