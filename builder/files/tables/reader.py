"""Reads a CSV, a workbook or an HTML table into typed columns."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, dropwhile, islice
from typing import NamedTuple

from builder.files.formats import format_of
from builder.files.markup import html_tables
from builder.files.notes import note
from builder.files.tables import DEFAULTS, TableSettings
from builder.files.tables.column_types import ColumnConverter
from builder.files.tables.columns import Column, by_column
from builder.files.tables.delimited import split
from builder.files.tables.headers import SAMPLE_RECORDS, Record, find_header, locate_header, name_key, names_a_column
from builder.files.tables.trimming import trim
from builder.files.tables.workbooks import Sheet, read_sheets
from builder.files.text import decode
from builder.files.values import quoted
from contract import limits
from contract.errors import BadInput
from contract.shape import Json, JsonObject
from contract.wording import hint, nearest

BATCH_ROWS = 500

_NOT_DATA_SHEET = re.compile(  # Sheets with these names rarely hold the data.
    r"notes?|read ?me|cover( page| sheet)?|instructions|info|about|(table of )?contents"
    r"|(.*[ (_-])?(old|backup|copy|archive|template|example)\)?|copy of .*"
)
_MARKUP = re.compile(r"[\s\ufeff]*<(\?xml|!doctype|!--|html|head|meta|style|body|div|table)\b", re.IGNORECASE)
_JSON = re.compile(r'[\s\ufeff]*(\[\s*)?\{\s*"[^"\n]*"\s*:')


class MissingColumn(BadInput):
    def __init__(self, name: str, names: Sequence[str]) -> None:
        super().__init__(name, names)
        self.name, self.nearest = name, nearest(name, names)

    def __str__(self) -> str:
        name, names = self.args
        return f"The table has no column {quoted(name)}.{hint(name, names) if names else ' It is empty.'}"


class TypedTable(NamedTuple):
    """A table in the compact form that a worker process sends back."""

    names: list[str]
    values: list[Sequence[Json]]
    codes: list[Sequence[int]]

    def rows(self) -> list[JsonObject]:
        """Builds the rows in batches, so that each batch stays in the processor's cache while it is filled."""
        if self.names and len(self.codes[0]) * sum(map(len, self.names)) > limits.VALUE_BYTES:
            raise BadInput(
                f"With its column names in every row, the table is over the limit of {limits.VALUE_BYTES // limits.MB} "
                "MB. Shorten the names, or split the file."
            )
        blank: JsonObject = dict.fromkeys(self.names)
        rows: list[JsonObject] = []
        for start in range(0, len(self.codes[0]) if self.names else 0, BATCH_ROWS):
            batch = [blank.copy() for _ in self.codes[0][start : start + BATCH_ROWS]]
            for name, values, codes in zip(self.names, self.values, self.codes, strict=True):
                for row, code in zip(batch, codes[start : start + BATCH_ROWS], strict=True):
                    row[name] = values[code]
            rows += batch
        return rows


def read_columns(content: str | bytes, name: str, settings: TableSettings = DEFAULTS, trims: bool = True) -> TypedTable:
    """Reads a table. With `trims`, rows that are not data are left out."""
    separator, records, numbers = _records(content, name, settings)
    if not (sample := list(islice(records, SAMPLE_RECORDS))):
        if (settings.header_row or 0) > 1:
            raise BadInput(f"`header_row` is {settings.header_row}, but the table ends before that line.")
        if settings.columns:
            raise MissingColumn(next(iter(settings.columns)), [])
        return TypedTable([], [], [])
    header = find_header(sample, settings)
    names = _with_declared_names(header.names, settings.columns)
    records, first = chain(sample[header.rows :], records), settings.data_row or 0
    table = by_column(names, dropwhile(lambda record: record[0] < first, records) if first else records)
    if trims:
        trim(table, settings)
    table.columns = list(_named(table.columns))
    values = list(map(ColumnConverter(table, settings, separator, numbers).values, table.columns))
    return TypedTable([column.name for column in table.columns], values, [column.codes for column in table.columns])


