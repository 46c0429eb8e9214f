"""Rows that people put in a table but that are not data: units, the header again, totals, and remarks below."""

import math
import re
from collections.abc import Iterator
from functools import cache
from itertools import accumulate, islice

from builder.files.columns import Table
from builder.files.headers import FIGURES_HEADING, plain_name, shown, words_over_figures
from builder.files.notes import note
from builder.files.numbers import Mark, written_number
from builder.files.table_settings import TableSettings
from contract.errors import BadInput

NEARBY = 20  # rows
MOST_LOOKED_AT = 200  # gaps, or earlier totals from which a sum may start

_TOTAL_WORDS = (
    *("total", "totals", "totale", "totaal", "totalt", "totaux", "subtotal", "sum", "summe", "suma", "summa", "gesamt"),
    *("gesamtsumme", "gesamtergebnis", "zwischensumme", "ergebnis", "celkem", "razem", "toplam", "итого", "всего"),
    *("overall", "average"),
)
_TOTAL_SIGNS = ("合计", "合計", "总计", "總計", "総計", "小计", "小計", "합계", "소계")
_TOTAL = re.compile(
    rf"\b((grand|sub|sous)[ -]?)?({'|'.join(_TOTAL_WORDS)})( (général|general|for|of))?\b|{'|'.join(_TOTAL_SIGNS)}"
)
_STEMS = ("tot", "sum", "gesamt", "ergebnis", *_TOTAL_WORDS[15:], *_TOTAL_SIGNS)  # to pass over a column quickly
_UNIT = (
    r"[$€£¥₹%#°]|usd|eur|gbp|chf|jpy|cad|aud|[kmcµμ]?[mglsw][23²³]?|lbs?|oz|ft|in|mi|t|kwh|°[cf]|deg ?[cf]|[kmg]b"
    r"|h|hrs?|hours?|mins?|minutes?|secs?|days?|months?|years?|pcs?|pieces?|units?|items?|each|count|percent"
)
_UNITS = re.compile(rf"(in )?({_UNIT})( ?(/|per) ?({_UNIT}))?|[(\[][^0-9]*[23]?[)\]]")
_NO_UNIT = re.compile(r"[-–—]*|units?:?|text|date|[ymd]{2,4}([-./][ymd]{2,4}){2}")
_REMARK = re.compile(r"[#*(©=-].*|.*\w: .*|(generated|exported|printed|page [0-9]|end of)\b.*|[0-9]+ (rows|records).*")


def trim(table: Table, settings: TableSettings) -> None:
    _leave_out(table, _repeated_headers(table), "repeats the header")
    _leave_out(table, _units(table, settings), "holds units")
    _leave_out(table, list(_remarks(table)), "is a remark below the table")
    if settings.total_rows != "keep":
        _leave_out(table, list(_totals(table, settings)), "is a total")
    _check_single(table)


def _leave_out(table: Table, rows: list[int], reason: str) -> None:
    if rows:
        more = f" So were {len(rows) - 1:,} more, the last on line {table.lines[max(rows)]}." * (len(rows) > 2)
        for at in sorted(rows)[: 1 if more else 2]:
            note(f"Line {table.lines[at]} {reason}, and was left out: {shown(table.row(at))}.{more}")
        table.drop(rows)


def _is_number(text: str) -> bool:
    return bool(written_number(text).readings)


def _figure_columns(table: Table, start: int = 0) -> list[int]:
    """The places of the columns in which most cells near the top are numbers."""
    columns = zip(*(cells for _, cells in table.records(start, NEARBY)), strict=True)
    filled = ([cell for cell in column if cell and not _TOTAL.search(cell.lower())] for column in columns)
    return [place for place, cells in enumerate(filled) if sum(map(_is_number, cells)) * 2 > len(cells)]


