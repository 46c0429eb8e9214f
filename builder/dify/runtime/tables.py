"""CSV. Only a plain table is read: where Sayflow would have to guess, or leave a row out, this fails."""

import csv
import re
import unicodedata
from collections.abc import Callable
from typing import Any, TypeAlias

from builder.dify.runtime.dates import date_readings, iso_text
from builder.dify.runtime.numbers import CURRENCY, number_readings
from builder.dify.runtime.values import as_text, fail, need_list, need_object

Reader: TypeAlias = Callable[[str, list[str], dict[str, Any]], dict[str, Any]]
"""From a column's name, its filled cells and the step's settings, what each cell is worth."""

TOTAL = (
    r"\b(grand|sub|sous)?[ -]?(total[set]?|totaal|totaux|sum[am]?|summ[ae]|(gesamt|zwischen)\w*|ergebnis|celkem|razem"
    r"|toplam|итого|всего|overall|average)\b|[合总總総小][计計]|[합소]계"
)


def read_table(text: str, columns: dict[str, Reader], others: Reader, **settings: Any) -> list[dict[str, Any]]:
    lines = re.findall(r"[^\n]*\n", re.sub(r"\r\n?", "\n", text.lstrip("\ufeff")) + "\n")
    start = settings.get("header_row")
    if start is None:  # the line with the declared names, or else the first
        named = [at for at, line in enumerate(lines) if all(name.lower() in line.lower() for name in columns)]
        start = named[0] + 1 if named else 1
    lines = lines[max(start - 1, 0) :]
    settings["separator"] = settings.get("separator") or separator_of(lines)
    rows = split_cells(lines, settings["separator"])
    if not rows:
        return fail("The table is empty.") if columns else []
    width = max(map(len, rows))
    header = rows.pop(0) if start else list(columns) if len(columns) == width else [""] * width
    names = column_names(header, list(columns))
    for row in rows:
        if any(row[len(names) :]):
            fail(f"A row has more cells than the header has columns: {row}.")
    rows = [(row + [""] * width)[: len(names)] for row in rows]
    check_plain(header, rows, settings, bool(columns) or "header_row" in settings)
    table: list[dict[str, Any]] = [{} for _ in rows]
    for at, name in enumerate(names):
        cells, read = [row[at] for row in rows if row[at]], columns.get(name, others)
        values = {"": "" if read is text_cells and others is text_cells else None, **read(name, cells, settings)}
        for made, row in zip(table, rows if cells or header[at] else [], strict=False):
            made[name] = values[row[at]]
    return table


def split_cells(lines: list[str], separator: str) -> list[list[str]]:
    tight = [re.sub(rf'" +(?={re.escape(separator)}|$)', '"', line) for line in lines]
    list(csv.reader(tight, delimiter=separator, skipinitialspace=True, strict=True))  # fails on an open quote
    rows = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    cleaned = [[unicodedata.normalize("NFC", cell.strip().strip("\ufeff\u200b")) for cell in row] for row in rows]
    return [row for row in cleaned if any(row)]


def separator_of(lines: list[str]) -> str:
    header = re.sub(r'"[^"]*"', "", next((line for line in lines if line.strip()), ""))
    found = [separator for separator in ",;\t|" if separator in header]
    if len(found) > 1 or (not found and re.search(r"[;\t|]", "".join(lines))):
        fail("The header does not show what separates the cells. Set `separator`, or `header_row`.")
    return found[0] if found else ","


def column_names(header: list[str], declared: list[str]) -> list[str]:
    names = [" ".join(name.split()) for name in header]
    for name in declared:
        places = [at for at, given in enumerate(names) if given == name]
        places = places or [at for at, given in enumerate(names) if given.casefold() == name.casefold()]
        if len(places) != 1:
            fail(f"The table needs one column {name!r}, but its header is {header}.")
        names[places[0]] = name
    return [
        name if name and name not in names[:at] else f"{name or 'column'}_{at + 1}" for at, name in enumerate(names)
    ]


