"""What rewritten code calls. A method of one of these names comes here: `text.translate(t)` is `translate(text, t)`."""

import datetime
import re
import time
from builtins import hasattr as _plain_value_has
from codecs import decode as _decode
from codecs import encode as _encode
from collections import namedtuple
from typing import Any

_Week = namedtuple("_Week", "year week weekday")


def encode(subject: Any, *arguments: Any, **named: Any) -> Any:
    try:
        return subject.encode(*arguments, **named)
    except LookupError:  # an encoding that Monty lacks
        if not isinstance(subject, str):
            raise
        return _encode(subject, *arguments, **named)


def decode(subject: Any, *arguments: Any, **named: Any) -> Any:
    try:
        return subject.decode(*arguments, **named)
    except LookupError:
        if not isinstance(subject, bytes):
            raise
        return _decode(subject, *arguments, **named)


def translate(subject: Any, *arguments: Any, **named: Any) -> Any:
    if not isinstance(subject, str):
        return subject.translate(*arguments, **named)
    pieces = [arguments[0].get(ord(character), character) for character in subject]
    return "".join(chr(piece) if isinstance(piece, int) else piece or "" for piece in pieces)


def format_map(subject: Any, names: Any) -> Any:
    return subject.format(**names) if isinstance(subject, str) else subject.format_map(names)


def isocalendar(day: Any) -> Any:
    thursday = day + datetime.timedelta(days=3 - day.weekday())
    return _Week(thursday.year, (int(thursday.strftime("%j")) + 6) // 7, day.weekday() + 1)


def timetuple(moment: Any) -> Any:
    return time.strptime(moment.strftime("%Y-%m-%d %H:%M:%S"), "%Y-%m-%d %H:%M:%S")


def has_attribute(subject: Any, name: str) -> bool:
    """Monty's `hasattr` does not see the methods of built-in values."""
    is_plain = type(subject) in (str, bytes, int, float, list, tuple, dict, set)
    return _plain_value_has(type(subject)(), name) if is_plain else hasattr(subject, name)


def first_deciding(items: Any, values_of: Any, truth: bool | None) -> list[Any]:
    """The first value of that truth, or of any, in a list. The items after it are left alone."""
    for item in items:
        for value in values_of(item):
            if truth is None or bool(value) == truth:
                return [value]
    return []


def duration_of(*amounts: float, **named: float) -> datetime.timedelta:
    """Monty's `timedelta` takes only whole numbers."""
    sizes = {"days": 864 * 10**8, "seconds": 10**6, "microseconds": 1, "milliseconds": 1000}
    sizes |= {"minutes": 6 * 10**7, "hours": 36 * 10**8, "weeks": 6048 * 10**8}
    given = dict(zip(sizes, amounts, strict=False)) | named
    seconds, rest = divmod(round(sum(amount * sizes[unit] for unit, amount in given.items())), 10**6)
    return datetime.timedelta(days=seconds // 86400, seconds=seconds % 86400, microseconds=rest)


def length_of(subject: Any) -> Any:
    """Monty's `len` does not ask a class, such as that of an XML element."""
    return subject.__len__() if hasattr(subject, "__len__") else len(subject)


def error_detail(error: Any, name: str) -> Any:
    """A field of a JSONDecodeError, which in Monty has only its text."""
    found = re.fullmatch(r"(?P<msg>.*): line (?P<lineno>\d+) column (?P<colno>\d+) \(char (?P<pos>\d+)\)", str(error))
    if not found:
        return getattr(error, name)
    return found[name] if name == "msg" else int(found[name])


def error_text(message: str, document: str, place: int) -> str:
    lines = document[:place].split("\n")
    return f"{message}: line {len(lines)} column {len(lines[-1]) + 1} (char {place})"
