"""Reads and writes dates in formats of % codes, or of letters such as DD/MM/YYYY. An unknown code is refused."""

import re
from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache

from builder.engine.errors import StepError
from builder.files.dates import ParsedDate, full_year, parse_zone
from builder.files.values import quoted

SAY_THE_ZONE = "Say which it is in, as in time_zone('UTC', assume='Europe/Berlin')."

_CODE = re.compile(r"%[-:]?.?", re.DOTALL)
_PORTABLE = "aAbBcdfGHIjmMpSuUVwWxXyYzZ%"  # the codes that every system's strftime has
_SHORTHANDS = {"%F": "%Y-%m-%d", "%T": "%H:%M:%S", "%R": "%H:%M", "%D": "%m/%d/%y", "%r": "%I:%M:%S %p", "%h": "%b"}
_SHORTHANDS |= {"%n": "\n", "%t": "\t", "%-e": "%-d", "%-k": "%-H", "%-l": "%-I"}
_SPACED = {"%e": "%d", "%k": "%H", "%l": "%I"}
# The codes that we format ourselves, each with the code that parses it.
_OWN = {f"%-{code}": f"%{code}" for code in "dmHIMSjyUVW"} | _SPACED | {"%P": "%p", "%:z": "%z", "%L": "%f", "%s": "%s"}
_LETTERS = {
    "YYYY": "%Y", "yyyy": "%Y", "YY": "%y", "yy": "%y", "MMMM": "%B", "mmmm": "%B", "MMM": "%b", "mmm": "%b",
    "MM": "%m", "mm": "%m", "M": "%-m", "m": "%-m", "DD": "%d", "dd": "%d", "D": "%-d", "d": "%-d",
    "dddd": "%A", "EEEE": "%A", "ddd": "%a", "EEE": "%a", "HH": "%H", "H": "%-H", "hh": "%I", "h": "%-I",
    "ss": "%S", "SS": "%S", "SSS": "%L", "A": "%p", "a": "%p", "AM/PM": "%p", "T": "T",
    "Z": "%:z", "XXX": "%:z", "ZZ": "%z",
}  # fmt: skip
_TOKEN = re.compile(r"\[([^\]]*)\]|'([^']*)'|AM/PM|([A-Za-z])\3*")
SAYS_UTC = re.compile(r"(?:(?<!%)(?<=%[MSfL])Z|(?<=\.000)Z|\b(?:UTC|GMT))$")
_ADVICE = "Write it with codes such as %Y-%m-%d %H:%M:%S, %B for the month's name, or %z for the zone."


@lru_cache(maxsize=256)
def in_codes(format: str) -> str:
    if "%" not in format:
        return _from_letters(format)
    if letters := re.search(r"\b(YYYY|yyyy|YY|MM|DD|dd|HH|mm|ss)\b", _CODE.sub(" ", format)):
        raise _refused(format, f"mixes % codes with the letters {letters[0]}")
    codes = _CODE.sub(lambda code: _SHORTHANDS.get(code[0], code[0]), format)
    for code in _CODE.findall(codes):
        if code not in _OWN and not (len(code) == 2 and code[1] in _PORTABLE):
            raise _refused(format, f"has the unknown code {code}")
    return codes


def _from_letters(format: str) -> str:
    def code(token: re.Match[str]) -> str:
        if token.lastindex in (1, 2):
            return token[token.lastindex]
        if token[0] not in _LETTERS:
            raise _refused(format, f"has the unknown letters {token[0]}")
        return _LETTERS[token[0]]

    codes = _TOKEN.sub(code, format)
    if "%" not in codes:
        raise _refused(format, "names no part of a date")
    # As in a spreadsheet, mm beside an hour or a second is the minute, and hh with no AM or PM runs to 23.
    codes = re.sub(r"(%-?[HI][:.h]?%-?)m", r"\1M", codes).replace("%m:%S", "%M:%S")
    codes = codes if "%p" in codes else re.sub(r"(%-?)I", r"\1H", codes)
    parts = [code[-1] for code in _CODE.findall(codes)]
    if parts.count("m") > 1:
        raise _refused(format, "has the month twice")
    return codes


def _refused(format: str, cause: str) -> StepError:
    return StepError("bad_expression", f"The date format {quoted(format)} {cause}. {_ADVICE}")


def need_zone(at: datetime, user: str) -> datetime:
    if at.tzinfo is None:
        raise StepError("wrong_type", f"{at.isoformat()} names no time zone, which {user} needs. {SAY_THE_ZONE}")
    return at


def write_date(at: datetime, format: str) -> str:
    codes = in_codes(format)
    if at.tzinfo and SAYS_UTC.search(codes):
        at = at.astimezone(UTC)

    def written(found: re.Match[str]) -> str:
        code = found[0]
        if code[-1] in "szZ":
            need_zone(at, code)
        if code == "%s":
            return str(int(at.replace(microsecond=0).timestamp()))
        text = at.strftime(_OWN.get(code, code))
        if code in _SPACED or "-" in code:
            return str(int(text)).rjust(2 if code in _SPACED else 0)
        return {"%P": text.lower(), "%L": text[:3], "%:z": f"{text[:3]}:{text[3:5]}"}.get(code, text)

    return _CODE.sub(written, codes)


def read_date(text: str, format: str, century: int | None = None) -> ParsedDate | None:
    """Parses a date, or returns None if the text does not fit the format. May raise DoubtfulDate."""
    codes = _CODE.sub(lambda code: _OWN.get(code[0], code[0]), in_codes(format))
    used = {code[1] for code in _CODE.findall(codes)}
    # strptime would drop a zone's name, so each word that could be one is tried in its place.
    for zone in re.findall(r"[A-Za-z][\w/+:-]*", text) if "Z" in used else [None]:
        at = None
        with suppress(ValueError, re.error):
            at = datetime.strptime(text, codes.replace("%Z", zone or ""))  # noqa: DTZ007
        if at is None:
            continue
        if used & {"y", "x"}:
            at = at.replace(year=full_year(at.year % 100) if century is None else century + at.year % 100)
        if at.tzinfo is None and (zone or SAYS_UTC.search(codes)):
            at = at.replace(tzinfo=parse_zone(zone or "UTC"))
        return ParsedDate(at, not used.isdisjoint("HIMSXc"))
    return None