def _repeated_headers(table: Table) -> list[int]:
    """Files that were joined end to end have it once for each."""
    header = [plain_name(column.name) for column in table.columns]
    first = next((column for column in table.columns if column.name), None)
    if first is None or (len(header) == 1 and not _figure_columns(table)):
        return []
    names = {spelt for column in table.columns for spelt in (column.name, column.name.lower(), column.name.upper())}
    rows = {at: list(map(plain_name, table.row(at))) for at in first.rows_where((names - {""}).__contains__)}
    for at, cells in rows.items():
        has_title = at > 1 and len(header) > 1 and not any(table.row(at - 1)[1:])
        if sorted(cells) == sorted(header) and (cells != header or has_title):
            raise _second_table(table, at)
    return [at for at, cells in rows.items() if cells == header]


def _units(table: Table, settings: TableSettings) -> list[int]:
    """A first row of words above columns of numbers is units, or else may be more of the header."""
    if len(records := table.records(0, NEARBY)) < 2:
        return []
    cells = list(map(plain_name, records[0][1]))
    is_units = all(_UNITS.fullmatch(cell) or _NO_UNIT.fullmatch(cell) for cell in cells)
    if is_units and any(_UNITS.fullmatch(cells[place]) for place in _figure_columns(table, start=1)):
        return [0]
    words = {cells[place] for place in words_over_figures(records, 0)}
    if settings.header_row is None and (len(words) > 1 or any(map(_is_heading, words))):
        raise BadInput(
            f"Line {table.lines[0]} has words above columns of numbers: {shown(records[0][1])}. "
            f"Set `header_row` to {table.lines[0]} if that is the header, or to the line above if it is data."
        )
    return []


def _remarks(table: Table) -> Iterator[int]:
    """Lines of one cell at the end that read as remarks, or stand apart and read as sentences."""
    if len(table.columns) < 2:
        return
    figures, at = _figure_columns(table), len(table.lines)
    lone: list[tuple[int, str]] = []
    while (at := at - 1) > 0 and len(lone) < NEARBY and (cells := table.row(at))[0] and not any(cells[1:]):
        lone.insert(0, (at, cells[0]))
    for at, text in lone:
        stands_apart = _has_gap_above(table, at) and not (at > 1 and _has_gap_above(table, at - 1))
        is_odd = 0 in figures or (stands_apart and text.count(" ") > 2) or _REMARK.fullmatch(text.lower())
        if is_odd and not _is_number(text) and not _REMARK.fullmatch(table.row(0)[0].lower()):
            yield from range(at, len(table.lines))
            return


def _has_gap_above(table: Table, at: int) -> bool:
    return table.lines[at] > table.lines[at - 1] + 1 + "".join(table.row(at - 1)).count("\n")


def _totals(table: Table, settings: TableSettings) -> Iterator[int]:
    """Rows that are called totals, and add up. One that looks like a total and does not is asked about."""
    figures, last = _figure_columns(table), len(table.lines) - 1
    if not figures or last < 1:
        return
    labels = _total_labels(table, figures)
    sums = _Sums(table, labels)
    for at, (place, rest) in labels.items():
        cells = table.row(at)
        given = [each for each in figures if each != place and _is_number(cells[each])]
        others = [cell for each, cell in enumerate(cells) if each != place and each not in given]
        adds_up = sums.add_up_to(at, given)
        is_last = all(below in labels for below in range(at, last + 1))
        is_bare = not any(others)
        if adds_up and (is_bare or is_last or rest or "sub" in cells[place].lower() or not all(others)):
            yield at
        elif given and (adds_up or rest or (is_bare and cells[place] and (is_last or others))):
            if settings.total_rows != "drop":
                doubt = "adds up others, but is filled in like them" if adds_up else "does not add up"
                raise BadInput(
                    f"Line {table.lines[at]} looks like a total that {doubt}: {shown(cells)}. "
                    "Set `total_rows` to `drop` to leave such rows out, or to `keep` if they are data."
                )
            yield at


