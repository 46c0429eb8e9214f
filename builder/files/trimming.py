"""Rows that people put in a table but that are not data: units, the header again, and a closing total."""

import math
import re
from dataclasses import replace

from builder.files.layout import Layout, plain_name
from builder.files.numbers import written_number

ROWS_LOOKED_AT = 20

_TOTAL = re.compile(r"((grand )?totals?|sum|summe|gesamt|totaal|totale|合计|合計):?")
_UNIT = (
    r"[$€£¥₹%#°]|usd|eur|gbp|chf|jpy|cad|aud|[kmcµ]?[mglsw][23²³]?|lbs?|oz|ft|in|mi|t|kwh|°[cf]|deg ?[cf]|[kmg]b"
    r"|h|hrs?|hours?|mins?|minutes?|secs?|days?|months?|years?|pcs?|pieces?|units?|items?|each|count|percent"
)
_UNITS = re.compile(rf"(in )?({_UNIT})( ?(/|per) ?({_UNIT}))?|[(\[][^0-9]*[23]?[)\]]")
_NO_UNIT = re.compile(r"[-–—]*|units?:?|text|date|[ymd]{2,4}([-./][ymd]{2,4}){2}")


def trimmed(layout: Layout) -> Layout:
    return _without_total(_without_units(_without_repeated_header(layout)))


def _without_repeated_header(layout: Layout) -> Layout:
    """Files that were joined end to end have it once for each."""
    header = layout.header.cells
    if len(set(header)) < 2:
        return layout
    return replace(layout, records=[record for record in layout.records if record.cells != header])


def _without_units(layout: Layout) -> Layout:
    """Drops a first row that holds nothing but units, one of them above a column of numbers."""
    if len(layout.records) < 2:
        return layout
    first, *below = layout.records[:ROWS_LOOKED_AT]
    cells = list(map(plain_name, first.cells))
    if not all(_UNITS.fullmatch(cell) or _NO_UNIT.fullmatch(cell) for cell in cells):
        return layout
    for at, cell in enumerate(cells):
        column = [row[at] for _, row in below if at < len(row) and row[at].strip()]
        if _UNITS.fullmatch(cell) and column and all(written_number(figure).readings for figure in column):
            return replace(layout, records=layout.records[1:])
    return layout


def _without_total(layout: Layout) -> Layout:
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
