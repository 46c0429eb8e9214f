"""A table's cells by column. Each different text is held once, so that it is cleaned and typed once."""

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

BATCH_CELLS = 3_000  # few enough to stay in the processor's cache
FREE_CELLS = 1_000_000  # blanks that short rows may add in any table
UNIQUE_ROWS = 10_000

_UNSEEN = "\ufeff\u200b\u200e\u200f "
_FORCED_TEXT = re.compile(r'^="([^"]*)"$')  # how some exports keep a spreadsheet from dropping zeros


@dataclass
class Column:
    name: str
    texts: list[str]
    codes: "array[int]"
    """For each row, the place of its text."""

    @cached_property
    def words(self) -> str:
        """Its texts in lower case, a line each, to search at once; nothing if they are only digits."""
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
        """Their texts are blanked too, unless other rows have them."""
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
    """A short row has blanks at its end."""
    width = len(names)
    encoders, lines, padding = [_Encoder() for _ in names], array("I"), 0
    while batch := list(islice(records, BATCH_CELLS // width + 1)):
        starts, rows = zip(*batch, strict=True)
        if set(map(len, rows)) != {width}:
            padding += sum(_fit(line, cells, width) for line, cells in batch)
        lines.extend(starts)
        _check_size(len(lines), width, padding)
        for encoder, cells in zip(encoders, zip(*rows, strict=True), strict=True):
            encoder.add(cells)
    return RawTable(list(map(_Encoder.column, encoders, names)), lines)


class _Encoder:
    def __init__(self) -> None:
        self._codes = array("I")
        self._places: dict[str, int] = defaultdict(count().__next__)
        self._unique: list[str] = []

    def add(self, cells: Sequence[str]) -> None:
        """Once a column proves to have no repeats, as one of ids has none, they are no longer looked for."""
        if len(self._places) >= max(UNIQUE_ROWS, len(self._codes) * 0.99):
            self._unique += cells
        else:
            self._codes.fromlist(list(map(self._places.__getitem__, cells)))

    def column(self, name: str) -> Column:
        self._codes.extend(range(len(self._places), len(self._places) + len(self._unique)))
        return Column(name, _cleaned([*self._places, *self._unique]), self._codes)


def _fit(line: int, cells: list[str], width: int) -> int:
    """Gives how many blanks it added."""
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
    if padding > max(FREE_CELLS, 0.9 * rows * width):  # a small file would make a huge table
        raise BadInput(f"The header has {width:,} columns, but the rows have far fewer cells. Check the header.")


def _cleaned(cells: Collection[str]) -> list[str]:
    texts = list(map(str.strip, cells))
    joined = "".join(texts)
    if not joined.isascii():  # accents stored apart from their letters would make one name into two
        texts = [normalize("NFC", text.strip(_UNSEEN)) for text in texts]
    return [_FORCED_TEXT.sub(r"\1", text) for text in texts] if '="' in joined else texts