def check_plain(header: list[str], rows: list[list[str]], settings: dict[str, Any], is_sure: bool) -> None:
    """Fails on a row that may be no data, since it would change a count or a sum."""

    def doubt(row: list[str], what: str) -> None:
        fail(f"The row {row} looks like {what}. In Dify a table must be only a header and its data.")

    if not is_sure and any(re.search(r"^(?!(19|20)\d\d$)[\W\d]*\d[\W\d]*$|@|://|^#.", name) for name in header):
        doubt(header, "data or a title, not a header")
    figures = [
        at
        for at in range(len(header))
        if sum(bool(number_readings(row[at])) for row in rows[:20]) * 2 > len(rows[:20]) - 1
    ]
    for place, row in enumerate(rows):
        words = [cell for cell in row if cell and not number_readings(cell)]
        over_figures = [row[at] for at in figures if re.search(r"[^\W\d]|[$€£%]", row[at]) and row[at] in words]
        if sorted(cell.lower() for cell in row) == sorted(name.lower() for name in header) or "---" in row:
            doubt(row, "a header")
        if place == 0 and over_figures and len(rows) > 1 and not re.search(r"\d", "".join(row)):
            doubt(row, "units or a header")
        if len(header) > 1 and place == len(rows) - 1 > 0 and not any(row[1:]) and re.search(r"\W", row[0]):
            doubt(row, "a remark")
        is_named = any(re.fullmatch(rf"\W*({TOTAL})\W*", word.lower()) for word in words)
        is_alone = len(words) == 1 and re.search(TOTAL, words[0].lower())
        is_unnamed = (
            not words and place == len(rows) - 1 > 1 and any(not row[at] for at in range(len(row)) if at not in figures)
        )
        if figures and (is_named or is_alone or is_unnamed) and settings.get("total_rows") != "keep":
            doubt(row, "a total")


def text_cells(name: str, cells: list[str], settings: dict[str, Any]) -> dict[str, Any]:
    return {cell: cell for cell in cells}


def boolean_cells(name: str, cells: list[str], settings: dict[str, Any]) -> dict[str, Any]:
    for cell in cells:
        if cell.lower() not in ("true", "yes", "y", "1", "false", "no", "n", "0"):
            fail(f"In column {name!r}, {cell!r} is not yes or no.")
    return {cell: cell.lower() in ("true", "yes", "y", "1") for cell in cells}


def one_reading(name: str, readings: dict[str, dict[str, Any]], ways: list[str], setting: str) -> dict[str, Any]:
    """A column is read one way throughout."""
    for cell, found in readings.items():
        ways = [way for way in ways if way in found]
        if not ways:
            fail(f"In column {name!r}, {cell!r} is not of the column's type, or is written unlike the cells above.")
    for cell, found in readings.items():
        if found[ways[0]] != found[ways[-1]]:
            fail(f"In column {name!r}, {cell!r} could be read in two ways. Set `{setting}`.")
    return {cell: found[ways[0]] for cell, found in readings.items()}


def date_cells(name: str, cells: list[str], settings: dict[str, Any]) -> dict[str, Any]:
    orders = [order for order in ("day", "month") if settings.get("date_order", order).startswith(order)]
    moments = one_reading(name, {cell: date_readings(cell) for cell in cells}, orders, "date_order")
    return {cell: iso_text(*found) for cell, found in moments.items()}


def number_cells(name: str, cells: list[str], settings: dict[str, Any]) -> dict[str, Any]:
    if len(set(re.findall(CURRENCY, " ".join(cells)))) > 1:
        fail(f"Column {name!r} has more than one currency.")
    marks = list(settings.get("decimal_mark", ".,"))
    return one_reading(name, {cell: number_readings(cell) for cell in cells}, marks, "decimal_mark")


def inferred_cells(name: str, cells: list[str], settings: dict[str, Any]) -> dict[str, Any]:
    if not all(map(number_readings, cells)) or any(
        re.fullmatch(r"0\d.*|\+[\d ]{7,}|-?\d{16,}|\d+( \d+){2,}|\d+[eE]\d+|\d+\.", cell) for cell in cells
    ):
        return text_cells(name, cells, settings)
    return number_cells(name, cells, settings)


def write_table(data: Any, columns: list[str]) -> str:
    rows = [data] if isinstance(data, dict) else [need_object(row) for row in need_list(data)]
    own = list({name: None for row in rows for name in row})
    for name in columns:
        if rows and name not in own:
            fail(f"The table has no column {name!r}.")
    names = columns or own
    lines = [names, *[[as_text(row.get(name)) for name in names] for row in rows]] if names else []
    quoted = [['"' + c.replace('"', '""') + '"' if re.search(r'[",\r\n]', c) else c for c in line] for line in lines]
    return "\n".join([",".join(line) or '""' for line in quoted])
