"""Detects the separator of CSV-like text and splits it into records."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from itertools import islice
from typing import NamedTuple

from builder.files.notes import note
from builder.files.tables import DEFAULTS, TableSettings
from builder.files.tables.headers import SAMPLE_RECORDS, Record, is_data, locate_header, shows_header
from builder.files.values import quoted
from contract import limits
from contract.errors import BadInput

ONE_COLUMN = "\x1f"  # No real text contains this separator.
SEPARATORS = {"\t": "tabs", ";": "semicolons", ",": "commas", "|": "bars"}  # The first wins a tie.
SAMPLE_CHARACTERS = 100_000

_SEPARATOR_LINE = re.compile(r'"?sep=([^\n"])"?[,;\t]*\n', re.IGNORECASE)
_FENCED = re.compile(r"(\n*)```\w*(\n.*\n)```\s*", re.DOTALL)

csv.field_size_limit(limits.TEXT_CHARACTERS)


class _SeparatorGuess(NamedTuple):
    score: tuple[float, ...]
    separator: str


def split(text: str, settings: TableSettings = DEFAULTS) -> tuple[str, Iterator[Record]]:
    """Returns the separator, and the records from `header_row` on."""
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
    return separator, _records(text, separator)


def _separator(sample: str, settings: TableSettings) -> str:
    present = [separator for separator in SEPARATORS if separator in sample]
    guesses = [_guess(sample, separator, settings) for separator in (*present, ONE_COLUMN)]
    best, *others = sorted(guesses, key=lambda guess: guess.score, reverse=True)
    rivals = [other.separator for other in others if other.score[:3] == best.score[:3] and best.score[2] > 0]
    if (best.separator == "," and ";" in rivals) or (best.separator == ";" and (best.score, ",") in others):
        raise BadInput("Both commas and semicolons could separate this table's cells. Set `separator` to one of them.")
    if best.separator not in (",", ONE_COLUMN):
        note(f"Its cells were taken to be separated by {SEPARATORS[best.separator]}.")
    return best.separator


def _guess(sample: str, separator: str, settings: TableSettings) -> _SeparatorGuess:
    records = list(islice(_records(sample, separator, checked=False), SAMPLE_RECORDS))
    if not records:
        return _SeparatorGuess((0, 0, -1), separator)
    at, found = locate_header(records, settings.columns) if settings.header_row is None else (0, 0)
    line, header = records[at]
    width, top = len(header), records[0][1]
    # Under a lone heading, the separator may be part of each cell, as in `1,5` or `Smith, Ann`.
    is_spaced = f"{separator} " in sample.split("\n", line)[line - 1]
    is_list = at == len(top) == 1 and header[0] and not found and not shows_header(records, at)
    if separator == ONE_COLUMN:
        fit = 0.0
    elif (
        width == 1
        or 1 < at == len(records) - 1
        or (is_list and (is_spaced or " " not in top[0] or is_data(records, at)))
    ):
        fit = -1.0
    else:
        fit = sum(_fit(cells, width) for _, cells in records[at:])
    return _SeparatorGuess((found, fit > 0 and '"' not in "".join(header), fit, width), separator)


def _fit(cells: list[str], width: int) -> float:
    """Scores a record by its number of lines, discounted if its width differs from the header's."""
    lines = 1 + sum(cell.count("\n") for cell in cells)
    return lines * (1 if len(cells) == width else 0.5 if len(cells) < width else 0.1)


def _records(text: str, separator: str, checked: bool = True) -> Iterator[Record]:
    # This uses less memory than StringIO.
    stream = io.TextIOWrapper(io.BytesIO(text.encode(errors="replace")), "utf-8")
    lines = cache(lambda: text.split("\n"))
    escape = "\\" if separator == "|" and text.count("\\") == text.count("\\|") else None  # Markdown escapes bars.
    reader = csv.reader(stream, delimiter=separator, escapechar=escape, skipinitialspace=True, strict=checked)
    start = 1
    while True:
        try:
            for cells in reader:
                if cells and (cells[0].strip() or "".join(cells).strip()):
                    yield start, cells
                start = reader.line_num + 1
            return
        except csv.Error:
            yield start, _loosely_quoted("\n".join(lines()[start - 1 : reader.line_num]), start, separator)
            start = reader.line_num + 1


def _loosely_quoted(record: str, line: int, separator: str) -> list[str]:
    """Splits a record that has spaces after a quote, backslash-escaped quotes, or quotes that are plain text."""
    tight = re.sub(rf'" +(?={re.escape(separator)}|$)', '"', record)
    for attempt in (tight, tight.replace('\\"', '""')):
        with suppress(csv.Error):
            return next(csv.reader([attempt], delimiter=separator, skipinitialspace=True, strict=True))
    record = record.rstrip("\n")
    cells = [cell.strip() for cell in record.split(separator)]
    if "\n" in record or any(cell.startswith('"') and cell.count('"') % 2 for cell in cells):
        raise BadInput(  # An open quote would swallow the rows below it.
            f"Line {line} opens a quote that is not closed: {quoted(record.strip())}. "
            'Close it, and write a quote inside a cell as two ("").'
        )
    return [cell[1:-1] if cell[:1] == cell[-1:] == '"' else cell for cell in cells]
