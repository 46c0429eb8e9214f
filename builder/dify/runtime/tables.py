"""Reads and writes CSV, and implements the operations of a table step, whose templates are functions of the row.

Reading fails wherever Sayflow itself would guess or leave a row out.
"""

import csv
import re
import unicodedata
from collections.abc import Callable
from typing import Any, TypeAlias

from builder.dify.runtime.comparing import in_order, keys, ranks
from builder.dify.runtime.dates import possible_dates
from builder.dify.runtime.values import as_text, fail
from builder.engine.language.comparing import distinct_places
from builder.engine.language.values import filled, need_list, need_object
from builder.files.numbers import CURRENCY, parse_number

OfRow: TypeAlias = Callable[[Any], Any]
Reader: TypeAlias = Callable[[str, list[str], dict[str, Any]], dict[str, Any]]

TOTAL = (
    r"\b(grand|sub|sous)?[ -]?(total[set]?|totaal|totaux|sum[am]?|summ[ae]|(gesamt|zwischen)\w*|ergebnis|celkem|razem"
    r"|toplam|итого|всего|overall|average)\b|[合总總総小][计計]|[합소]계"
)
HEADING = (
    r"(\w+[ _])?(name|e-?mail|id|date|amount|price|cost|fee|value|quantity|qty|revenue|sales|salary|score|balance)s?"
)
NO_VALUE = r"(?i)n/?a|null|-"
RULE = r"[-+:]{3,}"
REMARK = r"[#*(©=-]|.*\w: |generated|exported|printed|page \d|end of|\d+ (rows|records)"


def sort_rows(rows: list[Any], key: OfRow, descending: bool, strict: bool) -> list[Any]:
    values = [key(row) for row in rows]
    if strict and all(isinstance(value, str) for value in values):
        return sorted(rows, key=key, reverse=descending)
    return [rows[at] for at in in_order(range(len(rows)), ranks(values), descending)]


def dedupe_rows(rows: list[Any], key: OfRow, keep_blanks: bool, keep: str) -> list[Any]:
    return [rows[at] for at in distinct_places(keys([key(row) for row in rows]), keep_blanks, keep == "last")]


def group_rows(rows: list[Any], by: dict[str, OfRow], aggregates: dict[str, tuple[Any, OfRow]]) -> list[Any]:
    groups: dict[Any, list[Any]] = {} if by else {None: []}
    for at, key in enumerate(keys([[of(row) for of in by.values()] for row in rows])):
        groups.setdefault(key, []).append(rows[at])
    return [
        {
            **{name: of(group[0]) for name, of in by.items()},
            **{name: combine(filled([of(row) for row in group])) for name, (combine, of) in aggregates.items()},
        }
        for group in groups.values()
    ]


def number_readings(text: str) -> dict[Any, Any]:
    return parse_number(text).readings


def text_cells(name: str, cells: list[str], settings: dict[str, Any]) -> dict[str, Any]:
    return {cell: cell for cell in cells}


def boolean_cells(name: str, cells: list[str], settings: dict[str, Any]) -> dict[str, Any]:
    for cell in cells:
        if cell.lower() not in ("true", "yes", "y", "1", "false", "no", "n", "0"):
            fail(f"In column {name!r}, {cell!r} is not yes or no.")
    return {cell: cell.lower() in ("true", "yes", "y", "1") for cell in cells}


def one_reading(name: str, readings: dict[str, dict[str, Any]], ways: list[str], setting: str) -> dict[str, Any]:
    """Chooses the one reading that fits every cell of a column."""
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
    readings = {cell: {order: date.text() for order, date in possible_dates(cell).items()} for cell in cells}
    return one_reading(name, readings, orders, "date_order")


def number_cells(name: str, cells: list[str], settings: dict[str, Any]) -> dict[str, Any]:
    joined = "\n".join(cells)
    currencies = set(re.findall(CURRENCY, joined))
    if len(currencies) > 1:
        fail(f"Column {name!r} has more than one currency.")
    may_be_thousands = "." in joined and (currencies or re.search(r"(?ms)^(?=.*^\d+$).*\.\d\d0$", joined))
    is_point = currencies & {"$", "£"} or (settings["separator"] == "," and not may_be_thousands)
    marks = settings.get("decimal_mark") or ("." if is_point and not settings["has_decimal_comma"] else ".,")
    return one_reading(name, {cell: number_readings(cell) for cell in cells}, list(marks), "decimal_mark")


