"""Parses dates as people and spreadsheets write them."""

import re
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from typing import Literal, NamedTuple, TypeAlias
from zoneinfo import ZoneInfo

Order: TypeAlias = Literal["day", "month"]
ORDERS: tuple[Order, ...] = ("day", "month")

# A two-digit year is in this century if it is at most NEAR_YEARS ahead, and in the last century if it is more
# than FAR_YEARS ahead. Anything between is ambiguous.
NEAR_YEARS = 5
FAR_YEARS = 20

_MONTHS = "january february march april may june july august september october november december"
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday"
MONTHS = {name[:cut]: at for at, name in enumerate(_MONTHS.split(), 1) for cut in (3, None)} | {"sept": 9}
WEEKDAYS = {name[:cut]: at for at, name in enumerate(_WEEKDAYS.split(), 1) for cut in (3, None)}
WEEKDAYS |= {"tues": 2, "thur": 4, "thurs": 4}

CLOCK = (
    r"(?P<hour>\d{1,2})(?::(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d)(?:[.,](?P<part>\d+))?)?|(?= ?[ap]\.?m))"
    r"(?: ?(?P<half>[ap])\.?m\b\.?)?"
)
_ISO = re.compile(
    r"(?:\d{4}-\d\d-\d\d|\d{8}(?=T))([T ]\d\d(?::?\d\d){0,2}(?:[.,]\d+)?(?:Z|[+-]\d\d(?::?\d\d)?)?)?",
    re.ASCII | re.IGNORECASE,
)
_SERIAL = re.compile(r"[2-6][0-9]{4}([.,][0-9]+)?")  # Spreadsheet day numbers from 1954 to 2091.
_DAY_ZERO = datetime(1899, 12, 30)  # noqa: DTZ001
_OFFSET = re.compile(r"(?:UTC|GMT)? ?([+-])([01]?[0-9])(?::?([0-5][0-9]))?", re.IGNORECASE)
_WEEKDAY, _MONTH = rf"(?:(?:{'|'.join(WEEKDAYS)})\.?,? )?", rf"(?P<month>{'|'.join(MONTHS)})\.?"
_DAY, _YEAR = r"(?P<day>\d{1,2})(?:st|nd|rd|th|\.)?", r"(?P<year>\d{4}|\d\d)"
_ZONE = r"(?:(?(second) ?| )(?P<zone>\D.*))?"  # 10:00-11:00 is a time range, not an offset.
_YEAR_LAST = re.compile(r"^(\w{3} \w{3} \d\d?)( \d\d:\d\d:\d\d(?: \S+)?)( \d{4})$")  # Logs put the year last.
_SPELLINGS = [
    re.compile(rf"{_WEEKDAY}{day}(?:(?:[T:]|,? (?:at )?){CLOCK}{_ZONE})?", re.ASCII | re.IGNORECASE)
    for day in (
        rf"(?P<day>\d{{1,2}})(?P<mark>[-/.])(?P<month>\d{{1,2}})(?P=mark)(?!(?<=-)\d\d\b){_YEAR}",
        r"(?P<year>\d{4})(?P<by>[-/.])(?P<month>\d{1,2})(?P=by)(?P<day>\d{1,2})",
        rf"{_DAY}(?: of |[-/ ]){_MONTH}(?:, |[-/ ]){_YEAR}",
        rf"(?P<day>\d\d){_MONTH}(?P<year>(?:19|20)\d\d)",
        rf"{_MONTH} {_DAY}(?:, ?| )(?P<year>\d{{4}})",
        r"(?P<year>\d{4})年(?P<month>\d{1,2})月(?P<day>\d{1,2})日",
    )
]


class ParsedDate(NamedTuple):
    at: datetime
    has_time: bool

    def text(self) -> str:
        return self.at.isoformat() if self.has_time else self.at.date().isoformat()


class AmbiguousDate(ValueError):
    """The date's century or time zone is unknown. The message is meant to follow the quoted date."""


def time_zone(name: str) -> tzinfo | None:
    """Parses UTC, an offset such as +05:30, or a name from the time zone database."""
    if name.upper() in ("UTC", "UT", "GMT", "Z"):
        return UTC
    if offset := _OFFSET.fullmatch(name):
        shift = timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0))
        return timezone(-shift if offset[1] == "-" else shift)
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        return None


