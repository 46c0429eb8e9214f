"""Where the table is in a text: its separator, its header and its rows of cells."""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import islice, pairwise
from typing import NamedTuple

from builder.files.cells import quoted
from builder.files.numbers import written_number
from contract.errors import BadInput
from contract.limits import STEP_OUTPUT_BYTES

SEPARATORS = ("\t", ";", ",", "|")  # among equally good readings, the first wins
ONE_COLUMN = "\x1f"  # a separator that no text holds
SAMPLE_RECORDS = 60
NEARBY_RECORDS = 20
SAMPLE_CHARACTERS = 200_000

_SEPARATOR_LINE = re.compile(r'"?sep=([^\n"])"?[,;\t]*\n', re.IGNORECASE)
_FENCED = re.compile(r"(\n*)```\w*(\n.*\n)```\s*", re.DOTALL)
_YEAR = re.compile(r"(19|20)[0-9]{2}")
_HEADING = re.compile(
    r"((full|first|last|customer|product|order|user)[ _]?)?"
    r"(name|e-?mail([ _]address)?|id|code|sku|url|phone|address|city|country|item|amount|price|value|number|date)s?"
)
_FIGURES_HEADING = re.compile(
    r"(\w+[ _])?(id|amount|price|cost|value|number|quantity|qty|total|revenue|sales|salary|score|age|balance)s?"
)
_NO_VALUE = re.compile(r"n/?a|null|none|nil|nan|tbd|unknown|missing|\W*")
_RULE = re.compile(r":?-{3,}:?")

csv.field_size_limit(STEP_OUTPUT_BYTES)


class Record(NamedTuple):
    line: int
    cells: list[str]


@dataclass(frozen=True)
class Layout:
    separator: str
    header: Record
    records: list[Record]
    padded: bool
    """Whether a space follows each separator."""
    numbers: frozenset[str] = frozenset()
    """The cells that a workbook holds as numbers, whose decimal mark is the point."""


def tidy_name(name: str) -> str:
    """A column's name without stray spaces, and with its accents stored the usual way."""
    return unicodedata.normalize("NFC", " ".join(name.split()))


def plain_name(name: str) -> str:
    return tidy_name(name).casefold()


def find_layout(text: str, expected: Collection[str] = ()) -> Layout | None:
    """The table in a text, helped by the names of any columns expected. None if the text is blank."""
    text = text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    if fenced := _FENCED.fullmatch(text):
        text = fenced[1] + fenced[2]
    separators: tuple[str, ...] = (*SEPARATORS, ONE_COLUMN)
    if stated := _SEPARATOR_LINE.match(text):
        separators, text = (stated[1],), text[stated.end() - 1 :]
    names = {plain_name(name) for name in expected}
    guesses = [guess for separator in separators if (guess := _guess(text[:SAMPLE_CHARACTERS], separator, names))]
    if not guesses:
        return None
    best = max(guesses, key=lambda guess: guess.score)
    records = [record for record in _records(text, best.separator, best.padded) if record.line >= best.header_line]
    if not records:
        return None
    if best.separator == "|":  # a Markdown table
        records = [Record(line, [cell.strip() for cell in cells]) for line, cells in records]
        if len(records) > 1 and all(_RULE.fullmatch(cell) for cell in records[1].cells if cell):
            del records[1]
    return Layout(best.separator, records[0], records[1:], best.padded)


def cells_layout(rows: list[list[str]], numbers: frozenset[str], expected: Collection[str] = ()) -> Layout | None:
    """The table among a sheet's cells, found as it is in a text."""
    records = [Record(line, cells) for line, cells in enumerate(rows, start=1) if "".join(cells).strip()]
    if not records:
        return None
    at, _ = _find_header(records[:SAMPLE_RECORDS], {plain_name(name) for name in expected})
    return Layout("\t", records[at], records[at + 1 :], padded=False, numbers=numbers)


class _Guess(NamedTuple):
    score: tuple[float, ...]
    separator: str
    header_line: int
    padded: bool


def _guess(sample: str, separator: str, names: set[str]) -> _Guess | None:
    records = list(islice(_records(sample, separator, padded=True, checked=False), SAMPLE_RECORDS))
    if not records:
        return None
    at, found = _find_header(records, names)
    header, width = records[at], len(records[at].cells)
    line = sample.split("\n", header.line)[header.line - 1]
    padded = line.count(f"{separator} ") == width - 1 > 0
    if separator == ONE_COLUMN:
        fit = 0.0
    elif width == 1 or (at and padded and separator == "," and not found and width == 2):
        fit = -1.0  # a list such as "Smith, Ann" under a heading is one column
    else:
        fit = sum(_fit(record.cells, width) for record in records[at:])
    stray_quotes = sum(cell.count('"') for cell in header.cells)
    return _Guess((found, fit, -stray_quotes, width), separator, header.line, padded)


def _fit(cells: list[str], width: int) -> float:
    """How many lines a record accounts for, discounted if it is not as wide as the header."""
    lines = 1 + sum(cell.count("\n") for cell in cells)
    return lines * (1 if len(cells) == width else 0.5 if len(cells) < width else 0.1)


def _find_header(records: list[Record], names: set[str]) -> tuple[int, int]:
    """Its place, and how many of the expected names it has."""
    found = [len(names.intersection(map(plain_name, record.cells))) for record in records]
    return found.index(max(found)) if any(found) else _header_index(records), max(found)


