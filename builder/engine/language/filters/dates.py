"""Defines the date filters. Between steps a date is ISO text, such as 2026-03-01 or 2026-03-01T09:30:00+01:00."""

import calendar
import re
from datetime import UTC, datetime, timedelta, tzinfo

from builder.engine.errors import StepError
from builder.engine.language.date_formats import need_zone, read_date, write_date
from builder.engine.language.filters.registry import FILTERS
from builder.engine.language.text_order import day_or_month
from builder.engine.language.values import (
    calculate,
    is_empty,
    need_list,
    need_number,
    need_text,
    need_whole,
    wrong_type,
)
from builder.files import dates
from builder.files.dates import AmbiguousDate, ParsedDate, date_ambiguity, possible_dates, serial_date
from builder.files.values import as_text, quoted
from contract.shape import Json

MOST_WORKING_DAYS = 100_000

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_UNIX_UNITS = {"s": "seconds", "ms": "milliseconds"}
# From 2001 to 2065, unless the digits spell a date and an hour.
UNIX_TIME = re.compile(r"(?!(19|20)[0-9]{2}(0[1-9]|1[0-2])[0-3][0-9][0-2][0-9]$)[12][0-9]{9}([0-9]{3}|\.[0-9]+)?")
_MILLISECONDS_FROM = 10**11  # as seconds, that is the year 5138


def read_moment(value: Json) -> ParsedDate:
    """Reads a date in any unambiguous spelling."""
    text = as_text(value).strip()
    if UNIX_TIME.fullmatch(text):
        return ParsedDate(from_unix_time(text, None), has_time=True)
    meant = set(possible_dates(text).values()) if isinstance(value, str) or serial_date(text) else set()
    if len(meant) > 1:
        raise day_or_month(text)
    if meant:
        return meant.pop()
    if doubt := date_ambiguity(text):
        raise _doubted(text, doubt)
    if re.fullmatch(r"-?[0-9]{6,}", text):
        fix = "Read Unix time with from_unix_time, and other digits with a format, as in parse_date('%Y%m%d')."
        raise StepError("wrong_type", f"Expected a date, but got {text}. {fix}")
    raise wrong_type("a date such as 2026-03-31", value)


def _doubted(text: str, doubt: str) -> StepError:
    fix = " Write parse_date('%d/%m/%y', century=2000), with your format." if "century" in doubt else ""
    return StepError("wrong_type", f"{quoted(text)} {doubt}{fix}")


def _is_clock(value: Json) -> bool:
    return isinstance(value, str) and re.fullmatch(r"\s*[0-9]{1,2}(:[0-9]{2}){1,2}\s*", value) is not None


def _moment_or_clock(value: Json) -> ParsedDate:
    """Reads a date, or a bare time of day, which is put on a fixed day."""
    clock = possible_dates(f"1900-01-01 {value}") if _is_clock(value) else {}
    return clock.get("day") or read_moment(value)


def _zone(name: Json) -> tzinfo:
    if zone := dates.time_zone(need_text(name)):
        return zone
    raise wrong_type("a time zone such as Europe/Berlin or +05:30", name)


def _duration(count: float, unit: str) -> timedelta:
    if unit not in _UNIX_UNITS:
        raise wrong_type("the unit 's' or 'ms'", unit)
    return timedelta(**{_UNIX_UNITS[unit]: count})


def from_unix_time(value: Json, unit: str | None) -> datetime:
    count = need_number(value)
    return _EPOCH + _duration(count, unit or ("ms" if abs(count) >= _MILLISECONDS_FROM else "s"))


@FILTERS.add("parse_date")
def do_parse_date(value: Json, format: str | None = None, century: int | None = None) -> str | None:
    """A date as ISO text. Give a format such as 'DD/MM/YY' or '%d/%m/%y' if in doubt, and a century such as 1900."""
    if is_empty(value):
        return None
    if century is not None and (format is None or century not in range(100, 10_000, 100)):
        raise wrong_type("a format, and a century such as 1900 or 2000", century)
    if format is None:
        return read_moment(value).text()
    if format == "%s":
        return do_from_unix_time(value)
    try:
        moment = read_date(need_text(value).strip(), format, century)
    except AmbiguousDate as doubt:
        raise _doubted(need_text(value), str(doubt)) from None
    if moment is None:
        raise wrong_type(f"a date written as {format}", value)
    return moment.text()


@FILTERS.add("format_date", "strftime", keeps_null=True)
def do_format_date(value: Json, format: str = "%Y-%m-%d") -> str:
    """A date in a format such as '%d %B %Y' or 'DD/MM/YYYY'; %-d is the day without its zero."""
    return write_date(_moment_or_clock(value).at, format)


