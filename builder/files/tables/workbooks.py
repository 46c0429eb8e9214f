"""Reads each sheet of an Excel or OpenDocument workbook as rows of text."""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from functools import lru_cache
from typing import Any

from builder.files.formats import reading
from builder.files.tables.sheet_details import SheetDetails
from builder.files.values import as_text, quoted
from contract import limits
from contract.errors import BadInput
from contract.wording import hint

_HALF_A_SECOND = timedelta(seconds=0.5)  # Times are stored as fractions of a day, and need rounding.
_DURATION = re.compile(r"^(-?)PT0?([0-9]+)H([0-9]{2})M([0-9]{2})[.0-9]*S$")  # This is OpenDocument's format.


@dataclass(frozen=True)
class Sheet:
    name: str
    rows: list[list[str]]
    """Every row from the first, including blank ones. All have the same width."""
    numbers: frozenset[str] = frozenset()
    """The texts of number cells, whose decimal mark is known."""
    fault: str = ""
    """Why the cells cannot be trusted. It is raised only if this sheet is used."""

    def checked(self) -> "Sheet":
        if self.fault:
            raise BadInput(self.fault)
        return self


def read_sheets(data: bytes, name: str, wanted: str = "", hidden: bool = False) -> Iterator[Sheet]:
    """Yields the sheet named `wanted`, or else each visible sheet that is not empty."""
    import python_calamine as calamine

    with reading(name), calamine.load_workbook(io.BytesIO(data)) as book:
        sheets = [each for each in book.sheets_metadata if each.typ == calamine.SheetTypeEnum.WorkSheet]
        titles = [each.name for each in sheets if hidden or each.visible == calamine.SheetVisibleEnum.Visible]
        if wanted:
            titles = [title for title in book.sheet_names if title.strip().casefold() == wanted.strip().casefold()]
            if not titles:
                raise BadInput(f"{name} has no sheet {quoted(wanted)}.{hint(wanted, book.sheet_names)}")
        details = SheetDetails(data)
        for title in titles:
            too_large = BadInput(f"The sheet {quoted(title)} of {name} spans more than {limits.SHEET_CELLS:,} cells.")
            try:
                sheet = book.get_sheet_by_name(title, load_merged_cells=not details.is_open_document)
            except calamine.CalamineError as error:
                raise too_large if "limit" in str(error) else error from None
            if sheet.end is None:
                continue
            if (sheet.end[0] + 1) * (sheet.end[1] + 1) > limits.SHEET_CELLS:
                raise too_large
            yield _read(sheet, details, name)


def _read(sheet: Any, details: SheetDetails, name: str) -> Sheet:
    numbers: set[str] = set()

    @lru_cache(maxsize=50_000, typed=True)
    def number_text(value: float) -> str:
        numbers.add(text := as_text(value))
        return text

    values = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    rows = [[number_text(cell) if type(cell) in (int, float) else _text(cell) for cell in row] for row in values]
    for line, column, pattern in details.padded(sheet.name, rows):
        if type(values[line][column]) in (int, float):
            rows[line][column] = _padded(rows[line][column], pattern)
    # A cell merged downwards is repeated in each row. One merged across, such as a title, stays one cell.
    for (top, left), (bottom, _) in (
        details.merged(sheet.name) if details.is_open_document else sheet.merged_cell_ranges
    ):
        for row in rows[top + 1 : bottom + 1]:
            row[left : left + 1] = rows[top][left : left + 1]
    fault = ""
    if cell := details.uncalculated_formula(sheet.name):
        fault = f"Cell {cell} of {name} has a formula that was never worked out. Open it in a spreadsheet, and save it."
    elif details.loses_zeros(sheet.name, rows):
        fault = f"{name} is too large for the leading zeros of its codes to be read in this format. Save it as XLSX."
    return Sheet(sheet.name, rows, frozenset(numbers), fault)


def _text(value: Any) -> str:
    if isinstance(value, str):
        return _DURATION.sub(r"\1\2:\3:\4", value) if "PT" in value else value
    if isinstance(value, datetime):
        return (value + _HALF_A_SECOND).isoformat(timespec="seconds").removesuffix("T00:00:00")
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, time):
        return f"{datetime.combine(date.min, value) + _HALF_A_SECOND:%H:%M:%S}"
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
        return f"{'-' * (value.days < 0)}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return as_text(value) if isinstance(value, bool) else str(value.value)  # The rest are errors, such as #N/A.


def _padded(digits: str, pattern: str) -> str:
    if not digits.isdigit() or len(digits) > pattern.count("0"):
        return digits
    rest = iter(digits.zfill(pattern.count("0")))
    return "".join(next(rest) if place == "0" else place for place in pattern)
