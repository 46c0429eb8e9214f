"""Where the table is in a text: its separator, its header and its rows of cells."""

import csv
import io
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from itertools import islice, pairwise
from typing import NamedTuple

from builder.files.cells import quoted
from builder.files.numbers import written_number
from contract.errors import BadInput
from contract.limits import STEP_OUTPUT_BYTES

SEPARATORS = ("\t", ";", ",", "|")  # among equally good readings, the first wins
ONE_COLUMN = "\x1f"  # a separator that no text holds
SAMPLE_RECORDS = 60
SAMPLE_CHARACTERS = 200_000

_SEPARATOR_LINE = re.compile(r'"?sep=([^\n"])"?[,;\t]*\n', re.IGNORECASE)
_FENCED = re.compile(r"(\n*)```\w*(\n.*\n)```\s*", re.DOTALL)
_TOTAL = re.compile(r"((grand )?totals?|sum|summe|gesamt|totaal|totale|合计|合計):?")
_YEAR = re.compile(r"(19|20)[0-9]{2}")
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


def tidy_name(name: str) -> str:
    """A column's name without stray spaces, and with its accents stored the usual way."""
    return unicodedata.normalize("NFC", " ".join(name.split()))


def plain_name(name: str) -> str:
    return tidy_name(name).casefold()


def without_total(layout: Layout) -> Layout:
    """Drops a last row that is called a total and really is one, since it would double every sum."""
    if len(layout.records) < 2:
        return layout
    *above, last = layout.records
    label, *figures = [(at, cell) for at, cell in enumerate(last.cells) if cell.strip()]
    if not _TOTAL.fullmatch(plain_name(label[1])):
        return layout
    for at, figure in figures:
        column = [written_number(cells[at]).readings for _, cells in above if at < len(cells) and cells[at].strip()]
        for mark, total in written_number(figure).readings.items():
            if column and math.isclose(sum(cell.get(mark, math.nan) for cell in column), total, abs_tol=0.005):
                return replace(layout, records=above)
    return layout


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


class _Guess(NamedTuple):
    score: tuple[float, ...]
    separator: str
    header_line: int
    padded: bool


def _guess(sample: str, separator: str, names: set[str]) -> _Guess | None:
    records = list(islice(_records(sample, separator, padded=True, checked=False), SAMPLE_RECORDS))
    if not records:
        return None
    found = [len(names.intersection(map(plain_name, record.cells))) for record in records]
    at = found.index(max(found)) if any(found) else _header_index(records)
    header, width = records[at], len(records[at].cells)
    line = sample.split("\n", header.line)[header.line - 1]
    padded = line.count(f"{separator} ") == width - 1 > 0
    if separator == ONE_COLUMN:
        fit = 0.0
    elif width == 1 or (at and padded and separator == "," and not any(found) and width == 2):
        fit = -1.0  # a list such as "Smith, Ann" under a heading is one column
    else:
        fit = sum(_fit(record.cells, width) for record in records[at:])
    stray_quotes = sum(cell.count('"') for cell in header.cells)
    return _Guess((found[at], fit, -stray_quotes, width), separator, header.line, padded)


def _fit(cells: list[str], width: int) -> float:
    """How many lines a record accounts for, discounted if it is not as wide as the header."""
    lines = 1 + sum(cell.count("\n") for cell in cells)
    return lines * (1 if len(cells) == width else 0.5 if len(cells) < width else 0.1)


def _header_index(records: list[Record]) -> int:
    """The first record that is not a title or a note above the table."""
    filled = [sum(1 for cell in record.cells if cell.strip()) for record in records]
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