@FILTERS.add("from_unix_time")
def do_from_unix_time(value: Json, unit: str | None = None) -> str | None:
    """The time, in UTC, of a count of seconds ('s') or milliseconds ('ms') since 1970; 12 digits or more are 'ms'."""
    return None if is_empty(value) else from_unix_time(value, unit).isoformat()


@FILTERS.add("unix_time", keeps_null=True)
def do_unix_time(value: Json, unit: str = "s") -> int:
    """A time that names its zone, as whole seconds ('s') or milliseconds ('ms') since 1970."""
    return (need_zone(read_moment(value).at, "Unix time") - _EPOCH) // _duration(1, unit)


@FILTERS.add("add_days", keeps_null=True)
def do_add_days(value: Json, days: int) -> str:
    """The date some days later, or earlier if they are negative."""
    at, has_time = read_moment(value)
    return ParsedDate(at + timedelta(days=need_whole(days)), has_time).text()


@FILTERS.add("add_months", keeps_null=True)
def do_add_months(value: Json, months: int) -> str:
    """The date some months later; a day that the month lacks becomes its last."""
    at, has_time = read_moment(value)
    year, month = divmod(at.year * 12 + at.month - 1 + need_whole(months), 12)
    day = min(at.day, calendar.monthrange(year, month + 1)[1])
    return ParsedDate(at.replace(year=year, month=month + 1, day=day), has_time).text()


@FILTERS.add("add_working_days", keeps_null=True)
def do_add_working_days(value: Json, days: int, holidays: Json = None) -> str:
    """The date some working days later, passing over Saturdays, Sundays and a list of holidays."""
    (at, has_time), days = read_moment(value), need_whole(days)
    if abs(days) > MOST_WORKING_DAYS:
        raise wrong_type(f"at most {MOST_WORKING_DAYS:,} days", days)
    closed = {read_moment(holiday).at.date() for holiday in need_list(holidays or [])}
    step = timedelta(days=1 if days > 0 else -1)
    for _ in range(abs(days)):
        at += step
        while at.isoweekday() > 5 or at.date() in closed:
            at += step
    return ParsedDate(at, has_time).text()


@FILTERS.add("add_hours", keeps_null=True)
def do_add_hours(value: Json, hours: float) -> str:
    """The time some hours later."""
    return (read_moment(value).at + timedelta(hours=need_number(hours))).isoformat()


@FILTERS.add("add_minutes", keeps_null=True)
def do_add_minutes(value: Json, minutes: float) -> str:
    """The time some minutes later."""
    return (read_moment(value).at + timedelta(minutes=need_number(minutes))).isoformat()


@FILTERS.add("days_between", keeps_null=True)
def do_days_between(start: Json, end: Json) -> int | None:
    """Calendar days from this date to `end`; negative if `end` is earlier."""
    if end is None:
        return None
    first, second = read_moment(start).at, read_moment(end).at
    if first.tzinfo and second.tzinfo:
        second = second.astimezone(first.tzinfo)
    return (second.date() - first.date()).days


@FILTERS.add("hours_between", keeps_null=True)
def do_hours_between(start: Json, end: Json) -> Json:
    """Hours from this time to `end`. Both may be times of day, such as 09:30."""
    if end is None:
        return None
    first, second = _moment_or_clock(start).at, _moment_or_clock(end).at
    if _is_clock(start) != _is_clock(end):
        raise StepError("wrong_type", f"Only one of {quoted(start)} and {quoted(end)} has a date.")
    if first.tzinfo or second.tzinfo:
        first, second = need_zone(first, "hours_between"), need_zone(second, "hours_between")
    return calculate((second - first).total_seconds(), "/", 3600)


@FILTERS.add("weekday", keeps_null=True)
def do_weekday(value: Json) -> str:
    """The day's English name, such as Monday."""
    return ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")[
        read_moment(value).at.weekday()
    ]


@FILTERS.add("weekday_number", keeps_null=True)
def do_weekday_number(value: Json) -> int:
    """1 for Monday, up to 7 for Sunday."""
    return read_moment(value).at.isoweekday()


@FILTERS.add("time_zone", keeps_null=True)
def do_time_zone(value: Json, zone: str, assume: str | None = None) -> str:
    """The same moment in a zone such as 'Asia/Kolkata' or '+05:30'; for a time with no zone, `assume` names it."""
    at, target = read_moment(value).at, _zone(zone)
    if assume is not None:
        assumed = _zone(assume)
        at = at.replace(tzinfo=at.tzinfo or assumed)
    return need_zone(at, "time_zone").astimezone(target).isoformat()
