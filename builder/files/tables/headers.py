"""Finds a table's header row and its column names."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import accumulate, pairwise, zip_longest
from typing import NamedTuple, TypeAlias

from builder.files.dates import possible_dates
from builder.files.notes import note
from builder.files.numbers import parse_number
from builder.files.tables import TableSettings
from builder.files.values import quoted
from contract.errors import BadInput

Record: TypeAlias = tuple[int, list[str]]
"""A non-blank row: the line on which it starts, and its cells."""

SAMPLE_RECORDS = 60
NUMERIC_HEADING = re.compile(
    r"(\w+[ _])?(amount|price|cost|fee|value|quantity|qty|total|revenue|sales|salary|score|age|balance)s?"
)
NO_VALUE = re.compile(r"n/?a|null|none|nil|nan|tb[acd]|unknown|missing|absent|free|unlimited|\W*")

_HEADING = re.compile(
    r"((full|first|last|customer|product|order|user)[ _]?)?"
    r"(name|e-?mail([ _]address)?|id|code|sku|url|phone|address|city|country|item|product|customer|number|date)s?"
    rf"|{NUMERIC_HEADING.pattern}"
)
_NUMERIC_KINDS = {"number", "year", "date"}
_COMMENT = re.compile(r"#[ #-]")
_YEAR = re.compile(r"(19|20)[0-9]{2}")


class Header(NamedTuple):
    names: list[str]
    rows: int
    """The number of records before the data."""


def clean_name(name: str) -> str:
    """Collapses a name's whitespace and normalizes its accents."""
    return unicodedata.normalize("NFC", " ".join(name.replace("\ufeff", "").split()))


def name_key(name: str) -> str:
    return clean_name(name).casefold()


def find_header(records: Sequence[Record], settings: TableSettings) -> Header:
    """Finds the header among the table's first records, which start at `header_row` if that is set."""
    if settings.header_row == 0:
        width = max(len(cells) for _, cells in records)
        return Header(list(settings.columns) if len(settings.columns) == width else [""] * width, 0)
    if settings.header_row:
        if records[0][0] != settings.header_row:
            raise BadInput(f"`header_row` is {settings.header_row}, but that line is empty.")
        return Header(list(map(clean_name, records[0][1])), 1)

    at, found = locate_header(records, settings.columns)
    if not found and is_data(records, at):
        raise BadInput(
            f"Line {records[at][0]} looks like data, not like a header: {quote_row(records[at][1])}. "
            "Set `header_row` to the header's line, or to 0 if the table has none."
        )
    first = last = at
    if words_over_numbers(records, at + 1) and _spans(records[at][1], records[at + 1][1]):
        last += 1
    elif (
        at
        and not found
        and records[at - 1][0] + 1 == records[at][0]
        and _is_grouped(records[at - 1][1], records[at][1])
    ):
        first -= 1
    for line, cells in records[:first]:
        note(f"Line {line} is above the header, and was left out: {quote_row(cells)}.")
    line, cells = records[last]
    if first < last:
        note(f"Lines {records[first][0]} and {line} were read as one header.")
        return Header(_joined(records[first][1], cells), last + 1)
    if not (found or shows_header(records, at)):
        note(f"Line {line} was taken for the header: {quote_row(cells)}.")
    return Header(list(map(clean_name, cells)), last + 1)


def locate_header(records: Sequence[Record], expected: Collection[str]) -> tuple[int, int]:
    """Returns the index of the likeliest header, and how many of the expected names it has."""
    names = set(map(name_key, expected))
    found = [len(names.intersection(map(name_key, cells))) for _, cells in records] if names else [0]
    return found.index(max(found)) if any(found) else _below_titles(records), max(found)


def _below_titles(records: Sequence[Record]) -> int:
    filled = [sum(1 for cell in cells if cell.strip()) for _, cells in records]
    if max(filled) == 1:
        return _below_list_title([name_key("".join(cells)) for _, cells in records])
    counts = Counter(filled)
    width = max(counts, key=lambda count: (counts[count] * (count > 1), count))
    widest = filled.index(max(filled))
    if widest > 1 and words_over_numbers(records, widest):  # The narrower lines above it are titles.
        return widest
    for at, ((line, cells), (next_line, below)) in enumerate(pairwise(records)):
        has_blank_corner = not cells[0].strip() and filled[at] == width - 1 and len(cells) == width
        stands_out = filled[at] == 1 or next_line > line + 1 or len(cells) <= min(2, len(below) - 2)
        is_narrow = filled[at] < width and not (has_blank_corner and not shows_header(records, at + 1))
        is_title = is_narrow and (stands_out or (shows_header(records, at + 1) and not _spans(cells, below)))
        is_title = is_title or bool(_COMMENT.match(cells[0])) or _is_wide_title(records, at)
        if not is_title or (filled[at] > 1 and filled[at + 1] >= width and is_data(records, at + 1)):
            return at
    return widest


def shows_header(records: Sequence[Record], at: int) -> bool:
    return names_a_column(records[at][1]) or bool(words_over_numbers(records, at))


def names_a_column(cells: Sequence[str]) -> bool:
    return any(_HEADING.fullmatch(name_key(cell)) for cell in cells)


