"""Orders text: by its value if it is a date or a figure, and otherwise in natural alphabetical order."""

import re
import unicodedata
from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from datetime import UTC, datetime
from functools import lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

from builder.engine.errors import StepError
from builder.engine.language.date_formats import SAY_THE_ZONE
from builder.engine.language.values import as_number, describe
from builder.files.dates import (
    CLOCK,
    MONTHS,
    ORDERS,
    WEEKDAYS,
    Order,
    ParsedDate,
    clock_hour,
    date_ambiguity,
    iso_date,
    possible_dates,
)
from builder.files.numbers import MARKS, Number, parse_number, plain_number
from builder.files.values import as_text, quoted

LONGEST_VALUE = 80
TEXTS_CACHED = 16_384

# Letters that Unicode does not take apart into a plain letter and an accent.
_PLAIN_LETTERS = str.maketrans(
    dict(zip("øØłŁđĐðÐħĦı", "oOlLdDdDhHi", strict=True))
    | {"ß": "ss", "æ": "ae", "Æ": "AE", "œ": "oe", "Œ": "OE", "þ": "th", "Þ": "Th"}
)
_ACCENTS = re.compile("[\u0300-\u036f]")
_NUMERAL = re.compile("[0-9]+")
_VERSION = re.compile(r"v?((?:0|[1-9]\d*)(?:\.(?:0|[1-9]\d*))+)(?:-([A-Za-z].*))?", re.ASCII)
_RANDOM_ID = re.compile(r"[0-9a-f]{16,}|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-7][0-9a-z]{25}", re.IGNORECASE)

_OTHER_MONTHS = (  # German, French and Spanish ones are only recognised, not read
    "januar|februar|märz|mai|juni|juli|okt|oktober|dez|dezember|janvier|février|mars|avril|juin|juillet|août|septembre"
    "|octobre|novembre|décembre|enero|febrero|marzo|abril|mayo|junio|julio|agosto|septiembre|octubre|noviembre"
    "|diciembre"
)
_MONTH = rf"(?:{'|'.join(MONTHS)}|{_OTHER_MONTHS})\.?"
_LIKE_A_DATE = re.compile(
    rf"\s*(?:(?:{'|'.join(WEEKDAYS)})\.?,? )?(?:(?:1[5-9]\d\d|2[01]\d\d|9999)([-/.])[01]?\d\1[0-3]?\d"
    r"|[0-3]?\d([-/.])[0-3]?\d\2(?:\d\d){1,2}"
    rf"|\d\d?(?:\w\w|\.)?(?: of | de |[-/ ]){_MONTH}(?:(?:, | de |[-/ ])\d+)?"
    r"|[0-3]?\d\.? (?:de )?[^\W\d]{3,}\.? (?:de )?(?:19|20)\d\d"  # in any language
    rf"|{_MONTH}(?:[-/] ?'?| +'?|')\d+(?:\w\w|-\d\d?(?=,))?(?:,? ?\d{{4}})?"
    rf"|\d\d{_MONTH}(?:19|20)\d\d|[0-3]\d\.[01]\d\."
    rf"|\d{{4}}[- ]{_MONTH}(?:[- ]\d\d?)?|\d{{4}}年\d+月(?:\d+日)?|\d\d?/\d\d?)(?:(?:[T:]|,? +(?:at )?)\d.*)?\s*",
    re.IGNORECASE,
)
_SHORT_VERSION = re.compile(r"\d\.\d\d?\.\d\d|\d\d\.\d\.\d\d")  # 1.2.26 is more often a version than a date
_PERIOD = re.compile(
    rf"(?:(?P<month>{'|'.join(MONTHS)})[.,]?[- ]?|(?P<number>0?[1-9]|1[0-2])[-/.]|(?P<kind>[qh])(?P<part>[1-4])[-/ ])"
    r"(?P<year>(?:19|20)\d\d)",
    re.IGNORECASE,
)
_SHORT_QUARTER = re.compile(r"^(?:(Q[1-4]|H[12])(?: ?'|[- ]?FY ?(?:20)?| )|([1-4])Q(?:20)?)(\d\d)$")  # Q1'26, 1Q26
_MONTH_DOT_YEAR = re.compile(r"0[1-9]\.(19|20)\d\d")
_CLOCK = re.compile(  # also the start of a span
    CLOCK.replace(r"\d{1,2}", r"\d{1,4}") + r"(?(half)(?: ?(?:-|\u2013|to) ?\d.*| (?P<zone>[A-Z]{2,4}))?)",
    re.ASCII | re.IGNORECASE,
)
_FIGURE = re.compile(r"(\D{0,5}?[.,]?\d(?:[\d.,'\u2019\s]*\d)?(?:[eE][+-]?\d+)?[-)]?)\s?(\D{0,12}|/\d+)")
_TWO_UNITS = re.compile(r"([0-9]+) ?(d|h|hr|m|min|ft|lb) ?([0-9]+) ?(h|m|min|s|sec|in|oz)")
_UNITS = frozenset(
    """% ‰ ° °C °F k K M B bn mg g kg t lb oz ml cl l L mm cm m km mi ft mile km/h mph m² m2 kB KB MB GB TB KiB MiB GiB
    W kW kWh MWh Hz kHz MHz GHz ms s sec second min minute h hr hour day week month year million billion""".split()  # noqa: SIM905
)
# In a name, 0.25 is a decimal before a unit or after a currency sign. Elsewhere it may number a section or a version.
_DECIMAL = re.compile(
    r"(?<![\d.])(?:(?<=[$€£])|(?=[\d.]+ ?(?:[%\"°]|(?i:[mckµμ]?[mglw]|in|inch|ft|oz|lbs?|[gt]b)\b)))(\d+)\.(\d+)"
)
_THOUSANDS = re.compile(r"(?<![\d,])\d{1,3}(,\d{3})+(?!,?\d)")
_SORT_CODE = re.compile(r"\d\d-\d\d-\d\d")
_NO_VALUE = re.compile(r"#?n\.?/?a\.?|nan|null|none|nil|tb[acd]|unknown|missing|pending|\W*", re.IGNORECASE)


