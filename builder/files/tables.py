"""Tables as people save them, read into rows; and rows written as CSV."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from operator import itemgetter
from unicodedata import normalize

from builder.files.cells import as_text, quoted
from builder.files.dates import ORDERS, serial_date, written_date
from builder.files.layout import Layout, check_single, find_layout, plain_name, tidy_name
from builder.files.numbers import MARKS, Mark, Number, Written, is_identifier, plain_number, written_number
from builder.files.trimming import trimmed
from contract.errors import BadInput
from contract.shape import Json, JsonObject
from contract.workflow.data_steps import ColumnType
from contract.workflow.names import hint, nearest

BOOLEANS = dict.fromkeys(("true", "yes", "y", "1"), True) | dict.fromkeys(("false", "no", "n", "0"), False)

# Most number columns hold only these. Three decimals are left out: 1.234 may be a thousand.
_SIMPLE_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,14})(?:\.(?:[0-9]{1,2}|[0-9]{4,20}))?")
_NEEDS_QUOTES = re.compile(r'[",\r\n]')
_NAMES_A_DATE = re.compile(r"(?<!to[ _-])(?<![a-z])(date|fecha|dob|birthday)$|^date\b|datum$|ed[ _](at|on)$|日期|日付")
_FORMULA = r"\s*[=+\-@]|[\t\r]"
# A spreadsheet may split at a semicolon or a tab where we wrote none, so what follows one counts as a cell's start.
_UNGUARDED = re.compile(rf"^(?={_FORMULA})|(?<=[;\t])(?=\s*=)")
GUARDED = re.compile(rf"^'(?={_FORMULA})|(?<=[;\t])'(?=\s*=)")


class MissingColumn(BadInput):
    def __init__(self, name: str, names: Sequence[str]) -> None:
        self.name = name
        self.nearest = nearest(name, names)
        super().__init__(f"The table has no column {quoted(name)}.{hint(name, names) if names else ' It is empty.'}")


def read_table(text: str, columns: Mapping[str, ColumnType] | None = None, infer: bool = True) -> list[JsonObject]:
    """The rows of a table. `columns` must be there, and get those names and types.

    With `infer`, other columns that hold only numbers become numbers, a blank is null, and a row of units and
    a closing total are left out; without it, text stays as it was typed.
    """
    return table_rows(find_layout(text, columns or {}), columns or {}, infer)


def table_rows(layout: Layout | None, declared: Mapping[str, ColumnType], infer: bool) -> list[JsonObject]:
    if layout is None:
        if declared:
            raise MissingColumn(next(iter(declared)), [])
        return []
    check_single(layout)
    return read_rows(trimmed(layout) if infer else layout, declared, infer)


def read_rows(layout: Layout, declared: Mapping[str, ColumnType], infer: bool) -> list[JsonObject]:
    table = _Table(layout, _columns(layout, declared))
    values = [table.values(column, declared.get(column.name), infer) for column in table.columns]
    names = [column.name for column in table.columns]
    return [dict(zip(names, row, strict=True)) for row in zip(*values, strict=True)]


def column_names(rows: Sequence[JsonObject], columns: Sequence[str] = ()) -> Sequence[str]:
    """The columns given, or else the rows' own."""
    own = list(dict.fromkeys(name for row in rows for name in row))
    for name in columns:
        if rows and name not in own:
            raise MissingColumn(name, own)
    return columns or own


def write_table(rows: Sequence[JsonObject], columns: Sequence[str] = (), guard: bool = False) -> str:
    """Rows as CSV; one that lacks a column has a blank there. With `guard`, no text can become a formula."""
    names = column_names(rows, columns)
    return csv_text([names, *([row.get(name) for name in names] for row in rows)], guard) if names else ""


def csv_text(lines: Iterable[Sequence[Json]], guard: bool = False) -> str:
    return "\n".join(",".join([_cell(value, guard) for value in line]) or '""' for line in lines)


def _cell(value: Json, guard: bool) -> str:
    text = _UNGUARDED.sub("'", as_text(value)) if guard and not isinstance(value, int | float) else as_text(value)
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def _simple_number(cell: str) -> Number:
    if "." not in cell:
        return int(cell)
    number = float(cell)
    return int(number) if number.is_integer() else number


@dataclass
class _Column:
    name: str
    cells: Sequence[str]

    @cached_property
    def distinct(self) -> list[str]:
        return [cell for cell in dict.fromkeys(self.cells) if cell.strip()]

    @cached_property
    def is_simple(self) -> bool:
        return all(map(_SIMPLE_NUMBER.fullmatch, self.distinct))

    @cached_property
    def holds_serial_dates(self) -> bool:
        return bool(_NAMES_A_DATE.search(plain_name(self.name))) and all(map(serial_date, self.distinct))

    @cached_property
    def written(self) -> dict[str, Written]:
        """Each cell as a number, up to the first that is none."""
        written = {}
        for cell in self.distinct:
            written[cell] = written_number(cell)
            if not written[cell].readings:
                break
        return written

    @cached_property
    def marks(self) -> list[Mark]:
        """The decimal marks under which every cell is a number."""
        return [mark for mark in MARKS if all(mark in number.readings for number in self.written.values())]