def _below_list_title(cells: list[str]) -> int:
    """Finds the header of a one-column table, where only the cells' content tells it from a title."""
    if len(cells) < 3 or _HEADING.fullmatch(cells[0]):
        return 0
    if _HEADING.fullmatch(cells[1]):
        return 1
    below = set(map(_kind_of, cells[2:]))
    return int(" " in cells[0] and _kind_of(cells[1]) == "word" and len(below) == 1 and below != {"word"})


def _is_wide_title(records: Sequence[Record], at: int) -> bool:
    """Detects a title as wide as the table by the line below it, which names a numeric column."""
    title = [name_key(cell) for cell in records[at][1]]
    if not (places := words_over_numbers(records, at + 1)) or names_a_column(title):
        return False
    line, below = records[at + 1]
    if _spans(title, below) and len(set(title)) > 1:
        return False
    is_apart_or_merged = line > records[at][0] + 1 or len(set(title)) == 1
    return is_apart_or_merged or names_a_column([below[place] for place in places])


def _kind_of(cell: str) -> str:
    """Classifies a cell as a word, number, year, date, address or code. A missing value gives ""."""
    if NO_VALUE.fullmatch(cell := name_key(cell)):
        return ""
    if "@" in cell or "://" in cell or cell.startswith("www."):
        return "address"
    if parse_number(cell.removesuffix("%")).readings:
        return "year" if _YEAR.fullmatch(cell) else "number"
    if not re.search("[0-9]", cell):
        return "word"
    return "date" if possible_dates(cell) else re.sub("[0-9]+", "9", cell)  # A code's kind is its pattern.


def _kinds(records: Sequence[Record], at: int) -> list[tuple[str, set[str]]]:
    """Returns each cell's kind, with the kinds of the cells below it."""
    columns = zip_longest(*(cells for _, cells in records[at : at + 12]), fillvalue="")
    return [(_kind_of(top), set(map(_kind_of, below)) - {""}) for top, *below in columns]


def words_over_numbers(records: Sequence[Record], at: int) -> list[int]:
    """Returns the columns where a record with no numbers has a word above only numbers or dates."""
    kinds_by_column = _kinds(records, at)
    if any(top in ("number", "date") for top, _ in kinds_by_column):
        return []
    return [
        place
        for place, (top, below) in enumerate(kinds_by_column)
        if top and top not in below and set() < below <= _NUMERIC_KINDS
    ]


def is_data(records: Sequence[Record], at: int) -> bool:
    """Checks whether a record resembles the rows below it and has nothing typical of a header."""
    cells = [name_key(cell) for cell in records[at][1]]
    counting = [int(cell) for cell in cells if cell.isdecimal() and len(cell) < 9]
    steps = {second - first for first, second in pairwise(counting)}
    is_years = len(counting) > 1 and steps == {1} and _YEAR.fullmatch(str(counting[0]))
    is_series = len(steps) == 1 and (is_years or len(counting) > 2) and len(counting) < len(cells)
    kinds_by_column, is_alone = _kinds(records, at), len(records) == 1
    if is_series or names_a_column(cells):
        return False
    if any(top in ("number", "date", "address") and (top in below or is_alone) for top, below in kinds_by_column):
        return not any(top == "word" and set() < below <= _NUMERIC_KINDS for top, below in kinds_by_column)
    stands_out = any(
        top and top not in _NUMERIC_KINDS and below & _NUMERIC_KINDS for top, below in kinds_by_column
    ) or any(top and below and top not in below and "word" not in below for top, below in kinds_by_column)
    rows = [list(map(name_key, row)) for _, row in records[at + 1 : at + 12]]
    recurs = any(cell and cell == own for row in rows if row != cells for cell, own in zip(row, cells, strict=False))
    is_coded = any(top not in ("", "word") and below == {top} for top, below in kinds_by_column)
    return (recurs or is_coded) and not stands_out


def _spans(top: Sequence[str], below: Sequence[str]) -> bool:
    """Checks whether a name in the top row spans several columns, and is needed to name those below it."""
    pairs = list(zip_longest(map(clean_name, top), map(clean_name, below), fillvalue=""))
    names = [name for _, name in pairs if name]
    is_needed = len(set(names)) < len(names) or any(group and name in ("", group) for group, name in pairs)
    reaches = (name and after in ("", name) and left and right for (name, left), (after, right) in pairwise(pairs))
    return is_needed and any(reaches)


def _is_grouped(top: Sequence[str], below: Sequence[str]) -> bool:
    """Checks whether names repeat in the lower row, and the top row tells them apart."""
    names, joined = ([name for name in row if name] for row in (map(clean_name, below), _joined(top, below)))
    return len(set(names)) < len(names) and len(set(joined)) == len(joined)


def _joined(top: Sequence[str], below: Sequence[str]) -> list[str]:
    pairs = list(zip_longest(map(clean_name, top), map(clean_name, below), fillvalue=""))
    spread = accumulate(
        pairs, lambda left, pair: (pair[0] or (left[0] if pair[1] and left[1] != left[0] else ""), pair[1])
    )
    return [name if name == group else f"{group} {name}".strip() for group, name in spread]


def quote_row(cells: Sequence[str]) -> str:
    return quoted(", ".join(cell.strip() for cell in cells if cell.strip()))
