"""Stores a table's cells by column. Each distinct text is kept once, so that it is cleaned and converted once."""

import re
from array import array
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress, count, islice
from unicodedata import normalize

from builder.files.tables.headers import Record
from builder.files.values import quoted
from contract import limits
from contract.errors import BadInput

BATCH_CELLS = 3_000  # A batch of this size fits the processor's cache.
FREE_CELLS = 1_000_000  # Any table may be padded with this many blanks.
UNIQUE_ROWS = 10_000

_INVISIBLE = "\ufeff\u200b\u200e\u200f "
_FORCED_TEXT = re.compile(r'^="([^"]*)"$')  # Some exports write ="007" to keep leading zeros.


@dataclass
class Column:
    name: str
    texts: list[str]
    codes: "array[int]"
    """For each row, the index of its text in `texts`."""

    @cached_property
    def words(self) -> str:
        """The texts in lower case, one on each line, for quick searching. It is empty if they are all digits."""
        return "" if "".join(self.texts).isdecimal() else "\n".join(self.texts).lower()

    def rows_where(self, test: Callable[[str], object]) -> list[int]:
        wanted = set(compress(count(), map(test, self.texts)))
        return list(compress(count(), map(wanted.__contains__, self.codes))) if wanted else []


@dataclass
class RawTable:
    columns: list[Column]
    lines: "array[int]"

    def row(self, at: int) -> list[str]:
        return [column.texts[column.codes[at]] for column in self.columns]

    def records(self, start: int, end: int) -> list[Record]:
        return [(self.lines[at], self.row(at)) for at in range(max(0, start), min(end, len(self.lines)))]

    def drop(self, rows: Collection[int]) -> None:
        """Removes rows, and blanks the texts that no other row uses."""
        if not rows:
            return
        kept = bytearray(b"\1" * len(self.lines))
        for at in rows:
            kept[at] = False
        self.lines = array("I", compress(self.lines, kept))
        for column in self.columns:
            gone = {column.codes[at] for at in rows}
            column.codes = array("I", compress(column.codes, kept))
            for code in gone.difference(column.codes):
                column.texts[code] = ""


def by_column(names: list[str], records: Iterator[Record]) -> RawTable:
    """Builds a table from records, padding short rows with blanks."""
    width = len(names)
    encoders, lines, padding = [_ColumnEncoder() for _ in names], array("I"), 0
    while batch := list(islice(records, BATCH_CELLS // width + 1)):
        starts, rows = zip(*batch, strict=True)
        if set(map(len, rows)) != {width}:
            padding += sum(_fit(line, cells, width) for line, cells in batch)
        lines.extend(starts)
        _check_size(len(lines), width, padding)
        for encoder, cells in zip(encoders, zip(*rows, strict=True), strict=True):
            encoder.add(cells)
    return RawTable(list(map(_ColumnEncoder.column, encoders, names)), lines)


class _ColumnEncoder:
    def __init__(self) -> None:
        self._codes = array("I")
        self._places: dict[str, int] = defaultdict(count().__next__)
        self._unique: list[str] = []

    def add(self, cells: Sequence[str]) -> None:
        """Appends cells. It stops looking for repeats once the column proves to have none, as with ids."""
        if len(self._places) >= max(UNIQUE_ROWS, len(self._codes) * 0.99):
            self._unique += cells
        else:
            self._codes.fromlist(list(map(self._places.__getitem__, cells)))

    def column(self, name: str) -> Column:
        self._codes.extend(range(len(self._places), len(self._places) + len(self._unique)))
        return Column(name, _cleaned([*self._places, *self._unique]), self._codes)


def _fit(line: int, cells: list[str], width: int) -> int:
    """Pads or cuts a row to the header's width, and returns the number of blanks added."""
    if extra := next((cell for cell in cells[width:] if cell.strip()), None):
        raise BadInput(
            f"Line {line} has more cells than the header has columns ({width}), so {quoted(extra)} belongs "
            f"to none. Put quotes around a cell that holds the separator, or add the column. If this line is the "
            f"header, set `header_row` to {line}."
        )
    missing = max(0, width - len(cells))
    cells[width:] = [""] * missing
    return missing


def _check_size(rows: int, width: int, padding: int) -> None:
    if rows > limits.LIST_ITEMS or rows * width > limits.SHEET_CELLS:
        raise BadInput(f"The table is over the limit of {limits.LIST_ITEMS:,} rows or {limits.SHEET_CELLS:,} cells.")
    if padding > max(FREE_CELLS, 0.9 * rows * width):  # Otherwise a small file could make a huge table.
        raise BadInput(f"The header has {width:,} columns, but the rows have far fewer cells. Check the header.")


def _cleaned(cells: Collection[str]) -> list[str]:
    texts = list(map(str.strip, cells))
    joined = "".join(texts)
    if not joined.isascii():  # Decomposed accents would make equal names differ.
        texts = [normalize("NFC", text.strip(_INVISIBLE)) for text in texts]
    return [_FORCED_TEXT.sub(r"\1", text) for text in texts] if '="' in joined else texts