class _Interpretation(NamedTuple):
    """Holds a text's value under each possible reading: an order of day and month, or a decimal mark."""

    kind: str
    readings: Mapping[Any, Any]
    unit: str = ""


def without_accents(text: str) -> str:
    apart = unicodedata.normalize("NFD", text)
    return unicodedata.normalize("NFC", _ACCENTS.sub("", apart)).translate(_PLAIN_LETTERS)


def ranks(values: Sequence[Any], ignore_case: bool, may_mix: bool = False) -> dict[Hashable, Any]:
    """Returns a sort key for each distinct text or number.

    With `may_mix`, words are allowed beside figures: sizes 8, 10 and L can be sorted, though none is the largest.
    """
    found = _by_value(values, may_mix)
    if len(found) == len(values):
        return found
    words = _as_words(list(map(as_text, values)), ignore_case)
    rank = dict(zip(values, _places(words), strict=True))  # numbers compare faster
    # The figures keep their places among the words, but take them in order of value.
    return rank | dict(zip(sorted(found, key=found.__getitem__), sorted(map(rank.__getitem__, found)), strict=True))


# Text as words


def _as_words(texts: list[str], ignore_case: bool) -> list[str]:
    if ignore_case:
        texts = list(map(str.casefold, texts))
    if len(set(map(len, texts))) == 1 and all(map(_RANDOM_ID.fullmatch, texts)):
        return texts  # the digits of an id are not numbers, and a ULID already sorts by time
    if all(map(_VERSION.fullmatch, texts)):  # 2.0-rc1 comes before 2.0
        texts = [text.lstrip("v").replace("-", "\x01", 1) + "\x02" for text in texts]
    return list(map(alphabetical_key, texts))


