"""CSV and its relatives: which separator a text has, and its rows of cells."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from builder.files.cells import quoted
from builder.files.headers import SAMPLE_RECORDS, Record, is_data, locate_header
from builder.files.notes import note
from builder.files.table_settings import DEFAULTS, TableSettings
from contract import limits
from contract.errors import BadInput

ONE_COLUMN = "\x1f"  # a separator that no text holds
SEPARATORS = {"\t": "tabs", ";": "semicolons", ",": "commas", "|": "bars"}  # of two equally good, the first wins
SAMPLE_CHARACTERS = 100_000

_SEPARATOR_LINE = re.compile(r'"?sep=([^\n"])"?[,;\t]*\n', re.IGNORECASE)
_FENCED = re.compile(r"(\n*)```\w*(\n.*\n)```\s*", re.DOTALL)
_RULE = re.compile(r"^[ |:+]*-{3}[-|:+ ]*$", re.MULTILINE)  # under the header, in Markdown and psql

csv.field_size_limit(limits.TEXT_CHARACTERS)


class _Guess(NamedTuple):
    score: tuple[float, ...]
    separator: str


def split(text: str, settings: TableSettings = DEFAULTS) -> tuple[str, Iterator[Record]]:
    """The separator, and the records from the `header_row` on."""
    text = text.lstrip("\ufeff").removesuffix("\x1a").replace("\r\n", "\n").replace("\r", "\n")
    if fenced := _FENCED.fullmatch(text):
        text = fenced[1] + fenced[2]
    separator = "\t" if settings.separator in ("tab", "\\t") else settings.separator
    if len(separator) > 1 or separator in ('"', "\n", "\r"):
        raise BadInput(f"{quoted(separator)} cannot be the `separator`. Give one character, or `tab`.")
    if stated := _SEPARATOR_LINE.match(text):
        separator, text = separator or stated[1], text[stated.end() - 1 :]
    if above := min((settings.header_row or 1) - 1, len(text)):
        text = "\n" * above + "".join(text.split("\n", above)[above:])
    separator = separator or _separator(text[:SAMPLE_CHARACTERS], settings)
    return separator, _records(_RULE.sub("", text) if separator == "|" else text, separator)


def _separator(sample: str, settings: TableSettings) -> str:
    present = [separator for separator in SEPARATORS if separator in sample]
    guesses = [_guess(sample, separator, settings) for separator in (*present, ONE_COLUMN)]
    best, *others = sorted(guesses, key=lambda guess: guess.score, reverse=True)
    if best.separator == ";" and any(other == (best.score, ",") for other in others):
        raise BadInput("Both commas and semicolons could separate this table's cells. Set `separator` to one of them.")
    if best.separator not in (",", ONE_COLUMN):
        note(f"Its cells were taken to be separated by {SEPARATORS[best.separator]}.")
    return best.separator


def _guess(sample: str, separator: str, settings: TableSettings) -> _Guess:
    records = list(islice(_records(sample, separator, checked=False), SAMPLE_RECORDS))
    if not records:
        return _Guess((0, -1), separator)
    at, found = locate_header(records, settings.columns) if settings.header_row is None else (0, 0)
    if not found and is_data(records, at) and at == 1 and len(records[0][1]) == 1:
        at = 0  # a heading over numbers with a decimal comma
    line, header = records[at]
    width = len(header)
    is_name_list = at and not found and width == 2 and ", " in sample.split("\n", line)[line - 1]  # Smith, Ann
    if separator == ONE_COLUMN:
        fit = 0.0
    elif width == 1 or (separator == "," and is_name_list and len(records[0][1]) == 1 and not _has_digit(records[at:])):
        fit = -1.0
    else:
        fit = sum(_fit(cells, width) for _, cells in records[at:])
    is_header = settings.header_row == 0 or separator != ","
    stray_quotes = sum(cell.count('"') for cell in header)
    return _Guess((found, fit, -stray_quotes, width + (is_header and width > 2)), separator)


def _has_digit(records: list[Record]) -> bool:
    return any(re.search("[0-9]", "".join(cells)) for _, cells in records)


def _fit(cells: list[str], width: int) -> float:
    """How many lines a record accounts for, discounted if it is not as wide as the header."""
    lines = 1 + sum(cell.count("\n") for cell in cells)
    return lines * (1 if len(cells) == width else 0.5 if len(cells) < width else 0.1)


def _records(text: str, separator: str, checked: bool = True) -> Iterator[Record]:
    lines = io.StringIO(text, newline="\n").readlines()
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    start, last = 1, len(lines)
    for cells in reader:
        end = reader.line_num
        if (end > start or end == last) and checked:
            _check_quotes(lines[start - 1 : end], start, separator)
        if cells and (cells[0].strip() or "".join(cells).strip()):
            yield start, cells
        start = end + 1


def _check_quotes(lines: list[str], line: int, separator: str) -> None:
    """A quote that is never closed would swallow the rows below it."""
    tight = [re.sub(rf'" +(?={re.escape(separator)}|$)', '"', each) for each in lines]
    try:
        list(csv.reader(tight, delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:
        if len(lines) > 1 or lines[0].count('"') % 2:
            raise BadInput(
                f"Line {line} opens a quote that is not closed: {quoted(lines[0].strip())}. "
                'Close it, and write a quote inside a cell as two ("").'
            ) from None
