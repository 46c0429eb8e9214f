"""Reads dates, in fewer spellings and formats than the engine."""

import re
from collections.abc import Iterator
from datetime import datetime, timezone
from typing import Any

from builder.dify.runtime.values import as_text, fail
from builder.engine.language.date_formats import SAYS_UTC
from builder.engine.language.filters.dates import UNIX_TIME, from_unix_time
from builder.engine.language.values import wrong_type
from builder.files.dates import full_year, serial_date

UTC = timezone.utc  # noqa: UP017  Python 3.10 has no other name for it
CODE = r"%-[dmHIMSj]|%:z|%[aAbBdfGHIjLmMpsSuUVwWyYz%]"


class ParsedDate:
    def __init__(self, at: datetime, has_time: bool) -> None:
        self.at, self.has_time = at, has_time

    def __iter__(self) -> Iterator[Any]:
        return iter((self.at, self.has_time))

    def text(self) -> str:
        return self.at.isoformat() if self.has_time else self.at.date().isoformat()


def time_now() -> str:
    return datetime.now(UTC).replace(microsecond=0).isoformat()


def parsed(text: str, layout: str) -> ParsedDate | None:
    try:
        return ParsedDate(datetime.strptime(text, layout), bool(re.search("%[HIMSXc]", layout)))  # noqa: DTZ007
    except ValueError:
        return None


def possible_dates(text: str) -> dict[str, Any]:
    """Returns the date for each order of day and month that fits."""
    text = " ".join(text.split())
    if re.fullmatch(r"[0-9]{4}-[0-9]{2}-[0-9]{2}([T ][0-9]{2}[0-9:.+Z-]*)?", text):
        iso = ParsedDate(datetime.fromisoformat(text.replace("Z", "+00:00")), len(text) > 10)
        return dict.fromkeys(("day", "month"), iso)
    if serial := serial_date(text):
        return dict.fromkeys(("day", "month"), serial)
    text = re.sub(r" (GMT|UTC)$", " +0000", re.sub(r"(?<=[0-9])(st|nd|rd|th)\b|,", "", text))
    certain = ["%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y", "%d-%b-%Y", "%d %B %Y", "%d %b %Y", "%B %d %Y", "%b %d %Y"]
    clocks = [" %H:%M", " %H:%M:%S", " %I:%M %p", " %H:%M:%S %z"] if ":" in text else [""]
    readings = {}
    for order, start in (("day", "%d/%m/"), ("month", "%m/%d/")):
        days = [start + "%Y", start.replace("/", "-") + "%Y", "%a %d %b %Y", *certain]
        readings[order] = next(filter(None, [parsed(text, day + clock) for day in days for clock in clocks]), None)
    return {order: found for order, found in readings.items() if found}


def read_moment(value: Any) -> ParsedDate:
    text = as_text(value).strip()
    if UNIX_TIME.fullmatch(text):
        return ParsedDate(from_unix_time(text, None), True)
    meant: list[ParsedDate] = list(possible_dates(text).values())
    if not meant:
        raise wrong_type("a date such as 2026-03-31", value)
    if meant[0].at != meant[-1].at:
        fail(f"In {value!r} the day or the month could be first. Say which with parse_date.")
    return meant[0]


def in_codes(format: str) -> str:
    """Accepts only a format that is in the basic codes already."""
    if "%" not in format or re.search(r"%|\b(YYYY|yyyy|YY|MM|DD|dd|HH|mm|ss)\b", re.sub(CODE, " ", format)):
        fail(f"The date format {format!r} needs plain codes in Dify, such as %d/%m/%Y.")
    return format


def read_date(text: str, format: str, century: int | None = None) -> ParsedDate | None:
    codes = [re.sub("^%[-:]", "%", part).replace("%L", "%f") for part in re.findall(f"{CODE}|[^%]+", in_codes(format))]
    found = parsed(text, "".join(codes))
    if found and "%y" in codes:
        year = found.at.year % 100
        found.at = found.at.replace(year=full_year(year) if century is None else century + year)
    if found and SAYS_UTC.search(format):
        found.at = found.at.replace(tzinfo=found.at.tzinfo or UTC)
    return found
