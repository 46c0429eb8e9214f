"""Removes rows that are not data: units, repeated headers, totals, and remarks below the table."""

import math
import re
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from itertools import accumulate, islice, takewhile
from typing import NamedTuple

from builder.files.notes import note
from builder.files.numbers import DecimalMark, parse_number
from builder.files.tables import TableSettings
from builder.files.tables.columns import RawTable
from builder.files.tables.headers import NUMERIC_HEADING, name_key, names_a_column, quote_row, words_over_numbers
from contract.errors import BadInput

SAMPLE_ROWS = 20  # The heuristics look at this many rows.
MAX_CANDIDATES = 200  # This bounds the gaps, and the earlier totals, that are checked.

_TOTAL_WORDS = (
    "tot(al[est]?|aal|aux)|sub-?total|zwischensumme|gesamt(summe|ergebnis)?|summe|celkem|razem|toplam|итого|всего"
)
_TOTAL_SIGNS = "[合总總総小][计計]|[합소]계"
_TOTAL = re.compile(rf"\b((grand|sub|sous)[ -])?({_TOTAL_WORDS})( (général|general|for|of))?\b|{_TOTAL_SIGNS}")
_MAYBE_TOTAL = re.compile(r"all|overall|sum|summ?a|ergebnis|average|mean|\*+")  # These can also be ordinary values.
_STEMS = ("tot", "sum", "gesamt", "ergebnis", "celkem", "razem", "toplam", "го", "all", "average", "mean", *"*计計계")
_MEANS = ("average", "mean")
_DURATION = re.compile(r"([0-9]+):([0-5][0-9])(?::([0-5][0-9]))?")
_UNIT = (
    r"[$€£¥₹%#°]|usd|eur|gbp|chf|jpy|cad|aud|[kmcµμ]?[mglsw][23²³]?|lbs?|oz|ft|in|mi|t|kwh|°[cf]|deg ?[cf]|[kmg]b"
    r"|h|hrs?|hours?|mins?|minutes?|secs?|days?|months?|years?|pcs?|pieces?|units?|items?|each|count|percent"
)
_UNITS = re.compile(rf"(in )?({_UNIT})( ?(/|per) ?({_UNIT}))?|[(\[][^0-9]*[23]?[)\]]")
_NO_UNIT = re.compile(r"[-–—]*|units?:?|text|date|[ymd]{2,4}([-./][ymd]{2,4}){2}")
_RULE = re.compile(r"[-:+= ]*")  # Markdown and SQL clients draw this line under the header.
_REMARK = re.compile(
    r"#[ #-]|[-+=]{4}|©|(source|notes?|(row|record) count):|\(?[0-9]+ (rows?|records?)\b"
    r"|(generated|exported|printed|downloaded)( (on|at|by|from)\b|:)|page [0-9]+ of|end of (report|file)|copyright "
)


def trim(table: RawTable, settings: TableSettings) -> None:
    if table.lines and all(map(_RULE.fullmatch, table.row(0))):
        table.drop([0])
    _drop_rows(table, _repeated_headers(table), "repeats the header")
    _drop_rows(table, _units(table, settings), "holds units")
    _drop_rows(table, list(_remarks(table)), "is a remark below the table")
    if settings.total_rows != "keep":
        _drop_rows(table, list(_totals(table, settings)), "is a total")
    _check_single(table)


def _drop_rows(table: RawTable, rows: list[int], reason: str) -> None:
    if rows:
        more = f" So were {len(rows) - 1:,} more, the last on line {table.lines[max(rows)]}." * (len(rows) > 2)
        for at in sorted(rows)[: 1 if more else 2]:
            note(f"Line {table.lines[at]} {reason}, and was left out: {quote_row(table.row(at))}.{more}")
        table.drop(rows)


def _numeric_values(text: str) -> Mapping[DecimalMark, float]:
    """Returns the value of a number, percentage or duration under each decimal mark."""
    if clock := _DURATION.fullmatch(text):
        return {".": int(clock[1]) * 3600 + int(clock[2]) * 60 + int(clock[3] or 0)}
    return parse_number(text.removesuffix("%")).readings


def _is_number(text: str) -> bool:
    return bool(_numeric_values(text))


def _numeric_columns(table: RawTable, start: int = 0) -> list[int]:
    """Returns the indexes of the columns whose top cells are mostly numbers."""
    columns = zip(*(cells for _, cells in table.records(start, SAMPLE_ROWS)), strict=True)
    filled = ([cell for cell in column if cell and not _TOTAL.search(cell.lower())] for column in columns)
    return [place for place, cells in enumerate(filled) if sum(map(_is_number, cells)) * 2 > len(cells)]