def _total_labels(table: Table, figures: list[int]) -> dict[int, tuple[int, str]]:
    """For each row that may be a total, the column of its label, and the group that the label names."""
    labels, last = {}, len(table.lines) - 1
    words = {cell: place for place, cell in enumerate(table.row(last)) if place not in figures}
    if last > 1 and list(words) == [""]:  # a last row of figures alone
        labels[last] = (words[""], "")
    for place, column in enumerate(table.columns):
        joined = "\n".join(column.texts).lower()
        if not any(stem in joined for stem in _STEMS):
            continue
        groups = set(joined.split("\n"))
        for at in column.rows_where(lambda text: len(text) < 80 and _TOTAL.search(text.lower())):
            cells = table.row(at)
            rest = _TOTAL.sub("", cells[place].lower(), count=1).strip(" :-–*()")
            is_alone = not any(cell for each, cell in enumerate(cells) if each != place and each not in figures)
            if not rest or (rest in groups and is_alone):
                labels[at] = (place, rest)
            elif is_alone and (at == last or not all(cells)):  # Total sales, but not the shop Total Fitness
                labels[at] = (place, "")
    return dict(sorted(labels.items()))


class _Sums:
    """Sums of the rows that are not labelled as totals, between the labelled ones."""

    def __init__(self, table: Table, labels: dict[int, tuple[int, str]]) -> None:
        self._table, self._labels = table, labels
        self._edges = [0, *labels, len(table.lines)]
        self._places = {at: place for place, at in enumerate(labels, 1)}
        self._running = cache(self._running_sums)

    def add_up_to(self, at: int, columns: list[int]) -> bool:
        """Whether a figure of this row is the sum or the mean of rows just above or just below it."""
        place, cells = self._places[at], self._table.row(at)
        edges = {0, self._edges[-1], *self._edges[max(0, place - MOST_LOOKED_AT) : place + 2]}
        for column in columns:
            for mark, figure in written_number(cells[column]).readings.items():
                sums, counts = self._running(column, mark)
                for start, end in map(sorted, ((edge, at) for edge in edges)):
                    total, rows = sums[end] - sums[start], counts[end] - counts[start]
                    is_mean = rows and "average" in "".join(cells).lower() and abs(total / rows - figure) < 0.051
                    if is_mean or (rows and math.isclose(total, figure, abs_tol=0.005 * min(rows + 1, 100))):
                        return True
        return False

    def _running_sums(self, place: int, mark: Mark) -> tuple[list[float], list[int]]:
        column = self._table.columns[place]
        worth = [written_number(text).readings.get(mark) for text in column.texts]
        cells = [None if at in self._labels else worth[code] for at, code in enumerate(column.codes)]
        sums = accumulate((cell or 0.0 for cell in cells), initial=0.0)
        return list(sums), list(accumulate((cell is not None for cell in cells), initial=0))


def _check_single(table: Table) -> None:
    """Refuses a second table, whose header and rows would pass for rows of the first."""
    rows, figures = len(table.lines), _figure_columns(table)
    for column in map(table.columns.__getitem__, figures):
        has_letters = "".join(column.texts).lower().islower()
        for at in column.rows_where(_is_heading) if has_letters else ():
            if not any(map(_is_number, table.row(at))):
                raise _second_table(table, at)
    if not rows or table.lines[-1] - table.lines[0] < rows:
        return
    for at in islice((at for at in range(1, rows - 1) if table.lines[at] > table.lines[at - 1] + 1), MOST_LOOKED_AT):
        start = at + (sum(map(bool, table.row(at))) == 1)  # it may have a title
        below = table.records(start, start + NEARBY)
        if _has_gap_above(table, at) and len(below) > 1 and not _has_gap_above(table, start + 1):
            above = [below[0], *table.records(at - NEARBY, at)]
            if sum(map(bool, below[0][1])) > 1 and (words_over_figures(below, 0) or words_over_figures(above, 0)):
                raise _second_table(table, start)


def _is_heading(text: str) -> bool:
    return bool(FIGURES_HEADING.fullmatch(text.lower()))


def _second_table(table: Table, at: int) -> BadInput:
    return BadInput(
        f"Line {table.lines[at]} looks like the header of a second table: {shown(table.row(at))}. "
        "Give each table a file or sheet of its own; or if this is a row, remove the empty line above it."
    )