def alphabetical_key(text: str) -> str:
    """Returns a sort key in which accents only break ties and digits count by their value."""
    plain = text if text.isascii() else without_accents(unicodedata.normalize("NFKC", text))
    if "," in plain:
        plain = _THOUSANDS.sub(lambda number: number[0].replace(",", ""), plain)
    if "." in plain:
        plain = _DECIMAL.sub(lambda number: f"{number[1]}\uffff1{number[2]:0<9}", plain)
    return f"{_NUMERAL.sub(_with_length, plain.strip())}\0{unicodedata.normalize('NFD', text)}"


def _with_length(digits: re.Match[str]) -> str:
    number = digits[0].lstrip("0")
    return f"0{len(number):03}{number}"


# Text as values


def _by_value(values: Sequence[Any], may_mix: bool) -> dict[Hashable, Any]:
    """Returns the numeric sort keys of the values that are not words or codes."""
    if (plain := _plain_values(values)) is not None:
        return dict(zip(values, plain, strict=True))
    texts = list(map(as_text, values))
    numerals = [value for value, text in zip(values, texts, strict=True) if _NUMERAL.search(text)]
    read = {value: found for value in numerals if (found := _read(value))}
    if len({value.unit for value in read.values()}) > 1 or len(read) < len(values):  # 2a and 2b are not in a unit
        read = {key: value for key, value in read.items() if value.kind != "count"}
    others = [value for value in values if value not in read]
    if not read or (others and _are_codes(texts)):
        return {}
    first, is_mostly_read = next(iter(read)), len(read) >= len(others)
    if others and (is_mostly_read or all(map(_NO_VALUE.fullmatch, others))):
        are_words = all(other.lstrip()[:1].isalnum() and not _NO_VALUE.fullmatch(other) for other in others)
        if not (may_mix and are_words and read[first].kind == "figure"):
            raise _mixed_types_error(first, others[0], read[first].kind)
    try:
        return dict(zip(read, _resolve_readings(read), strict=True))
    except StepError:
        if len(read) > len(others):
            raise
        return {}  # names such as 3M and 1984


def _plain_values(values: Sequence[Any]) -> list[Any] | None:
    """Returns the sort keys of a column of plain numbers, ISO dates, or names of months or days."""
    if (numbers := _each(as_number, values)) is not None:
        if all(isinstance(text, str) and _PERIOD.fullmatch(text) for text in values):
            return None if any(map(_MONTH_DOT_YEAR.fullmatch, values)) else numbers
        _check_not_versions(values)
        return numbers
    texts = list(map(as_text, values))
    if (dates := _each(iso_date, texts)) is not None:
        return _instants(dates)
    for names in (MONTHS, WEEKDAYS):
        if (places := _each(names.get, map(str.lower, texts))) is not None:
            return places
    return None


def _each(read: Callable[[Any], Any], values: Any) -> list[Any] | None:
    """Reads every value, or returns None if one cannot be read."""
    found = []
    for value in values:
        if (result := read(value)) is None:
            return None
        found.append(result)
    return found


def _check_not_versions(values: Sequence[Any]) -> None:
    """Fails if text such as 3.10 beside 3.9 may be versions. Few versions reach .40, but most price lists do."""
    if not all(isinstance(value, str) and _VERSION.fullmatch(value) for value in values):
        return
    parts = {text.partition(".")[2] for text in values}
    if parts & {"10", "20", "30"} and max(map(int, parts)) < 40:
        for a, b in pairwise(sorted(values, key=alphabetical_key)):
            if float(a) > float(b):
                doubt = f"As a version {quoted(a)} is before {quoted(b)}, but not as a number."
                fix = "Read them with the filter number; or, for versions, put a v in front, as in 'v' ~ row.version."
                raise StepError("wrong_type", f"{doubt} {fix}")


def _are_codes(texts: list[str]) -> bool:
    """Returns whether the texts are codes, such as house numbers (2, 2a), versions or IP addresses."""
    if all(map(_SORT_CODE.fullmatch, texts)):  # some bank sort codes look like dates
        return True
    if all(map(_VERSION.fullmatch, (text if "." in text else f"{text}.0" for text in texts))):
        return True
    return not any(map(_LIKE_A_DATE.fullmatch, texts)) and all(
        re.fullmatch(r"(?=.*\d)[+(#\w][-+()/#\w ]*", text) for text in texts
    )