def _records(content: str | bytes, name: str, settings: TableSettings) -> tuple[str, Iterator[Record], frozenset[str]]:
    """Returns the separator, the records, and the texts of number cells. A CSV ignores the `sheet` setting."""
    if isinstance(content, bytes) and (kind := format_of(content, name)) != "text":
        if kind != "workbook":
            raise BadInput(f"{name} is a {kind.replace('pdf', 'PDF')}, not a table. Give a CSV or Excel file.")
        sheets = list(read_sheets(content, name, settings.sheet))
    else:
        text = content if isinstance(content, str) else decode(content, name, settings.encoding)
        if _JSON.match(text):
            raise BadInput(f"{name} is JSON, not a table. Read it with `format: json`.")
        if not _MARKUP.match(text):
            return *split(text, settings), frozenset()
        sheets = [Sheet(str(number), rows) for number, rows in enumerate(html_tables(text), 1)]
        if not sheets or "urn:schemas-microsoft-com:office:spreadsheet" in text[:2000]:
            raise BadInput(f"{name} is HTML or XML, and not a table that Sayflow can read. Save it as CSV or XLSX.")
        sheets = [sheet for sheet in sheets if sheet.name == settings.sheet] or sheets
    sheet = choose_sheet(sheets, name, settings)
    return "\t", _sheet_records(sheet, settings), sheet.numbers


def _sheet_records(sheet: Sheet, settings: TableSettings) -> Iterator[Record]:
    rows = islice(enumerate(sheet.rows, 1), (settings.header_row or 1) - 1, None)
    return ((line, cells) for line, cells in rows if "".join(cells).strip())


def choose_sheet(sheets: list[Sheet], name: str, settings: TableSettings | None = None) -> Sheet:
    """Picks the first sheet that has the declared columns and is not named like Notes.

    If `settings` are given, two equally good sheets with the same columns are an error.
    """
    can_decide, settings = settings is not None, settings or DEFAULTS
    headers, ranks = {}, {}
    for sheet in sheets:
        if sample := list(islice(_sheet_records(sheet, settings), SAMPLE_RECORDS)):
            at, found = locate_header(sample, settings.columns)
            headers[sheet.name] = set(map(name_key, sample[at][1])) - {""} if len(sample) > at + 1 else set()
            is_table = len(headers[sheet.name]) > 1 or names_a_column(list(headers[sheet.name]))
            ranks[sheet.name] = (found, not _NOT_DATA_SHEET.fullmatch(name_key(sheet.name)), is_table)
    best = max(sheets, key=lambda sheet: ranks.get(sheet.name, ()), default=Sheet("", []))
    if others := [title for title in headers if title != best.name]:
        alike = (title for title in others if (headers[title], ranks[title]) == (headers[best.name], ranks[best.name]))
        if can_decide and headers[best.name] and (twin := next(alike, None)):
            raise BadInput(
                f"The sheets {quoted(best.name)} and {quoted(twin)} of {name} have the same columns. "
                "Set `sheet` to the one to read. To have both, read each and append one to the other."
            )
        note(f"The sheet {quoted(best.name)} of {name} was read, and not {', '.join(map(quoted, others[:5]))}.")
    return best.checked()


def _with_declared_names(found: list[str], declared: Mapping[str, object]) -> list[str]:
    names = list(found)
    for name in declared:
        places = [at for at, given in enumerate(found) if given == name]
        places = places or [at for at, given in enumerate(found) if name_key(given) == name_key(name)]
        if not places and not (found and name.startswith("column_")):
            raise MissingColumn(name, [given for given in found if given])
        if len(places) > 1:
            raise BadInput(f"The header names the column {quoted(name)} more than once. Rename or remove one.")
        for at in places:
            names[at] = name
    return names


def _named(columns: list[Column]) -> Iterator[Column]:
    """Names unnamed and repeated columns by their position, and drops those that are unnamed and empty."""
    taken, given = {column.name for column in columns}, set()
    for number, column in enumerate(columns, start=1):
        if column.name or any(column.texts):
            if not column.name or column.name in given:
                column.name = f"{column.name or 'column'}_{number}"
                while column.name in taken:
                    column.name += "_"
            given.add(column.name)
            yield column
