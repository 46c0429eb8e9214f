"""Reads dates and implements the date filters. A moment is a pair: a datetime, and whether it has a time of day."""

import calendar
import re
from datetime import datetime, timedelta, timezone
from typing import Any
from zoneinfo import ZoneInfo

from builder.dify.runtime.values import (
    as_text,
    calculate,
    fail,
    is_empty,
    need_list,
    need_number,
    need_text,
    need_whole,
    wrong_type,
)

UTC = timezone.utc  # noqa: UP017  Python 3.10 has no other name for it
PER_SECOND = {"s": 1, "ms": 1000}
CODE = r"%-[dmHIMSj]|%:z|%[aAbBdfGHIjLmMpsSuUVwWyYz%]"
SAYS_UTC = r"(%[MSfL]Z|\.000Z|\bUTC|\bGMT)$"


def time_now() -> str:
    return datetime.now(UTC).replace(microsecond=0).isoformat()


def iso_text(at: datetime, has_time: bool) -> str:
    return at.isoformat() if has_time else at.date().isoformat()


def parsed(text: str, layout: str) -> Any:
    try:
        return datetime.strptime(text, layout), bool(re.search("%[HIMSXc]", layout))  # noqa: DTZ007
    except ValueError:
        return None


def date_readings(text: str) -> dict[str, Any]:
    """Returns the moment for each order of day and month that fits."""
    text = " ".join(text.split())
    if re.fullmatch(r"[0-9]{4}-[0-9]{2}-[0-9]{2}([T ][0-9:.+Z-]+)?", text):
        return dict.fromkeys(("day", "month"), (datetime.fromisoformat(text.replace("Z", "+00:00")), len(text) > 10))
    if re.fullmatch(r"[2-6][0-9]{4}(\.[0-9]+)?", text):  # days, as spreadsheets count them
        at = datetime.fromisoformat("1899-12-30") + timedelta(seconds=round(float(text) * 86_400))
        return dict.fromkeys(("day", "month"), (at, not float(text).is_integer()))
    text = re.sub(r" (GMT|UTC)$", " +0000", re.sub(r"(?<=[0-9])(st|nd|rd|th)\b|,", "", text))
    certain = ["%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y", "%d-%b-%Y", "%d %B %Y", "%d %b %Y", "%B %d %Y", "%b %d %Y"]
    clocks = [" %H:%M", " %H:%M:%S", " %I:%M %p", " %H:%M:%S %z"] if ":" in text else [""]
    readings = {}
    for order, start in (("day", "%d/%m/"), ("month", "%m/%d/")):
        days = [start + "%Y", start.replace("/", "-") + "%Y", "%a %d %b %Y", *certain]
        readings[order] = next(filter(None, [parsed(text, day + clock) for day in days for clock in clocks]), None)
    return {order: found for order, found in readings.items() if found}


def moment(value: Any) -> tuple[datetime, bool]:
    text = as_text(value).strip()
    if re.fullmatch(r"(?!(19|20)[0-9]{2}(0[1-9]|1[0-2])[0-3][0-9][0-2][0-9]$)[12][0-9]{9}([0-9]{3}|\.[0-9]+)?", text):
        return from_unix_time(text, None), True
    meant: list[tuple[datetime, bool]] = list(date_readings(text).values())
    if meant and meant[0] != meant[-1]:
        fail(f"In {value!r} the day or the month could be first. Say which with parse_date.")
    return meant[0] if meant else wrong_type("a date such as 2026-03-31", value)


def from_unix_time(value: Any, unit: str | None) -> datetime:
    count = need_number(value)
    seconds = count / PER_SECOND[unit or ("ms" if abs(count) >= 10**11 else "s")]
    return datetime(1970, 1, 1, tzinfo=UTC) + timedelta(seconds=seconds)


def moment_or_clock(value: Any) -> datetime:
    text = as_text(value).strip()
    return (parsed(text, "%H:%M") or parsed(text, "%H:%M:%S") or moment(value))[0]


def zoned(at: datetime) -> datetime:
    return at if at.tzinfo else fail(f"{at.isoformat()} names no time zone.")


def format_parts(format: str) -> list[str]:
    """Splits a date format into its codes and the texts between them."""
    if "%" not in format or re.search(r"%|\b(YYYY|yyyy|YY|MM|DD|dd|HH|mm|ss)\b", re.sub(CODE, " ", format)):
        fail(f"The date format {format!r} needs plain codes in Dify, such as %d/%m/%Y.")
    return re.findall(f"{CODE}|[^%]+", format)