def _read(value: Any) -> _Interpretation | None:
    if not isinstance(value, str):
        return _Interpretation("figure", dict.fromkeys(MARKS, value))
    text = value.strip()
    if len(text) > LONGEST_VALUE:
        return None
    if period := _PERIOD.fullmatch(_SHORT_QUARTER.sub(_long_quarter, text)):
        part = MONTHS.get((period["month"] or "").lower()) or int(period["number"] or period["part"])
        return _Interpretation("date", {None: int(period["year"]) * 12 + part}, (period["kind"] or "month").lower())
    if _is_like_a_date(text):
        return _Interpretation("date", date_readings(text))
    if clock := _CLOCK.fullmatch(text):
        seconds = (clock_hour(clock) * 60 + int(clock["minute"] or 0)) * 60 + int(clock["second"] or 0)
        is_in_doubt = clock["second"] is None and int(clock["hour"]) > 24  # beside 1:02:03, 45:10 may be minutes
        unit = clock["zone"] or "minutes" * is_in_doubt
        return _Interpretation("time", {None: seconds + float(f"0.{clock['part'] or 0}")}, unit)
    if parts := _TWO_UNITS.fullmatch(text):
        return _Interpretation("figure", {None: (int(parts[1]), int(parts[3]))}, f"{parts[2]} {parts[4]}")
    return _figure(text)


def _long_quarter(short: re.Match[str]) -> str:
    return f"{short[1] or f'Q{short[2]}'} {19 if short[3] > '69' else 20}{short[3]}"


def _figure(text: str) -> _Interpretation | None:
    if (parts := _FIGURE.fullmatch(text)) is None:
        return None
    readings, currency = parse_number(text)
    kind, unit = "figure", ""
    if not readings and parts[2]:
        (readings, currency), unit = parse_number(parts[1]), parts[2].strip()
        unit = unit.removesuffix("s") if unit not in _UNITS else unit
        kind = "figure" if unit in _UNITS or currency else "count"
    if "." in readings and currency in ("$", "£"):
        readings = {".": readings["."]}
    return _Interpretation(kind, readings, f"{currency or ''} {unit}".strip()) if readings else None


def is_figure(text: str) -> bool:
    return (found := _figure(text.strip())) is not None and found.kind == "figure"


def amount(text: str) -> Number | None:
    """Returns the number that a text such as 42 or $1,200 spells, if it is unambiguous."""
    number = plain_number(text)
    return _written_amount(text) if number is None and len(text) <= LONGEST_VALUE else number


@lru_cache(maxsize=TEXTS_CACHED)
def _written_amount(text: str) -> Number | None:
    found = _figure(text.strip())
    meant = set(found.readings.values()) if found and parse_number(text).readings else ()
    return next(iter(meant)) if len(meant) == 1 else None


def _resolve_readings(read: Mapping[Any, _Interpretation]) -> list[Any]:
    """Returns the values under the one reading that fits the whole column, or under any if all give the same order."""
    (first, sample), *_ = read.items()
    for text, value in read.items():
        if not value.readings:
            doubt = date_ambiguity(text) or "looks like a date, but cannot be read as one."
            raise StepError("wrong_type", f"{quoted(text)} {doubt} To order such dates, read them with parse_date.")
        if (value.kind == "date") != (sample.kind == "date") or (value.kind == "time") != (sample.kind == "time"):
            raise _mixed_types_error(first, text, sample.kind)
    _check_units(read)
    fitting = [key for key in sample.readings if all(key in value.readings for value in read.values())]
    columns = [[value.readings[key] for value in read.values()] for key in fitting]
    columns = [_instants(column) if isinstance(column[0], ParsedDate) else column for column in columns]
    if len(columns) == 1 or (columns and (columns[0] == columns[1] or _places(columns[0]) == _places(columns[1]))):
        return columns[0]
    text = next((text for text, value in read.items() if len(set(value.readings.values())) > 1), first)
    if sample.kind == "date":
        raise day_or_month(text)
    fix = "To order such numbers, name the decimal mark, as in number('.') or number(',')."
    raise StepError("wrong_type", f"In {quoted(text)} and the values beside it, the decimal mark is in doubt. {fix}")