def _repeated_headers(table: RawTable) -> list[int]:
    """Finds rows that repeat the header, as in files that were concatenated."""
    header = [name_key(column.name) for column in table.columns]
    first = next((column for column in table.columns if column.name), None)
    if first is None or not any(column.name.lower() in first.words for column in table.columns):
        return []
    if len(header) == 1 and not _numeric_columns(table):
        return []
    names = {spelt for column in table.columns for spelt in (column.name, column.name.lower(), column.name.upper())}
    rows = {at: list(map(name_key, table.row(at))) for at in first.rows_where((names - {""}).__contains__)}
    for at, cells in rows.items():
        has_title = at > 1 and len(header) > 1 and not any(table.row(at - 1)[1:])
        if sorted(cells) == sorted(header) and (cells != header or has_title):
            raise _second_table(table, at)
    return [at for at, cells in rows.items() if cells == header]


def _units(table: RawTable, settings: TableSettings) -> list[int]:
    """Finds a first row of units. Other words above numeric columns are an error, as they may be part of the header."""
    if len(records := table.records(0, SAMPLE_ROWS)) < 2:
        return []
    cells = list(map(name_key, records[0][1]))
    is_units = all(_UNITS.fullmatch(cell) or _NO_UNIT.fullmatch(cell) for cell in cells)
    if is_units and any(_UNITS.fullmatch(cells[place]) for place in _numeric_columns(table, start=1)):
        return [0]
    above = list(takewhile(lambda record: not any(map(_is_number, record[1])), records[:4]))
    if settings.data_row or not 0 < len(above) < min(4, len(records)):
        return []
    words = [
        name_key(cells[place])
        for _, cells in above
        for place in words_over_numbers([(0, cells), *records[len(above) :]], 0)
    ]
    if len(words) > len(above) or names_a_column(words):
        raise BadInput(
            f"Line {table.lines[0]} has words above columns of numbers: {quote_row(records[0][1])}. "
            f"Set `data_row` to {table.lines[len(above)]} if the data begins there, or to {table.lines[0]} if this is "
            "data; and `header_row` to the header's line."
        )
    return []


def _remarks(table: RawTable) -> range:
    """Finds trailing remarks: rows with one cell or a typical wording that are set apart from the data."""
    figures, rows = _numeric_columns(table), len(table.lines)
    start = rows
    if len(table.columns) < 2 or not rows or _REMARK.match(table.row(0)[0].lower()):
        return range(0)
    has_remark = False
    for at in range(rows - 1, max(0, rows - SAMPLE_ROWS), -1):
        first, *others = table.row(at)
        is_remark = _REMARK.match(first.lower()) and sum(map(bool, others)) < min(
            2, len(others) + _has_gap_above(table, at)
        )
        if not (is_remark or (first and not any(others))):
            break
        has_remark = has_remark or bool(is_remark) or first.count(" ") + first.endswith(".") > 2
        stands_apart = _has_gap_above(table, at) and not (at > 1 and _has_gap_above(table, at - 1))
        if is_remark or (0 in figures and not _is_number(first)) or (stands_apart and has_remark):
            start = at
    return range(start, rows)


def _has_gap_above(table: RawTable, at: int) -> bool:
    return table.lines[at] > table.lines[at - 1] + 1 + "".join(table.row(at - 1)).count("\n")


class _TotalLabel(NamedTuple):
    column: int
    is_sure: bool
    """The label is just "Total", or names the group that it totals."""


def _totals(table: RawTable, settings: TableSettings) -> Iterator[int]:
    """Yields the rows that are labelled as totals and add up. A row that could also be data is an error."""
    figures, last = _numeric_columns(table), len(table.lines) - 1
    labels = _total_labels(table, figures) if last > 0 else {}
    sums = _RunningSums(table, labels)
    if data := {at for at, label in labels.items() if not (label.is_sure or sums.adds_up(at, all))}:
        labels = {at: label for at, label in labels.items() if at not in data}
        sums = _RunningSums(table, labels)
    last_data = next((at for at in range(last, -1, -1) if at not in labels), -1)
    for at, (column, is_sure) in labels.items():
        cells, adds_up = table.row(at), sums.adds_up(at, any)
        others = [cell for place, cell in enumerate(cells) if place != column and not _is_number(cell)]
        is_last = at > last_data
        names_a_group = is_sure and not _TOTAL.fullmatch(cells[column].lower().strip(":"))
        is_marked = not all(others) or names_a_group or "sub" in cells[column].lower()
        is_placed = is_last or at == 0 or (len(labels) > 1 and not any(others))
        is_bare = not any(others) and len(others) < len(cells) - 1  # The row has only a label and numbers.
        is_lone_mean = is_last and len(labels) == 1 and cells[column].lower() in _MEANS
        is_beside_data = any(others) and not is_last and not sums.adds_up(at, all)  # It may be a second table's total.
        if adds_up and not is_beside_data and (is_marked or (is_placed and not is_lone_mean)):
            yield at
        elif is_lone_mean or (is_sure and (adds_up or (is_bare and (is_last or is_marked)))):
            if settings.total_rows != "drop":
                doubt = "may as well be data" if adds_up else "does not add up"
                raise BadInput(
                    f"Line {table.lines[at]} looks like a total that {doubt}: {quote_row(cells)}. "
                    "Set `total_rows` to `drop` to leave such rows out, or to `keep` if they are data."
                )
            yield at