def zone_named(name: str) -> Any:
    offset = re.fullmatch(r"(?:UTC|GMT)? ?([+-])([0-9]{1,2})(?::?([0-9]{2}))?", name)
    if offset:
        return timezone(int(offset[1] + "1") * timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0)))
    return UTC if name.upper() in ("UTC", "GMT", "Z") else ZoneInfo(name)


def do_parse_date(value: Any, format: str | None = None, century: int | None = None) -> str | None:
    if is_empty(value):
        return None
    if century is not None and (format is None or century % 100):
        wrong_type("a format, and a century such as 1900", century)
    if format is None or format == "%s":
        return do_from_unix_time(value) if format else iso_text(*moment(value))
    codes = [re.sub("^%[-:]", "%", part).replace("%L", "%f") for part in format_parts(format)]
    at, has_time = parsed(need_text(value).strip(), "".join(codes)) or wrong_type(f"a date as {format}", value)
    if "%y" in codes:
        ahead = 2000 + at.year % 100 - datetime.now(UTC).year
        if century is None and 5 < ahead <= 20:
            fail(f"{value!r} could be in either of two centuries. Give the century.")
        at = at.replace(year=(century or (2000 if ahead <= 5 else 1900)) + at.year % 100)
    return iso_text(at.replace(tzinfo=at.tzinfo or UTC) if re.search(SAYS_UTC, format) else at, has_time)


def do_format_date(value: Any, format: str = "%Y-%m-%d") -> str:
    at, text = moment_or_clock(value), ""
    at = at.astimezone(UTC) if at.tzinfo and re.search(SAYS_UTC, format) else at
    for part in format_parts(format):
        if part == "%s":
            text += str(do_unix_time(at.isoformat()))
        elif part in ("%z", "%:z"):
            offset = zoned(at).strftime("%z")
            text += offset[:3] + part[1:-1] + offset[3:]
        elif part.startswith("%-"):
            text += str(int(at.strftime("%" + part[2])))
        else:
            text += at.strftime("%f")[:3] if part == "%L" else at.strftime(part)
    return text


def do_from_unix_time(value: Any, unit: str | None = None) -> str | None:
    return None if is_empty(value) else from_unix_time(value, unit).isoformat()


def do_unix_time(value: Any, unit: str = "s") -> int:
    since = zoned(moment(value)[0]) - from_unix_time(0, "s")
    return ((since.days * 86_400 + since.seconds) * 10**6 + since.microseconds) * PER_SECOND[unit] // 10**6


def do_add_days(value: Any, days: int) -> str:
    at, has_time = moment(value)
    return iso_text(at + timedelta(days=need_whole(days)), has_time)


def do_add_months(value: Any, months: int) -> str:
    at, has_time = moment(value)
    year, month = divmod(at.year * 12 + at.month - 1 + need_whole(months), 12)
    day = min(at.day, calendar.monthrange(year, month + 1)[1])
    return iso_text(at.replace(year=year, month=month + 1, day=day), has_time)


def do_add_working_days(value: Any, days: int, holidays: Any = None) -> str:
    (at, has_time), days = moment(value), need_whole(days)
    closed = [moment(holiday)[0].date() for holiday in need_list(holidays or [])]
    step = timedelta(days=1 if days > 0 else -1)
    for _ in range(abs(days)):
        at += step
        while at.isoweekday() > 5 or at.date() in closed:
            at += step
    return iso_text(at, has_time)


def do_add_hours(value: Any, hours: float) -> str:
    return (moment(value)[0] + timedelta(hours=need_number(hours))).isoformat()


def do_add_minutes(value: Any, minutes: float) -> str:
    return (moment(value)[0] + timedelta(minutes=need_number(minutes))).isoformat()


def do_days_between(start: Any, end: Any) -> int | None:
    if end is None:
        return None
    first, second = moment(start)[0], moment(end)[0]
    return ((second.astimezone(first.tzinfo) if first.tzinfo and second.tzinfo else second).date() - first.date()).days


def do_hours_between(start: Any, end: Any) -> Any:
    if end is None:
        return None
    first, second = moment_or_clock(start), moment_or_clock(end)
    if (first.year == 1900) != (second.year == 1900):
        fail(f"Only one of {start!r} and {end!r} has a date.")
    if first.tzinfo or second.tzinfo:
        first, second = zoned(first), zoned(second)
    return calculate((second - first).total_seconds(), "/", 3600)


def do_weekday(value: Any) -> str:
    return moment(value)[0].strftime("%A")


def do_weekday_number(value: Any) -> int:
    return moment(value)[0].isoweekday()


def do_time_zone(value: Any, zone: str, assume: str | None = None) -> str:
    at = moment(value)[0]
    at = at if at.tzinfo or assume is None else at.replace(tzinfo=zone_named(need_text(assume)))
    return zoned(at).astimezone(zone_named(need_text(zone))).isoformat()
