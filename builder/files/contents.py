"""What a file value holds, as text or as rows; and files made of rows."""

from collections.abc import Collection, Mapping, Sequence
from itertools import zip_longest

from builder.files.cells import as_text
from builder.files.documents import read_document, whole_text
from builder.files.formats import WORDS, format_of
from builder.files.layout import Layout, cells_layout, find_layout
from builder.files.numbers import plain_number
from builder.files.tables import GUARDED, column_names, csv_text, read_rows, write_table
from builder.files.text import decode
from builder.files.workbooks import read_sheet, write_workbook
from contract.errors import BadInput
from contract.files import NAME, TEXT, file_bytes, file_value, is_file
from contract.shape import Json, JsonObject
from contract.workflow.matching import is_matcher


def text_in(data: bytes, name: str) -> str:
    """A text file as it is, a workbook's first sheet as CSV, and the text of any other document."""
    match format_of(data, name):
        case "text":
            return decode(data, name)
        case "workbook":
            return csv_text(read_sheet(data, name).rows)
        case _:
            return whole_text(read_document(data, name))


def table_in(data: bytes, name: str, expected: Collection[str] = (), sheet: str = "") -> Layout | None:
    """The table in a CSV or XLSX file. A CSV has one sheet, which answers to any name."""
    match format_of(data, name):
        case "text":
            return find_layout(decode(data, name), expected)
        case "workbook":
            read = read_sheet(data, name, sheet, expected)
            return cells_layout(read.rows, read.numbers, expected)
        case other:
            raise BadInput(f"{name} is {WORDS[other]}, not a table. Give a CSV or Excel file.")


def csv_file(name: str, rows: Sequence[JsonObject], columns: Sequence[str] = ()) -> JsonObject:
    """For a spreadsheet to open: without the byte order mark, Excel misreads accents."""
    return {NAME: name, TEXT: f"\ufeff{write_table(rows, columns, guard=True)}\n"}


def xlsx_file(name: str, rows: Sequence[JsonObject], columns: Sequence[str] = ()) -> JsonObject:
    return file_value(name, write_workbook(rows, column_names(rows, columns)))


def comparable(expected: Json, actual: Json) -> tuple[Json, Json]:
    """Both values, with each file that was given opened into the form in which the example speaks of it."""
    if is_file(actual):
        try:
            return _opened(expected, actual)
        except BadInput:  # what cannot be opened must be the same, byte for byte
            return expected, dict(actual)
    if isinstance(expected, dict) and isinstance(actual, dict) and not is_file(expected):
        shared = {key: comparable(expected[key], actual[key]) for key in expected if key in actual}
        return expected | {key: pair[0] for key, pair in shared.items()}, actual | {k: p[1] for k, p in shared.items()}
    if isinstance(expected, list) and isinstance(actual, list):
        pairs = list(map(comparable, expected, actual))
        return [p[0] for p in pairs] + expected[len(pairs) :], [p[1] for p in pairs] + actual[len(pairs) :]
    return expected, actual


def is_table(file: Mapping[str, str]) -> bool:
    return file[NAME].lower().endswith((".csv", ".tsv", ".xlsx"))


def held_in(file: dict[str, str]) -> Json:
    """A table's rows, or another file's text."""
    return _inferred_rows(file) if is_table(file) else text_in(file_bytes(file), file[NAME])


def _inferred_rows(file: dict[str, str]) -> Json:
    layout = table_in(file_bytes(file), file[NAME])
    rows = read_rows(layout, {}, infer=True) if layout else []
    return [
        {GUARDED.sub("", name): GUARDED.sub("", cell) if isinstance(cell, str) else cell for name, cell in row.items()}
        for row in rows
    ]


def _opened(expected: Json, file: dict[str, str]) -> tuple[Json, Json]:
    data, name = file_bytes(file), file[NAME]
    if is_file(expected) and is_table(expected):
        return held_in(expected), _inferred_rows(file)
    if is_file(expected):
        expected = held_in(expected)
    if isinstance(expected, list):
        layout = table_in(data, name)
        rows = read_rows(layout, {}, infer=False) if layout else []
        return expected, [_typed_like(wanted, row) for wanted, row in zip_longest(expected[: len(rows)], rows)]
    if isinstance(expected, str):
        return _lines(expected), _lines(text_in(data, name))
    return expected, text_in(data, name) if is_matcher(expected) else dict(file)


def _lines(text: str) -> str:
    return text.replace("\r\n", "\n").rstrip("\n")


def _typed_like(wanted: Json, row: JsonObject) -> JsonObject:
    """A cell in a file is text, so it is read as whatever the example has in its place."""
    cells = wanted if isinstance(wanted, dict) else {}
    typed: JsonObject = {}
    for name, cell in row.items():
        name, text = GUARDED.sub("", name), GUARDED.sub("", as_text(cell))
        like, number = cells.get(name), plain_number(text)
        if not is_matcher(like) and as_text(like) == text:
            typed[name] = like
        else:
            typed[name] = text if isinstance(like, str) or number is None else number
    return typed