def _total_labels(table: RawTable, figures: list[int]) -> dict[int, _TotalLabel]:
    """Finds the rows that may be totals. A row with an uncertain label must have no other text."""
    labels, last = {}, len(table.lines) - 1
    words = {cell: place for place, cell in enumerate(table.row(last)) if place not in figures}
    if last > 1 and list(words) == [""]:  # The last row has only numbers.
        labels[last] = _TotalLabel(words[""], False)
    for place, column in enumerate(table.columns):
        if not any(stem in column.words for stem in _STEMS):
            continue
        groups = {"", *column.words.split("\n")}
        for at in column.rows_where(lambda text: _TOTAL.search(text.lower()) or _MAYBE_TOTAL.fullmatch(text.lower())):
            cells = table.row(at)
            rest = _TOTAL.sub("", cells[place].lower(), count=1).strip(" :-–()*")
            is_alone = not any(cell for each, cell in enumerate(cells) if each != place and not _is_number(cell))
            if not rest or is_alone:
                labels[at] = _TotalLabel(place, rest in groups and rest != cells[place].lower())
    return dict(sorted(labels.items()))


class _RunningSums:
    """Sums the data rows between the rows that are labelled as totals."""

    def __init__(self, table: RawTable, labels: dict[int, _TotalLabel]) -> None:
        self._table, self._labels = table, labels
        self._edges = [0, *labels, len(table.lines)]
        self._places = {at: place for place, at in enumerate(labels, 1)}
        self._running = cache(self._running_sums)

    def adds_up(self, at: int, how_many: Callable[[Iterator[bool]], bool]) -> bool:
        """Checks `any` or `all` of a row's numbers, since a total row may hold a rate beside its sums."""
        label = self._labels[at]
        given = [place for place, cell in enumerate(self._table.row(at)) if place != label.column and _is_number(cell)]
        return bool(given) and how_many(self._is_sum(at, place) for place in given)

    def _is_sum(self, at: int, column: int) -> bool:
        """Checks whether a cell is the sum of the rows just above or below it, or their mean if it is labelled so."""
        place, cells = self._places[at], self._table.row(at)
        edges = {0, self._edges[-1], *self._edges[max(0, place - MAX_CANDIDATES) : place + 2]}
        is_mean = cells[self._labels[at].column].lower() in _MEANS
        for mark, figure in _numeric_values(cells[column]).items():
            sums, counts = self._running(column, mark)
            for start, end in map(sorted, ((edge, at) for edge in edges)):
                total, rows = sums[end] - sums[start], counts[end] - counts[start]
                slack = 0.051 * rows if is_mean else 0.005 * min(rows + 1, 100)  # This allows for rounding.
                if rows and math.isclose(total, figure * rows if is_mean else figure, abs_tol=slack):
                    return True
        return False

    def _running_sums(self, place: int, mark: DecimalMark) -> tuple[list[float], list[int]]:
        column = self._table.columns[place]
        worth = [_numeric_values(text).get(mark) for text in column.texts]
        cells = [None if at in self._labels else worth[code] for at, code in enumerate(column.codes)]
        sums = accumulate((cell or 0.0 for cell in cells), initial=0.0)
        return list(sums), list(accumulate((cell is not None for cell in cells), initial=0))


def _check_single(table: RawTable) -> None:
    """Refuses a second table, whose header and rows would pass for rows of the first."""
    rows, figures = len(table.lines), _numeric_columns(table)
    for column in map(table.columns.__getitem__, figures):
        for at in (
            column.rows_where(lambda text: NUMERIC_HEADING.fullmatch(text.lower())) if column.words.islower() else ()
        ):
            if not any(map(_is_number, table.row(at))):
                raise _second_table(table, at)
    if not rows or table.lines[-1] - table.lines[0] < rows:
        return
    for at in islice((at for at in range(1, rows - 1) if table.lines[at] > table.lines[at - 1] + 1), MAX_CANDIDATES):
        start = at + (sum(map(bool, table.row(at))) == 1)  # The second table may have a title.
        below = table.records(start, start + SAMPLE_ROWS)
        if _has_gap_above(table, at) and len(below) > 1 and not _has_gap_above(table, start + 1):
            above = [below[0], *table.records(at - SAMPLE_ROWS, at)]
            is_header = words_over_numbers(below, 0) or words_over_numbers(above, 0)
            if sum(map(bool, below[0][1])) > 1 and (is_header or (not figures and names_a_column(below[0][1]))):
                raise _second_table(table, start)


def _second_table(table: RawTable, at: int) -> BadInput:
    return BadInput(
        f"Line {table.lines[at]} looks like the header of a second table: {quote_row(table.row(at))}. "
        "Give each table a file or sheet of its own; or if this is a row, remove the empty line above it."
    )
