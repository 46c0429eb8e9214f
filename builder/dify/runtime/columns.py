"""The types of a table's columns. From a column's name and its filled cells, each reader gives what they are worth."""

import re
from typing import Any

from builder.dify.runtime.dates import date_readings, iso_text
from builder.dify.runtime.numbers import CURRENCY, number_readings
from builder.dify.runtime.values import fail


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
    joined = "\n".join(cells)
    currencies = set(re.findall(CURRENCY, joined))
    if len(currencies) > 1:
        fail(f"Column {name!r} has more than one currency.")
    may_be_thousands = "." in joined and (currencies or re.search(r"(?ms)^(?=.*^\d+$).*\.\d\d0$", joined))
    is_point = currencies & {"$", "£"} or (settings["separator"] == "," and not may_be_thousands)
    marks = settings.get("decimal_mark") or ("." if is_point and not settings["has_decimal_comma"] else ".,")
    return one_reading(name, {cell: number_readings(cell) for cell in cells}, list(marks), "decimal_mark")


def inferred_cells(name: str, cells: list[str], settings: dict[str, Any]) -> dict[str, Any]:
    """Numbers, unless they are codes. What may be either has to be declared."""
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
    """Where a step gives `date_order`, a column of dates is read as such."""
    is_dates = all(re.search(r"\d[-/.]\w+[-/.]\d|\d{4}年|[a-z]{3}\W+\d", cell.lower()) for cell in cells)
    return (date_cells if is_dates else inferred_cells)(name, cells, settings)
