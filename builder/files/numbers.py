"""Parses numbers as people write them: 1,234.50, 1.234,50 €, (12), 1 200."""

import re
from typing import Literal, NamedTuple, TypeAlias

from builder.files.values import EXACT_DIGITS

Number: TypeAlias = int | float
DecimalMark: TypeAlias = Literal[".", ","]
MARKS: tuple[DecimalMark, ...] = (".", ",")

_PLAIN = re.compile(r"\s*[+-]?(?:[0-9]{1,300}(\.[0-9]*)?|(\.[0-9]+))([eE][+-]?[0-9]{1,2})?\s*")
CURRENCY = r"(?:[A-Z]{0,2}\$|[€£¥₹₩₽₺₪฿₫]|USD|EUR|GBP|CHF|CAD|AUD|JPY|CNY|INR|SEK|NOK|DKK|PLN|kr\.?|zł|Kč)"
_FORMATTED = re.compile(
    rf"([+-]?) ?({CURRENCY})? ?([+-]?)([0-9.,](?:[0-9.,' ]*[0-9])?(?:[eE][+-][0-9]+)?)(-?) ?({CURRENCY})?"
)
_LOOKALIKES = str.maketrans(
    {"\u2212": "-", "\u2013": "-", "\u2019": "'"} | {chr(wide): chr(wide - 0xFEE0) for wide in range(0xFF01, 0xFF1A)}
)


def _digits(mark: str, group: str) -> re.Pattern[str]:
    thousands = rf"[1-9][0-9]{{0,2}}(?P<by>[{group}' ])[0-9]{{3}}(?:(?P=by)[0-9]{{3}})*"
    lakhs = rf"[1-9][0-9]?(?:[{group}][0-9]{{2}})+[{group}][0-9]{{3}}" if group == "," else "(?!)"
    return re.compile(rf"(?P<whole>{thousands}|{lakhs}|[0-9]*)(?:[{mark}](?P<part>[0-9]+))?(?P<power>[eE][+-][0-9]+)?")


_DIGITS = {".": _digits(".", ","), ",": _digits(",", ".")}
_IDENTIFIER = re.compile(r"0[0-9].*|\+[0-9 ]{7,}|[0-9]+( [0-9]+){2,}|[0-9]+[eE][0-9]+|[0-9]+\.")


class ParsedNumber(NamedTuple):
    """A number's value under each decimal mark for which its text is valid."""

    readings: dict[DecimalMark, Number]
    currency: str | None = None


def plain_number(text: str) -> Number | None:
    """Parses a number without grouping or currency, or returns None."""
    match = _PLAIN.fullmatch(text)
    if match is None:
        return None
    if match.lastindex is None:
        return int(text)
    number = float(text)
    if number - number != 0:
        return None
    return int(number) if number.is_integer() and abs(number) < 2**53 else number


def parse_number(text: str) -> ParsedNumber:
    text = " ".join(text.translate(_LOOKALIKES).split())
    if text.startswith("(") and text.endswith(")"):
        text = f"-{text[1:-1]}"
    match = _FORMATTED.fullmatch(text) if len(text) < 100 else None
    if match is None:
        number = plain_number(text)
        return ParsedNumber({} if number is None else {".": number})
    sign = match[1] + match[3] + match[5]
    readings: dict[DecimalMark, Number] = {}
    for mark in MARKS:
        if digits := _DIGITS[mark].fullmatch(match[4]):
            whole = "".join(filter(str.isdigit, digits["whole"]))
            part = f".{digits['part']}" if digits["part"] else ""
            number = plain_number(f"{sign}{whole}{part}{digits['power'] or ''}")
            if number is not None:
                readings[mark] = number
    return ParsedNumber(readings, match[2] or match[6])


def is_identifier(text: str) -> bool:
    """Checks for digits that must stay text, such as a postcode, a phone number or a card number."""
    text = text.translate(_LOOKALIKES).strip()
    if len(text) > EXACT_DIGITS and text.lstrip("+-").isdigit():
        return len(text.lstrip("+-")) > EXACT_DIGITS
    return _IDENTIFIER.fullmatch(text) is not None