def inferred_cells(name: str, cells: list[str], settings: dict[str, Any]) -> dict[str, Any]:
    """Reads a column as numbers unless it holds codes. A column that could be either has to be declared."""
    code = r"0\d.*|\+[\d ]{7,}|-?\d{16,}|\d+( \d+){2,}|\d+[eE]\d+|\d+\."
    if not all(number_readings(cell) and not re.fullmatch(code, cell) for cell in cells):
        return text_cells(name, cells, settings)
    joined, words = "\n".join(cells), re.sub(r"[\W_]+", " ", name.lower())
    codes = r"version|code|phone|address|\b(ver|release|build|firmware|revision|section|clause|chapter|wbs|id|ip|zip"
    codes += r"|sku|isbn|ean|ref|account|tel|mobile|fax|no|nr)"
    is_code = re.search(rf"({codes})s?( ?number| ?no)? ?$", words) and not all(cell.isdecimal() for cell in cells)
    is_money = re.search(r"(amount|price|cost|fee|value|total|revenue|sales|score|balance)s?$", words)
    is_version = not is_money and {cell.rstrip("0") for cell in cells if re.search(r"\.\d*0$", cell)} & set(cells)
    is_list = settings["separator"] != ";" and re.search(r"(?m)^[\d.]*(,\d\d?|\.\d+\.\d+)$", joined)
    is_date = re.search(r"date|fecha|dob|birthday|datum|ed (at|on)$|日期|日付", words) and re.match(
        r"[2-6]\d{4}\b", joined
    )
    if is_code or is_version or is_date or (is_list and "decimal_mark" not in settings):
        fail(f"Column {name!r} may hold numbers, or else codes or dates. Declare its type.")
    return number_cells(name, cells, settings)


def inferred_or_date_cells(name: str, cells: list[str], settings: dict[str, Any]) -> dict[str, Any]:
    """Also reads a column of dates as such, for a step that gives `date_order`."""
    is_dates = all(re.search(r"\d[-/.]\w+[-/.]\d|\d{4}年|[a-z]{3}\W+\d", cell.lower()) for cell in cells)
    return (date_cells if is_dates else inferred_cells)(name, cells, settings)


def read_table(text: str, columns: dict[str, Reader], others: Reader, **settings: Any) -> list[dict[str, Any]]:
    lines = re.findall(r"[^\n]*\n", re.sub(r"\r\n?", "\n", text.lstrip("\ufeff").removesuffix("\x1a")) + "\n")
    if re.match(r'[\s\ufeff]*(<[!?a-zA-Z]|\[?\s*\{|```|"?sep=)', text):
        fail(f"The text does not begin as plain CSV does: {text[:30]!r}.")
    named = [at + 1 for at, line in enumerate(lines[:60]) if all(name.lower() in line.lower() for name in columns)]
    start = settings.get("header_row", named[0] if named else 1)
    lines = lines[max(start - 1, 0) :]
    if settings.get("header_row") and not "".join(lines[:1]).strip():
        fail(f"`header_row` is {start}, but that line is empty.")
    settings["separator"] = settings.get("separator") or separator_of(lines)
    rows = split_cells(lines, settings["separator"])
    if not rows:
        return fail("The table is empty.") if columns else []
    width = max(map(len, rows))
    header = rows.pop(0) if start else list(columns) if len(columns) == width else [""] * width
    for row in rows:
        if any(row[len(header) :]):
            fail(f"A row has more cells than the header has columns: {row}.")
    rows = [(row + [""] * width)[: len(header)] for row in rows]
    if not columns and "header_row" not in settings:
        check_header(header, rows)
    rows = data_rows(header, rows, settings.get("total_rows") == "keep")
    settings["has_decimal_comma"] = any(list(number_readings(cell)) == [","] for row in rows[:1000] for cell in row)
    table: list[dict[str, Any]] = [{} for _ in rows]
    for at, name in enumerate(column_names(header, list(columns))):
        cells, read = [row[at] for row in rows if row[at]], columns.get(name, others)
        values = {"": "" if read is text_cells and others is text_cells else None, **read(name, cells, settings)}
        for made, row in zip(table, rows if cells or header[at] else [], strict=False):
            made[name] = values[row[at]]
    return table


def separator_of(lines: list[str]) -> str:
    header = re.sub(r'"[^"]*"', "", next((line for line in lines if line.strip()), ""))
    found = [separator for separator in ",;\t|" if separator in header]
    if len(found) > 1 or (not found and re.search(r"[;\t|]", "".join(lines))):
        fail("The header does not show what separates the cells. Set `separator`, or `header_row`.")
    return found[0] if found else ","