def _list_header_index(cells: list[str]) -> int:
    """In one column a title is as wide as the header, so only what the cells say tells them apart."""
    if _HEADING.fullmatch(cells[0]):
        return 0
    if len(cells) > 2 and _HEADING.fullmatch(cells[1]):
        return 1
    if len(cells[0].split()) == 1:
        return 0
    sorts = ["number" if written_number(cell).readings else "address" if "@" in cell else "words" for cell in cells]
    index = next((index - 1 for index, sort in enumerate(sorts[:4]) if sort != "words"), 0)
    return index if index > 0 and len(set(sorts[index + 1 :])) == 1 and not _NO_VALUE.fullmatch(cells[index]) else 0


def _header_index(records: list[Record]) -> int:
    """The first record that is not a title or a note above the table."""
    filled = [sum(1 for cell in record.cells if cell.strip()) for record in records]
    if max(filled) == 1:
        return _list_header_index([plain_name("".join(record.cells)) for record in records])
    if _has_wide_title(records):
        return 1
    counts = Counter(filled)
    width = max(counts, key=lambda count: (counts[count] * (count > 1), count))
    for index, (record, below) in enumerate(pairwise(records)):
        narrow = filled[index] < width
        alone = filled[index] == 1 and bool(record.cells[0].strip() or width > 2)
        apart = below.line > record.line + 1 and filled[index + 1] >= width
        short = len(record.cells) <= min(2, len(below.cells) - 2) or record.cells[0].startswith("#")
        if not (narrow and (alone or apart or short or filled[index] * 2 <= width)):
            break
    else:
        index = len(records) - 1
    cells = [cell for cell in records[index].cells if cell.strip()]
    figures = [cell for cell in cells if written_number(cell).readings and not _YEAR.fullmatch(cell)]
    is_data = len(figures) * 2 >= len(cells)
    return 0 if is_data and not (len(cells) > 2 and records[index].line > records[index - 1].line + 1) else index


def _has_wide_title(records: list[Record]) -> bool:
    """A title as wide as the table shows only by the line under it, which names a column of numbers."""
    if len(records) < 3 or len(records[0].cells) != len(records[1].cells):
        return False
    title, header = ([plain_name(cell) for cell in record.cells] for record in records[:2])
    if any(_HEADING.fullmatch(cell) or _FIGURES_HEADING.fullmatch(cell) for cell in title):
        return False
    is_repeated = len(set(title)) == 1  # as some programs save a merged cell
    return any(
        is_repeated or _FIGURES_HEADING.fullmatch(header[at]) for at in _words_among_numbers(header, records[2:])
    )


def _words_among_numbers(cells: list[str], rows: list[Record]) -> list[int]:
    """If the cells could be a header, the places where they have a word and these rows have only numbers."""
    filled = [plain_name(cell) for cell in cells if cell.strip()]
    if len(set(filled)) < max(2, len(filled)) or any(written_number(cell).readings for cell in filled):
        return []
    words = [at for at, cell in enumerate(cells) if not _NO_VALUE.fullmatch(plain_name(cell))]
    columns = {at: [row[at] for _, row in rows if at < len(row) and row[at].strip()] for at in words}
    return [at for at, column in columns.items() if column and all(written_number(cell).readings for cell in column)]


def check_single(layout: Layout) -> None:
    """Refuses a second table, whose header and rows would pass for rows of the first."""
    records = layout.records
    for at in range(1, len(records) - 1):
        above = records[at - 1]
        if records[at].line <= above.line + 1 or records[at].line <= above.line + 1 + "".join(above.cells).count("\n"):
            continue
        start = at + (sum(bool(cell.strip()) for cell in records[at].cells) == 1)  # it may have a title
        (line, cells), below = records[start], records[start + 1 : start + 1 + NEARBY_RECORDS]
        if not below or below[0].line > line + 1 or (cells == layout.header.cells and start == at):
            continue
        sides = (records[max(0, at - NEARBY_RECORDS) : at], below)
        if cells == layout.header.cells or any(_words_among_numbers(cells, rows) for rows in sides):
            raise BadInput(
                f"Line {line} looks like the header of a second table: {quoted(layout.separator.join(cells))}. "
                "Give each table a file or sheet of its own; or if this is a row, remove the empty line above it."
            )


def _records(text: str, separator: str, padded: bool, checked: bool = True) -> Iterator[Record]:
    """Each record that is not blank, with the line on which it starts."""
    lines = io.StringIO(text, newline="\n").readlines()
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=padded)
    start = 0
    for cells in reader:
        end = reader.line_num
        if checked and (end > start + 1 or end == len(lines)):
            _check_quotes(lines[start:end], start + 1, separator, padded)
        if "".join(cells).strip():
            yield Record(start + 1, cells)
        start = end


def _check_quotes(lines: list[str], line: int, separator: str, padded: bool) -> None:
    """A quote that is never closed would swallow the rows below it."""
    try:
        list(csv.reader(lines, delimiter=separator, skipinitialspace=padded, strict=True))
    except csv.Error:
        if len(lines) > 1 or lines[0].count('"') % 2:
            raise BadInput(
                f"Line {line} opens a quote that is not closed: {quoted(lines[0].strip())}. "
                'Close it, and write a quote inside a cell as two ("").'
            ) from None
