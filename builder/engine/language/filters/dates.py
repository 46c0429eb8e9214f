"""Filters on dates and times, which are ISO text between steps: 2026-03-01, or 2026-03-01T09:30:00+01:00."""

import calendar
import re
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

from builder.engine.faults import StepError
from builder.engine.language.filters.registry import FILTERS
from builder.engine.language.values import (
    calculate,
    is_empty,
    need_list,
    need_number,
    need_text,
    need_whole,
    wrong_type,
)
from builder.files.cells import as_text, quoted
from builder.files.dates import Moment, parsed, serial_date, written_date
from contract.shape import Json

MOST_WORKING_DAYS = 100_000

_OFFSET = re.compile(r"(?:UTC|GMT)? ?([+-])([0-9]{1,2})(?::?([0-9]{2}))?")


def _moment(value: Json) -> Moment:
    """A date in any spelling that leaves no doubt."""
    if not isinstance(value, str) and serial_date(as_text(value)) is None:
        raise wrong_type("a date", value)
    text = as_text(value).strip()
    meant = set(written_date(text).values())
    if len(meant) > 1:
        mark, year = "/" if "/" in text else "-", "%Y" if re.search("[0-9]{4}", text) else "%y"
        fix = f"parse_date('{mark.join(('%d', '%m', year))}')"
        raise StepError("wrong_type", f"In {quoted(value)} the day or the month could be first. Say which: {fix}.")
    if not meant:
        raise wrong_type("a date such as 2026-03-31", value)
    return meant.pop()


def _moment_or_clock(value: Json) -> Moment:
    """A date, or a bare time of day, which falls on one fixed day."""
    if isinstance(value, str) and re.fullmatch(r"\s*[0-9]{1,2}(:[0-9]{2}){1,2}\s*", value):
        return parsed(value.strip(), "%H:%M:%S" if value.count(":") == 2 else "%H:%M") or _moment(value)
    return _moment(value)


def _zone(name: str) -> tzinfo:
    if name.upper() in ("UTC", "GMT", "Z"):
        return UTC
    try:
        if offset := _OFFSET.fullmatch(name):
            shift = timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0))
            return timezone(-shift if offset[1] == "-" else shift)
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise wrong_type("a time zone such as Europe/Berlin or +05:30", name) from None


def _zoned(at: datetime, assume: tzinfo = UTC) -> datetime:
    return at if at.tzinfo else at.replace(tzinfo=assume)


@FILTERS.add("parse_date")
def parse_date(value: Json, format: str | None = None) -> str | None:
    """A date as ISO text. Give a format such as '%d/%m/%Y %H:%M' where day and month could be swapped."""
    if is_empty(value):
        return None
    moment = _moment(value) if format is None else parsed(need_text(value).strip(), format)
    if moment is None:
        raise wrong_type(f"a date written as {format}", value)
    return moment.text()


@FILTERS.add("format_date", "strftime", keeps_null=True)
def format_date(value: Json, format: str = "%Y-%m-%d") -> str:
    """A date in a format such as '%d %B %Y' or '%Y-%m'; %-d is the day without its zero."""
    at = _moment_or_clock(value).at

    def unpadded(code: re.Match[str]) -> str:  # not every system's strftime has these
        return str(int(at.strftime(f"%{code[1]}"))) if code[1] else code[0]

    return at.strftime(re.sub(r"%%|%-([dmHIMSj])", unpadded, format))


@FILTERS.add("add_days", keeps_null=True)
def add_days(value: Json, days: int) -> str:
    """The date some days later, or earlier if they are negative."""
    at, has_time = _moment(value)
    return Moment(at + timedelta(days=need_whole(days)), has_time).text()


@FILTERS.add("add_months", keeps_null=True)
def add_months(value: Json, months: int) -> str:
    """The date some months later; a day that the month lacks becomes its last."""
    at, has_time = _moment(value)
    year, month = divmod(at.year * 12 + at.month - 1 + need_whole(months), 12)
    day = min(at.day, calendar.monthrange(year, month + 1)[1])
    return Moment(at.replace(year=year, month=month + 1, day=day), has_time).text()


@FILTERS.add("add_working_days", keeps_null=True)
def add_working_days(value: Json, days: int, holidays: Json = None) -> str:
    """The date some working days later, passing over Saturdays, Sundays and a list of holidays."""
    (at, has_time), days = _moment(value), need_whole(days)
    if abs(days) > MOST_WORKING_DAYS:
        raise wrong_type(f"at most {MOST_WORKING_DAYS:,} days", days)
    closed = {_moment(holiday).at.date() for holiday in need_list(holidays or [])}
    step = timedelta(days=1 if days > 0 else -1)
    for _ in range(abs(days)):
        at += step
        while at.isoweekday() > 5 or at.date() in closed:
            at += step
    return Moment(at, has_time).text()


@FILTERS.add("add_hours", keeps_null=True)
def add_hours(value: Json, hours: float) -> str:
    """The time some hours later."""
    return (_moment(value).at + timedelta(hours=need_number(hours))).isoformat()


@FILTERS.add("add_minutes", keeps_null=True)
def add_minutes(value: Json, minutes: float) -> str:
    """The time some minutes later."""
    return (_moment(value).at + timedelta(minutes=need_number(minutes))).isoformat()


@FILTERS.add("days_between", keeps_null=True)
def days_between(start: Json, end: Json) -> int | None:
    """Calendar days from this date to `end`; negative if `end` is earlier."""
    return None if end is None else (_moment(end).at.date() - _moment(start).at.date()).days


@FILTERS.add("hours_between", keeps_null=True)
def hours_between(start: Json, end: Json) -> Json:
    """Hours from this time to `end`. Both may be times of day, such as 09:30."""
    if end is None:
        return None
    first, second = _moment_or_clock(start).at, _moment_or_clock(end).at
    if (first.year == 1900) != (second.year == 1900) and min(len(str(start)), len(str(end))) <= len("00:00:00"):
        raise StepError("wrong_type", f"Only one of {quoted(start)} and {quoted(end)} has a date.")
    return calculate((_zoned(second) - _zoned(first)).total_seconds(), "/", 3600)


@FILTERS.add("weekday", keeps_null=True)
def weekday(value: Json) -> str:
    """The day's English name, such as Monday."""
    return ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")[_moment(value).at.weekday()]


@FILTERS.add("weekday_number", keeps_null=True)
def weekday_number(value: Json) -> int:
    """1 for Monday, up to 7 for Sunday."""
    return _moment(value).at.isoweekday()


@FILTERS.add("time_zone", keeps_null=True)
def time_zone(value: Json, zone: str, assume: str = "UTC") -> str:
    """The same moment in a zone such as 'Asia/Kolkata' or '+05:30'; a time with no zone is taken to be in `assume`."""
    return _zoned(_moment(value).at, _zone(need_text(assume))).astimezone(_zone(need_text(zone))).isoformat()
