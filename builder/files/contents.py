"""Reads file values as text or rows, and builds files from rows."""

import re
from collections.abc import Mapping, Sequence
from itertools import zip_longest

import filetype

from builder.files.formats import format_of, media_type
from builder.files.isolation import isolated
from builder.files.numbers import plain_number
from builder.files.tables import DEFAULTS, TableSettings
from builder.files.tables.reader import choose_sheet, read_columns
from builder.files.tables.workbooks import read_sheets
from builder.files.tables.writer import GUARDED, column_names, csv_text, write_table, write_workbook
from builder.files.text import decode
from builder.files.values import as_text
from contract.errors import BadInput
from contract.files import NAME, TEXT, file_bytes, file_value, is_file
from contract.shape import Json, JsonObject
from contract.workflow.matching import is_matcher

SHORT_TEXT = 20_000  # A CSV with fewer characters is read without starting a worker.


def content_of(file: dict[str, str]) -> str | bytes:
    """Returns the file's text if it was stored as plain text, and otherwise its bytes."""
    is_text = TEXT in file and format_of(file[TEXT][:1000].encode(errors="replace"), file[NAME]) == "text"
    return file[TEXT].removeprefix("\ufeff") if is_text else file_bytes(file)


def file_text(file: dict[str, str], encoding: str = "") -> str:
    """Returns the file's text with Unix line ends. A workbook gives its main sheet as CSV."""
    content, name = content_of(file), file[NAME]
    if isinstance(content, bytes):
        if format_of(content, name) != "text":
            return isolated(_text_of, content, name)
        content = decode(content, name, encoding)
    return content.replace("\r\n", "\n").replace("\r", "\n")


def searchable_text(file: dict[str, str]) -> str:
    """Works like `file_text`, but includes every sheet of a workbook, even hidden ones."""
    data, name = file_bytes(file), file[NAME]
    return isolated(_sheets_of, data, name) if format_of(data, name) == "workbook" else file_text(file)


def _sheets_of(data: bytes, name: str) -> str:
    return "\n".join(" ".join(row) for sheet in read_sheets(data, name, hidden=True) for row in sheet.rows)


def _text_of(data: bytes, name: str) -> str:
    from builder.files.documents import read_document
    from builder.files.plain_text import whole_text

    if format_of(data, name) == "workbook":
        return csv_text(choose_sheet(list(read_sheets(data, name)), name).rows)
    return whole_text(read_document(data, name))


def read_table(
    content: str | bytes, name: str = "The text", settings: TableSettings = DEFAULTS, trims: bool = True
) -> list[JsonObject]:
    """Returns the rows of a CSV, a workbook or an HTML table."""
    if isinstance(content, str) and len(content) < SHORT_TEXT and "<" not in content.lstrip()[:2]:
        return read_columns(content, name, settings, trims).rows()
    return isolated(read_columns, content, name, settings, trims).rows()


def unnamed_file(stem: str, data: bytes) -> JsonObject:
    """Builds a file whose ending follows its content."""
    return file_value(f"{stem}.{filetype.guess_extension(data) if media_type(data) else 'txt'}", data)


def csv_file(name: str, rows: Sequence[JsonObject], columns: Sequence[str] = ()) -> JsonObject:
    """Builds a CSV file with a byte order mark, without which Excel misreads accents."""
    return {NAME: name, TEXT: f"\ufeff{write_table(rows, columns, guard=True)}\n"}


def xlsx_file(name: str, rows: Sequence[JsonObject], columns: Sequence[str] = ()) -> JsonObject:
    return file_value(name, write_workbook(rows, column_names(rows, columns)))


def comparable(expected: Json, actual: Json) -> tuple[Json, Json]:
    """Returns both values with each actual file converted to the form that the example expects."""
    if is_file(actual):
        try:
            return _comparable_file(expected, actual)
        except BadInput:  # An unreadable file is compared byte for byte.
            return expected, dict(actual)
    if isinstance(expected, dict) and isinstance(actual, dict) and not is_file(expected):
        shared = {key: comparable(expected[key], actual[key]) for key in expected if key in actual}
        return expected | {key: pair[0] for key, pair in shared.items()}, actual | {k: p[1] for k, p in shared.items()}
    if isinstance(expected, list) and isinstance(actual, list):
        pairs = list(map(comparable, expected, actual))
        return [p[0] for p in pairs] + expected[len(pairs) :], [p[1] for p in pairs] + actual[len(pairs) :]
    return expected, actual


def is_table(file: Mapping[str, str]) -> bool:
    return file[NAME].lower().endswith((".csv", ".tsv", ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"))


def rows_or_text(file: dict[str, str]) -> Json:
    return _inferred_rows(file) if is_table(file) else file_text(file)


def _inferred_rows(file: dict[str, str]) -> Json:
    rows = read_table(content_of(file), file[NAME], trims=False)
    return [
        {GUARDED.sub("", name): GUARDED.sub("", cell) if isinstance(cell, str) else cell for name, cell in row.items()}
        for row in rows
    ]


def _comparable_file(expected: Json, file: dict[str, str]) -> tuple[Json, Json]:
    if is_file(expected) and is_table(expected):
        return rows_or_text(expected), _inferred_rows(file)
    if is_file(expected):
        expected = rows_or_text(expected)
    if isinstance(expected, list):
        rows = read_table(content_of(file), file[NAME], TableSettings(other_columns="text", header_row=1), trims=False)
        return expected, [_typed_like(wanted, row) for wanted, row in zip_longest(expected[: len(rows)], rows)]
    if isinstance(expected, str):
        return _lines(expected), _lines(file_text(file))
    if isinstance(expected, dict) and is_matcher(expected) and _shows(file, expected.get("$contains")):
        expected = expected | {"$contains": ""}
    return expected, file_text(file) if is_matcher(expected) else dict(file)


def _shows(file: dict[str, str], phrase: Json) -> bool:
    """Returns whether a reader of a PDF or a web page sees the phrase, which a line's end or a tag may interrupt."""
    if not isinstance(phrase, str) or not file[NAME].lower().endswith((".pdf", ".html")):
        return False
    pattern = r"\s+".join(r"\n?".join(map(re.escape, word)) for word in phrase.split())
    return bool(re.search(pattern, isolated(_text_of, file_bytes(file), file[NAME]), re.IGNORECASE))


def _lines(text: str) -> str:
    return text.replace("\r\n", "\n").rstrip("\n")


def _typed_like(wanted: Json, row: JsonObject) -> JsonObject:
    """Converts each cell's text to the type that the expected row has in that column."""
    cells = wanted if isinstance(wanted, dict) else {}
    typed: JsonObject = {}
    for name, cell in row.items():
        name, text = GUARDED.sub("", name), GUARDED.sub("", as_text(cell))
        like, number = cells.get(name), plain_number(text)
        if not is_matcher(like) and as_text(like).strip() == text:
            typed[name] = like
        else:
            typed[name] = text if isinstance(like, str) or number is None else number
    return typed