def parse_zone(name: str) -> tzinfo:
    """Parses the zone after a time. Abbreviations are refused, since CST means Chicago, Havana or Beijing."""
    zone = time_zone(name.strip("[]()"))
    if zone is None or (isinstance(zone, ZoneInfo) and "/" not in name):
        raise AmbiguousDate(f"is in the zone {name}, which is not known. Write an offset such as -05:00 in its place.")
    return zone


def full_year(year: int) -> int:
    """Expands a two-digit year."""
    ahead = 2000 + year - datetime.now(UTC).year
    if NEAR_YEARS < ahead <= FAR_YEARS:
        raise AmbiguousDate(f"could be in the year {1900 + year} or {2000 + year}. Give the century.")
    return year + (2000 if ahead <= NEAR_YEARS else 1900)


def clock_hour(clock: re.Match[str]) -> int:
    """Returns the 24-hour clock hour of a CLOCK match."""
    hour, half = int(clock["hour"]), clock["half"]
    return hour % 12 + 12 * (half in "pP") if half and hour <= 12 else hour


def iso_date(text: str) -> ParsedDate | None:
    iso = _ISO.fullmatch(text)
    try:
        return ParsedDate(datetime.fromisoformat(text.upper()), iso[1] is not None) if iso else None
    except ValueError:
        return None


def serial_date(text: str) -> ParsedDate | None:
    """Parses a spreadsheet's day number, such as 46023."""
    if not _SERIAL.fullmatch(text := text.strip()):
        return None
    days = float(text.replace(",", "."))
    return ParsedDate(_DAY_ZERO + timedelta(seconds=round(days * 86_400)), not days.is_integer())


def possible_dates(text: str) -> dict[Order, ParsedDate]:
    """Returns the date under each order of day and month in which the text is valid."""
    if serial := serial_date(text):
        return dict.fromkeys(ORDERS, serial)
    try:
        return _parse_date(text)
    except AmbiguousDate:
        return {}


def date_ambiguity(text: str) -> str | None:
    """Explains why a date cannot be read, if its century or zone is the cause."""
    try:
        _parse_date(text)
    except AmbiguousDate as doubt:
        return str(doubt)
    return None


def _parse_date(text: str) -> dict[Order, ParsedDate]:
    """Works like `possible_dates`, but ignores day numbers and raises AmbiguousDate."""
    if iso := iso_date(text):
        return dict.fromkeys(ORDERS, iso)
    text = _YEAR_LAST.sub(r"\1\3\2", " ".join(text.split()))
    found = next(filter(None, (spelling.fullmatch(text) for spelling in _SPELLINGS)), None)
    if found is None:
        return {}
    day, month = int(found["day"]), MONTHS.get(found["month"].lower()) or int(found["month"])
    may_swap = found.re is _SPELLINGS[0] and found["mark"] != "."
    first = _build_date(found, month, day)
    readings = zip(ORDERS, (first, _build_date(found, day, month) if may_swap else first), strict=True)
    return {order: moment for order, moment in readings if moment}


def _build_date(found: re.Match[str], month: int, day: int) -> ParsedDate | None:
    year, clock = int(found["year"]), [0, 0, 0, 0]
    if found["hour"]:
        microsecond = (found["part"] or "").ljust(6, "0")[:6]
        clock = [clock_hour(found), int(found["minute"] or 0), int(found["second"] or 0), int(microsecond)]
    is_short = len(found["year"]) == 2
    try:
        at = datetime(2000 + year if is_short else year, month, day, clock[0], clock[1], clock[2], clock[3])  # noqa: DTZ001
    except ValueError:
        return None
    if is_short:
        at = at.replace(year=full_year(year))
    if found["zone"]:  # Drop a name that follows an offset, as in +0100 (CET) or +01:00[Europe/Paris].
        at = at.replace(tzinfo=parse_zone(re.sub(r"(?<=\w) ?(\(.*\)|\[.*\]|(?<=\d )[A-Z]+)$", "", found["zone"])))
        at = at.replace(tzinfo=timezone(at.utcoffset() or timedelta()))
    return ParsedDate(at, found["hour"] is not None)
