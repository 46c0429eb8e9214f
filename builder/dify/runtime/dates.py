"""Dates as people write them, and the filters on dates. A moment is a datetime, and whether it has a time of day."""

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
    """The moment under each order of day and month that fits."""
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
        days = [start + "%Y", start.replace("/", "-") + "%Y", start + "%y", "%a %d %b %Y", *certain]
        readings[order] = next(filter(None, [parsed(text, day + clock) for day in days for clock in clocks]), None)
    return {order: found for order, found in readings.items() if found}


def moment(value: Any) -> tuple[datetime, bool]:
    meant = list(date_readings(as_text(value)).values())
    if meant and meant[0] != meant[-1]:
        fail(f"In {value!r} the day or the month could be first. Say which with parse_date.")
    return meant[0] if meant else wrong_type("a date such as 2026-03-31", value)


def moment_or_clock(value: Any) -> datetime:
    text = as_text(value).strip()
    return (parsed(text, "%H:%M") or parsed(text, "%H:%M:%S") or moment(value))[0]


def zoned(at: datetime, assume: Any = UTC) -> datetime:
    return at if at.tzinfo else at.replace(tzinfo=assume)


def zone_named(name: str) -> Any:
    offset = re.fullmatch(r"(?:UTC|GMT)? ?([+-])([0-9]{1,2})(?::?([0-9]{2}))?", name)
    if offset:
        return timezone(int(offset[1] + "1") * timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0)))
    return UTC if name.upper() in ("UTC", "GMT", "Z") else ZoneInfo(name)


def do_parse_date(value: Any, format: str | None = None) -> str | None:
    if is_empty(value):
        return None
    found = moment(value) if format is None else parsed(need_text(value).strip(), format)
    return iso_text(*found) if found else wrong_type(f"a date written as {format}", value)


def do_format_date(value: Any, format: str = "%Y-%m-%d") -> str:
    at, parts = moment_or_clock(value), re.findall(r"%-[dmHIMSj]|%.?|[^%]+", format)
    return "".join([str(int(at.strftime("%" + p[2]))) if p[:2] == "%-" else at.strftime(p) for p in parts])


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
    return None if end is None else (moment(end)[0].date() - moment(start)[0].date()).days


def do_hours_between(start: Any, end: Any) -> Any:
    if end is None:
        return None
    first, second = moment_or_clock(start), moment_or_clock(end)
    if (first.year == 1900) != (second.year == 1900):
        fail(f"Only one of {start!r} and {end!r} has a date.")
    return calculate((zoned(second) - zoned(first)).total_seconds(), "/", 3600)


def do_weekday(value: Any) -> str:
    return moment(value)[0].strftime("%A")


def do_weekday_number(value: Any) -> int:
    return moment(value)[0].isoweekday()


def do_time_zone(value: Any, zone: str, assume: str = "UTC") -> str:
    return zoned(moment(value)[0], zone_named(need_text(assume))).astimezone(zone_named(need_text(zone))).isoformat()
