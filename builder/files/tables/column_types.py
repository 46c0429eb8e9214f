"""Converts a column's texts to numbers, dates or booleans, using one format for the whole column."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from builder.files.dates import ORDERS, date_ambiguity, possible_dates, serial_date
from builder.files.notes import note
from builder.files.numbers import MARKS, DecimalMark, Number, ParsedNumber, is_identifier, parse_number, plain_number
from builder.files.tables import TableSettings
from builder.files.tables.columns import Column, RawTable
from builder.files.tables.headers import NUMERIC_HEADING, name_key
from builder.files.values import quoted
from contract.errors import BadInput
from contract.shape import Json

BOOLEANS = dict.fromkeys(("true", "yes", "y", "t", "1"), True) | dict.fromkeys(("false", "no", "n", "f", "0"), False)

# This is the fast path for most number columns. It excludes three decimals, since 1.234 may mean 1234.
_SIMPLE_LINES = re.compile(r"(?:-?(?:0|[1-9][0-9]{0,14})(?:\.(?:[0-9]{4,20}|[0-9]{1,2}))?\n)*+")
_NAMES_A_DATE = re.compile(r"(?<!to[ _-])(?<![a-z])(date|fecha|dob|birthday)$|^date\b|datum$|ed[ _](at|on)$|日期|日付")
_NAMES_A_CODE = re.compile(
    r"((?<!con)version|(?<![a-z])(ver|release|build|firmware|revision|section|clause|chapter|wbs|id|ip|zip|sku|isbn|ean|ref"
    r"|account|tel|mobile|fax|no|nr)|code|phone|address)s?([ _]?(number|no|#))?\.?$"
)
_CODE = re.compile(r"[0-9]{1,3}(\.[12][0-9]{2}){3}|[A-Z]{3}[0-9]+")  # An IP address, or a code such as CAD100.
_COMPACT_DATE = re.compile(r"^((?:19|20)[0-9]{2})([0-9]{2})([0-9]{2})$")
_ACCOUNTING_ZERO = re.compile(r"^([$€£]) *-$|^- *([$€£])$")


@dataclass
class ColumnConverter:
    table: RawTable
    settings: TableSettings
    separator: str
    numbers: frozenset[str]
    """The texts of a workbook's number cells, whose decimal mark is known."""

    def values(self, column: Column) -> Sequence[Json]:
        """Returns the value of each of the column's distinct texts."""
        kind, infer = self.settings.columns.get(column.name), self.settings.other_columns == "infer"
        filled = list(filter(None, column.texts))
        known: Mapping[str, Json] | None = None
        if kind == "boolean":
            known = self._booleans(column, filled)
        elif kind == "date" or (kind is None and infer and self._holds_dates(column, filled)):
            known = self._dates(column, filled)
        elif kind == "number" or (kind is None and infer and not self._holds_codes(column, filled)):
            if self.settings.decimal_mark != "," and _are_simple(filled):
                is_whole = len(filled) == len(column.texts) and "." not in "".join(filled)
                return list(map(int if is_whole else _simple_number, column.texts))
            known = self._numbers(column, filled, required=kind == "number")
        if known is not None:
            return list(map(known.get, column.texts))
        return [text or None for text in column.texts] if infer else column.texts

    def _booleans(self, column: Column, texts: list[str]) -> dict[str, Json]:
        if odd := next((text for text in texts if text.lower() not in BOOLEANS), None):
            raise self._error(column, odd, "is not yes or no. Write true, false, yes or no, or leave it blank.")
        return {text: BOOLEANS[text.lower()] for text in texts}

    def _holds_dates(self, column: Column, texts: list[str]) -> bool:
        if texts and _NAMES_A_DATE.search(name_key(column.name)) and all(map(serial_date, texts)):
            note(f"The numbers in column {quoted(column.name)} were read as a spreadsheet's dates.")
            return True
        if not self.settings.date_order or _NAMES_A_CODE.search(name_key(column.name)):
            return False
        return all(possible_dates(text) and not serial_date(text) for text in texts)

    def _dates(self, column: Column, texts: list[str]) -> dict[str, Json]:
        """Maps each text to its ISO date."""
        parsed = {}
        stated = self.settings.date_order
        orders = [order for order in ORDERS if stated in (None, f"{order}_first")]
        for text in texts:
            parsed[text] = readings = possible_dates(_COMPACT_DATE.sub(r"\1-\2-\3", text))
            if not readings:
                problem = date_ambiguity(text) or "is not a date. Write it as 2026-03-31, or leave it blank."
                raise self._error(column, text, problem)
            if not (orders := [order for order in orders if order in readings]):
                other = "`date_order` says" if stated else "the dates above it"
                raise self._error(column, text, f"has day and month in another order than {other}.")
        for text, readings in parsed.items():
            if len(meant := sorted({readings[order].text() for order in orders})) > 1:
                raise self._error(column, text, f"could be {' or '.join(meant)}. Set `date_order`.")
        if len(orders) == 1 and not stated:
            note(f"The dates in column {quoted(column.name)} were read with the {orders[0]} first.")
        return {text: readings[orders[0]].text() for text, readings in parsed.items()}

    def _holds_codes(self, column: Column, texts: list[str]) -> bool:
        """Checks for versions, addresses and other codes that must stay text."""
        name = name_key(column.name)
        if NUMERIC_HEADING.fullmatch(name) or self.numbers.issuperset(texts):
            return False
        if _NAMES_A_CODE.search(name):
            return not all(map(str.isdecimal, texts))
        if all(map(_CODE.fullmatch, texts)):
            return True
        if "." not in (lines := "\n".join(texts)):
            return False
        padded, short = (set(re.findall(rf"^([0-9]+)\.[1-9]{end}$", lines, re.MULTILINE)) for end in ("0", ""))
        return not padded.isdisjoint(short)  # 3.10 next to 3.9 is a version.

    def _numbers(self, column: Column, texts: list[str], required: bool) -> dict[str, Json] | None:
        """Maps each text to its number, or returns None if the column stays text."""
        parsed = self._parse_numbers(texts)
        marks = [mark for mark in _marks(parsed) if self.settings.decimal_mark in (None, mark)]
        currencies = {number.currency: text for text, number in parsed.items() if number.currency}
        if not required and (not marks or len(currencies) > 1 or any(map(is_identifier, parsed))):
            return None
        if not marks:
            raise self._unreadable(column, parsed)
        if len(currencies) > 1:
            first, second, *_ = currencies
            raise self._error(column, currencies[second], f"is not in {first}, as others are. Use one currency.")
        mark = marks[0]
        ambiguous = next((text for text, number in parsed.items() if len(set(number.readings.values())) > 1), None)
        if ambiguous and len(marks) > 1:
            mark = self._likely_mark(column, ambiguous, parsed, next(iter(currencies), ""))
        elif mark == "," and not self.settings.decimal_mark:
            is_figures = required or currencies or NUMERIC_HEADING.fullmatch(name_key(column.name))
            has_comma = any("," in text for text in parsed)
            if not is_figures and self.separator != ";" and ("." in self._marks_used or not has_comma):
                return None  # This is a code such as 1.100.200, or a list such as 1,2.
            note("Its numbers were read with a decimal comma.")
        return {text: parsed[text].readings[mark] if text in parsed else plain_number(text) for text in texts}

    def _parse_numbers(self, texts: list[str]) -> dict[str, ParsedNumber]:
        """Parses the texts as numbers, stopping at the first that is not one."""
        parsed = {}
        for text in texts:
            if text not in self.numbers:
                parsed[text] = parse_number(_ACCOUNTING_ZERO.sub(r"\1\g<2>0", text))
                if not parsed[text].readings:
                    break
        return parsed

    @cached_property
    def _marks_used(self) -> set[DecimalMark]:
        """The decimal marks of the table's unambiguous columns."""
        samples = ((column, list(filter(None, column.texts[:1000]))) for column in self.table.columns)
        columns = (self._parse_numbers(texts) for column, texts in samples if not self._holds_codes(column, texts))
        sure = (_marks(parsed) for parsed in columns if not any(map(is_identifier, parsed)))
        return {marks[0] for marks in sure if len(marks) == 1}

    def _likely_mark(self, column: Column, text: str, parsed: dict[str, ParsedNumber], currency: str) -> DecimalMark:
        """Chooses the decimal mark for 1,234 or 1.234 from the other columns, the currency or the separator."""
        groups_by_points = any(map(str.isdecimal, parsed)) and any(re.search(r"\...0$", each) for each in parsed)
        if len(self._marks_used) == 1:
            [mark] = self._marks_used
        elif currency in ("$", "£") or (self.separator == "," and not ("." in text and (currency or groups_by_points))):
            mark = "."
        else:
            small, large = sorted(parsed[text].readings.values(), key=abs)
            raise self._error(column, text, f"could be {large} or {small}. Set `decimal_mark`.")
        note(f"In column {quoted(column.name)}, {quoted(text)} was read as {parsed[text].readings[mark]}.")
        return mark

    def _unreadable(self, column: Column, parsed: dict[str, ParsedNumber]) -> BadInput:
        last = next(reversed(parsed))
        if not parsed[last].readings:
            return self._error(column, last, "is not a number. Correct it, or leave it blank.")
        first = next(text for text, number in parsed.items() if len(number.readings) == 1)
        mark = self.settings.decimal_mark or next(iter(parsed[first].readings))
        odd = next(text for text, number in parsed.items() if mark not in number.readings)
        other = "`decimal_mark` says" if self.settings.decimal_mark else quoted(first)
        return self._error(column, odd, f"has another decimal mark than {other}. Use one in the whole column.")

    def _error(self, column: Column, text: str, problem: str) -> BadInput:
        line = self.table.lines[column.rows_where(text.__eq__)[0]]
        return BadInput(f"Line {line}, column {quoted(column.name)}: {quoted(text)} {problem}")


def _marks(parsed: dict[str, ParsedNumber]) -> list[DecimalMark]:
    """Returns the decimal marks under which every text is a number."""
    return [mark for mark in MARKS if all(mark in number.readings for number in parsed.values())]


def _are_simple(texts: list[str]) -> bool:
    lines = "\n".join(texts) + "\n" * bool(texts)
    return lines.count("\n") == len(texts) and _SIMPLE_LINES.fullmatch(lines) is not None


def _simple_number(text: str) -> Number | None:
    if "." not in text:
        return int(text) if text else None
    number = float(text)
    return int(number) if number.is_integer() else number