def _columns(layout: Layout, declared: Mapping[str, ColumnType]) -> list[_Column]:
    header = list(map(tidy_name, layout.header.cells))
    width = len(header)
    for line, cells in layout.records:
        if len(cells) < width:
            cells.extend([""] * (width - len(cells)))
        elif len(cells) > width:
            if extra := next((cell for cell in cells[width:] if cell.strip()), None):
                raise BadInput(
                    f"Line {line} has more cells than the header has columns ({width}), so {quoted(extra)} belongs "
                    f"to none. Put quotes around a cell that holds {quoted(layout.separator)}, or add the column."
                )
            del cells[width:]
    _use_declared_names(header, declared, layout.header.line)
    lines = [record.cells for record in layout.records]
    by_column = [list(map(itemgetter(at), lines)) for at in range(width)]
    columns: dict[str, _Column] = {}
    taken = set(header)
    for number, (name, column_cells) in enumerate(zip(header, by_column, strict=True), start=1):
        if not name and not "".join(column_cells).strip():
            continue
        if not name or name in columns:
            name = f"{name or 'column'}_{number}"
            while name in taken:
                name += "_"
        columns[name] = _Column(name, column_cells)
    return list(columns.values())


def _use_declared_names(header: list[str], declared: Mapping[str, ColumnType], line: int) -> None:
    found = list(header)
    for name in declared:
        places = [at for at, given in enumerate(found) if given == name]
        places = places or [at for at, given in enumerate(found) if plain_name(given) == plain_name(name)]
        if not places:
            raise MissingColumn(name, [given for given in found if given])
        if len(places) > 1:
            raise BadInput(f"Line {line} names the column {quoted(name)} more than once. Rename or remove one.")
        header[places[0]] = name


@dataclass
class _Table:
    layout: Layout
    columns: list[_Column]

    def values(self, column: _Column, kind: ColumnType | None, infer: bool) -> Sequence[Json]:
        known: Mapping[str, Json] | None = None
        if kind == "boolean":
            known = self._booleans(column)
        elif kind == "date" or (kind is None and infer and column.holds_serial_dates):
            known = self._dates(column)
        elif kind == "number" or (kind is None and infer):
            known = self._numbers(column, required=kind == "number")
        if known is not None:
            return list(map(known.get, column.cells))
        # Accents stored apart from their letters, as macOS does, would make one name into two groups.
        return [normalize("NFC", cell) if cell.strip() else None for cell in column.cells] if infer else column.cells

    def _booleans(self, column: _Column) -> dict[str, Json]:
        known: dict[str, Json] = {cell: BOOLEANS.get(cell.strip().lower()) for cell in column.distinct}
        for cell, value in known.items():
            if value is None:
                raise self._bad(column, cell, "is not yes or no. Write true, false, yes or no, or leave it blank.")
        return known

    def _dates(self, column: _Column) -> dict[str, Json]:
        """As ISO text. Whether the day or the month comes first is decided once, by the whole column."""
        written = {}
        orders = list(ORDERS)
        for cell in column.distinct:
            written[cell] = readings = written_date(cell)
            if not readings:
                raise self._bad(column, cell, "is not a date. Write it as 2026-03-31, or leave it blank.")
            if not (orders := [order for order in orders if order in readings]):
                raise self._bad(column, cell, "has day and month in another order than the dates above it.")
        for cell, readings in written.items():
            if len(meant := sorted({readings[order].text() for order in orders})) > 1:
                raise self._bad(column, cell, f"could be {' or '.join(meant)}. Write the dates with the year first.")
        return {cell: readings[orders[0]].text() for cell, readings in written.items()}

    def _numbers(self, column: _Column, required: bool) -> dict[str, Json] | None:
        """What each cell is worth, or None for a column that stays text."""
        if column.is_simple:
            return {cell: _simple_number(cell) for cell in column.distinct}
        written = column.written
        currencies = {number.currency: cell for cell, number in written.items() if number.currency}
        if not required and (not column.marks or len(currencies) > 1 or any(map(is_identifier, written))):
            return None
        if not column.marks:
            raise self._unreadable(column)
        if len(currencies) > 1:
            first, second, *_ = currencies
            raise self._bad(column, currencies[second], f"is not in {first}, as others are. Use one currency.")
        mark = column.marks[0]
        doubtful = next((cell for cell, number in written.items() if len(set(number.readings.values())) > 1), None)
        if doubtful and len(column.marks) > 1:
            settled = self._decimal_mark(doubtful, next(iter(currencies), ""))
            if settled is None:
                if not required and plain_number(doubtful) is None:
                    return None  # as text, it cannot be taken for the wrong number
                small, large = sorted(written[doubtful].readings.values(), key=abs)
                fix = f"Write it as {large}, or as {doubtful.strip()}0 with one more decimal."
                raise self._bad(column, doubtful, f"could be {large} or {small}. {fix}")
            mark = settled
        return {cell: number.readings[mark] for cell, number in written.items()}

    def _decimal_mark(self, cell: str, currency: str) -> Mark | None:
        """For 1,234 or 1.234: the mark that the other columns use, or else the one that the file's form implies."""
        if cell in self.layout.numbers:
            return "."
        used = {
            column.marks[0]
            for column in self.columns
            if len(column.marks) == 1 and not any(map(is_identifier, column.written))
        }
        if len(used) == 1:
            return used.pop()
        separator = self.layout.separator
        if separator == "," or currency in ("$", "£") or (separator != ";" and "." in cell):
            return "."
        return None

    def _unreadable(self, column: _Column) -> BadInput:
        last = next(reversed(column.written))
        if not column.written[last].readings:
            return self._bad(column, last, "is not a number. Correct it, or leave it blank.")
        sure = {tuple(number.readings): cell for cell, number in reversed(column.written.items())}
        first, second = sorted((sure[(".",)], sure[(",",)]), key=column.cells.index)
        return self._bad(column, second, f"has another decimal mark than {quoted(first)}. Use one in the whole column.")

    def _bad(self, column: _Column, cell: str, problem: str) -> BadInput:
        line = self.layout.records[column.cells.index(cell)].line
        return BadInput(f"Line {line}, column {quoted(column.name)}: {quoted(cell)} {problem}")
