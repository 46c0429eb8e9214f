"""Writes rows as CSV or as an Excel workbook."""

import io
import re
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from itertools import chain
from typing import Any

from builder.files.sizes import check_added_cells, check_value_size
from builder.files.tables.reader import MissingColumn
from builder.files.values import EXACT_DIGITS, as_text
from builder.progress import raise_if_stopped
from contract.errors import BadInput
from contract.shape import Json, JsonObject

EXCEL_ROWS, EXCEL_COLUMNS, EXCEL_CELL_CHARACTERS = 1_048_576, 16_384, 32_767
MAX_COLUMN_WIDTH = 60

_NEEDS_QUOTES = re.compile(r'[",\r\n]')
_NO_FORMULA = r"(?:[+-][0-9][0-9.,]* ?%?|\+[0-9 ()./-]{7,})\Z"  # Signed and phone numbers are not formulas.
_FORMULA = rf"(?!{_NO_FORMULA})\s*[=+\-@]|[\t\r]"
# A spreadsheet may split cells at a semicolon or tab, so text after one is guarded like the start of a cell.
_UNGUARDED = re.compile(rf"^(?={_FORMULA})|(?<=[;\t])(?=\s*=)")
GUARDED = re.compile(rf"^'(?={_FORMULA})|(?<=[;\t])'(?=\s*=)")


def column_names(rows: Sequence[JsonObject], columns: Sequence[str] = ()) -> Sequence[str]:
    """Returns the given columns, or else those of the rows. Raises if the table is too large to write."""
    check_value_size(rows)
    own = list(dict.fromkeys(chain.from_iterable(rows)))
    for name in columns:
        if rows and name not in own:
            raise MissingColumn(name, own)
    names = columns or own
    check_added_cells(len(rows) * len(names) - sum(map(len, rows)))
    return names


def write_table(rows: Sequence[JsonObject], columns: Sequence[str] = (), guard: bool = False) -> str:
    """Writes rows as CSV, with blanks for missing cells. With `guard`, no text can become a formula."""
    names = column_names(rows, columns)
    return csv_text(chain([names], (list(map(row.get, names)) for row in rows)), guard) if names else ""


def csv_text(lines: Iterable[Sequence[Json]], guard: bool = False) -> str:
    return "\n".join(_line(cells, guard) for cells in lines)


def _line(cells: Sequence[Json], guard: bool) -> str:
    raise_if_stopped()
    return ",".join([_cell(value, guard) for value in cells]) or '""'


def _cell(value: Json, guard: bool) -> str:
    text = _UNGUARDED.sub("'", as_text(value)) if guard and not isinstance(value, int | float) else as_text(value)
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def write_workbook(rows: Sequence[JsonObject], names: Sequence[str]) -> bytes:
    """Writes an XLSX file in which text never becomes a formula. The same rows give the same bytes."""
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
            raise_if_stopped()
            cells = [row.get(name) for row in rows]
            widest = max(len(as_text(cell)) for cell in (name, *cells[:200]))
            sheet.set_column(column, column, min(widest + 3, MAX_COLUMN_WIDTH))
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
    elif text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would take this for its own markup.
        sheet.write_rich_string(line, column, text[0], text[1], text[2:], text_format)
    elif text:
        sheet.write_string(line, column, text, text_format)