def _places(column: list[Any]) -> list[int]:
    place = {value: at for at, value in enumerate(sorted(column))}
    return [place[value] for value in column]


def _check_units(read: Mapping[Any, _Interpretation]) -> None:
    """Fails if the units differ. A bare number may stand beside money, and a zero beside anything."""
    units = {value.unit: text for text, value in read.items() if value.unit or any(value.readings.values())}
    if all(value.kind == "time" and value.unit in ("", "minutes") for value in read.values()):
        units = units if any(as_text(text).count(":") > 1 for text in read) else {}
    if all(parse_number(as_text(text)).readings for text in units.values()):
        units.pop("", None)
    if len(units) > 1:
        first, second, *_ = map(quoted, units.values())
        fix = "Make numbers of them first, as in replace('%', '') | number."
        raise StepError("wrong_type", f"Cannot put {first} and {second} in order, since their units differ. {fix}")


def _mixed_types_error(value: Any, other: Any, kind: str) -> StepError:
    noun, reader = ("date", "parse_date") if kind == "date" else ("number", "the filter number")
    fix = f"Leave out what is no {noun}, or read each value first, as with {reader}."
    return StepError("wrong_type", f"Cannot put {describe(value)} and {describe(other)} in order. {fix}")


# Dates


def date_readings(text: str) -> dict[Order, ParsedDate]:
    return _date_readings(text) if len(text) <= LONGEST_VALUE else {}


@lru_cache(maxsize=TEXTS_CACHED)
def _date_readings(text: str) -> dict[Order, ParsedDate]:
    if date := iso_date(text):
        return dict.fromkeys(ORDERS, date)
    return possible_dates(text) if _is_like_a_date(text) else {}


def _is_like_a_date(text: str) -> bool:
    return bool(_LIKE_A_DATE.fullmatch(text) or iso_date(text)) and not _SHORT_VERSION.fullmatch(text)


def dates_among(texts: Sequence[str]) -> dict[str, ParsedDate]:
    """Parses all the texts as dates if that is unambiguous, and otherwise only those in ISO form."""
    dates = {text: date for text in texts if (date := iso_date(text))}
    rest = [text for text in texts if text not in dates and text.strip()]
    read = _each(lambda text: date_readings(text) or None, rest) or []
    columns = [[each[order] for each in read] for order in ORDERS if all(order in each for each in read)]
    if read and columns and columns[0] == columns[-1]:
        dates.update(zip(rest, columns[0], strict=True))
    _one_zoned(dates.values())
    return dates


def _one_zoned(dates: Collection[ParsedDate]) -> datetime | None:
    """Returns a time that names its zone. Fails if only some of the times do."""
    zoned = next((date.at for date in dates if date.at.tzinfo), None)
    if zoned and (local := next((date.at for date in dates if date.has_time and not date.at.tzinfo), None)):
        raise zone_needed(local, zoned)
    return zoned


def _instants(dates: Sequence[ParsedDate]) -> list[float]:
    """Converts dates to seconds. A bare date is the start of its day, in the zone of the other times."""
    zoned, start = _one_zoned(dates), datetime(1970, 1, 1, tzinfo=UTC)
    local_start = start.astimezone(zoned.tzinfo if zoned else UTC).replace(tzinfo=None)
    return [(at - (start if at.tzinfo else local_start)).total_seconds() for at, _ in dates]


def day_or_month(text: str) -> StepError:
    mark, year = "/" if "/" in text else "-", "%Y" if re.search("[0-9]{4}", text) else "%y"
    fix = f"parse_date('{mark.join(('%d', '%m', year))}')"
    return StepError("wrong_type", f"In the date {quoted(text)} the day or the month could be first. Say which: {fix}.")


def zone_needed(local: datetime, zoned: datetime) -> StepError:
    return StepError(
        "wrong_type", f"{local.isoformat()} names no time zone, but {zoned.isoformat()} does. {SAY_THE_ZONE}"
    )