def split_cells(lines: list[str], separator: str) -> list[list[str]]:
    """Returns the rows from the first that is not empty to the last."""

    def cleaned(cell: str) -> str:
        return re.sub(
            r'^="([^"]*)"$', r"\1", unicodedata.normalize("NFC", cell.strip().strip("\ufeff\u200b\u200e\u200f "))
        )

    tight = [re.sub(rf'" +(?={re.escape(separator)}|$)', '"', line) for line in lines]
    list(csv.reader(tight, delimiter=separator, skipinitialspace=True, strict=True))  # fails on an open quote
    rows = [list(map(cleaned, row)) for row in csv.reader(lines, delimiter=separator, skipinitialspace=True)]
    places = [at for at, row in enumerate(rows) if any(row)]
    return rows[places[0] : places[-1] + 1] if places else []


def column_names(header: list[str], declared: list[str]) -> list[str]:
    names = [" ".join(name.split()) or f"column_{at + 1}" for at, name in enumerate(header)]
    for name in declared:
        places = [at for at, given in enumerate(names) if given == name]
        places = places or [at for at, given in enumerate(names) if given.casefold() == name.casefold()]
        if len(places) != 1:
            fail(f"The table needs one column {name!r}, but its header is {header}.")
        names[places[0]] = name
    names = [f"{name}_{at + 1}" if name in names[:at] else name for at, name in enumerate(names)]
    return names if len(set(names)) == len(names) else fail(f"The header repeats a name: {header}.")


def check_header(header: list[str], rows: list[list[str]]) -> None:
    is_data = any(re.search(r"^(?!(19|20)\d\d$)[\W\d]*\d[\W\d]*$|@|://|^#.", name) for name in header)
    forms = [[re.sub(r"\d+", "9", cell) for cell in row] for row in [header, *rows[:12]]]
    recurs = any(form not in ("", "9") and form == row[at] for row in forms[1:] for at, form in enumerate(forms[0]))
    are_words = [not re.search(r"[\d@]", row[0]) for row in rows[:2]]
    is_title = any(re.fullmatch(HEADING, cell.lower()) for row in rows[:1] for cell in row)
    is_title = is_title or (len(header) == 1 and " " in header[0] and are_words == [True, False])
    if is_data or recurs or is_title or sum(map(bool, header)) * 2 <= len(header):
        fail(f"The first line may be data or a title: {header}. Set `header_row`.")


def data_rows(header: list[str], rows: list[list[str]], keeps_totals: bool) -> list[list[str]]:
    """Drops a final total that adds up. Fails on any other row that may not be data, since it would change a sum."""
    sample = [row for row in rows if any(row)][:20]
    columns = [[bool(number_readings(row[at])) for row in sample if row[at]] for at in range(len(header))]
    figures = [at for at, column in enumerate(columns) if any(column) and sum(column) * 2 >= len(column)]
    labels = [at for at, column in enumerate(columns) if column and at not in figures]
    kept: list[list[str]] = []
    for place, row in enumerate(rows):
        if not any(row):
            continue
        words = [cell.lower() for cell in row if cell and not number_readings(cell)]
        is_last, is_apart = place == len(rows) - 1, place > 0 and not any(rows[place - 1])
        is_named = any(re.fullmatch(rf"\W*({TOTAL})\W*", word) for word in words)
        is_unnamed = is_last and labels and not words and len(kept) > 1
        if (
            (figures or (is_named and len(words) < sum(map(bool, row))))
            and not keeps_totals
            and (is_named or is_unnamed or (len(words) == 1 and re.search(TOTAL, words[0])))
        ):
            if is_named and is_last and any(adds_up([above[at] for above in kept], row[at]) for at in figures):
                break
            fail(f"The row {row} may be a total. Remove it, or set `total_rows` to `keep`.")
        odd = [row[at].lower() for at in figures if row[at].lower() in words and not re.fullmatch(NO_VALUE, row[at])]
        is_header = sorted(cell.lower() for cell in row) == sorted(name.lower() for name in header)
        if odd and len(words) == sum(map(bool, row)):
            is_header = is_header or is_apart or not kept or bool(re.fullmatch(HEADING, odd[0]))
        is_alone = len(row) > 1 and words and not any(row[1:])
        if (
            is_header
            or (is_alone and (odd or is_apart or re.match(REMARK, words[0])))
            or re.fullmatch(RULE, "".join(row))
        ):
            fail(f"The row {row} may be a header, units or a remark. Remove it.")
        kept.append(row)
    return kept


def adds_up(cells: list[str], total: str) -> bool:
    sums = {mark: sum(number_readings(cell).get(mark, 0) for cell in cells) for mark in ".,"}
    return any(cells) and any(abs(sums[mark] - figure) < 0.005 for mark, figure in number_readings(total).items())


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
