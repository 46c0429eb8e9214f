"""Defines the helpers that rewritten code calls. For example, `text.translate(t)` becomes `translate(text, t)`."""

import datetime
import re
import time
from codecs import decode as _decode
from codecs import encode as _encode
from collections import namedtuple
from typing import Any
from unicodedata import decimal as _decimal

_Week = namedtuple("_Week", "year week weekday")
_tested: list[Any] = [None]
_given: dict[str, tuple[Any, ...]] = {}
DELETED: list[Any] = []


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


def paddable(value: Any) -> Any:
    """Refuses to pad what Python would not, since Monty pads any value."""
    if isinstance(value, (datetime.date, datetime.time)):
        raise NotImplementedError("The sandbox formats a date only with % codes. To pad one, use str() first.")
    if value is None or isinstance(value, (list, tuple, dict, set, datetime.timedelta)):
        raise TypeError(f"unsupported format string passed to {type(value).__name__}.__format__")
    return value


def formatted(subject: Any, *values: Any, **named: Any) -> Any:
    text = subject.format(*values, **named)
    if isinstance(subject, str) and not all([isinstance(v, (str, int, float)) for v in (*values, *named.values())]):  # noqa: C419
        fields = re.findall(r"\{(\w*)(:(?![^}]*%)[^}])?", subject.replace("{{", ""))
        for place, (name, width) in enumerate(fields):
            if width:
                paddable(named[name] if name in named else values[int(name or place)])
    return text


def format_map(subject: Any, names: Any) -> Any:
    return subject.format(**names) if isinstance(subject, str) else subject.format_map(names)


def isocalendar(day: Any) -> Any:
    thursday = day + datetime.timedelta(days=3 - day.weekday())
    return _Week(thursday.year, (int(thursday.strftime("%j")) + 6) // 7, day.weekday() + 1)


def timetuple(moment: Any) -> Any:
    return time.strptime(moment.strftime("%Y-%m-%d %H:%M:%S"), "%Y-%m-%d %H:%M:%S")


def in_ascii_digits(value: Any) -> Any:
    """Converts digits to ASCII, since Monty's `int` and `float` read no others."""
    if not isinstance(value, str) or value.isascii():
        return value
    return "".join([str(_decimal(one)) if one.isdecimal() and not one.isascii() else one for one in value])


def _is_member(kind: str, name: str, members: str) -> bool:
    return f" {kind.rpartition('.')[2]}.{name} " in members


def has_attribute(subject: Any, name: str, members: str) -> bool:
    """Monty's `hasattr` does not see the methods of built-in values."""
    return hasattr(subject, name) or _is_member(type(subject).__name__, name, members)


def attribute_or(subject: Any, name: str, default: Any, members: str) -> Any:
    return getattr(subject, name) if has_attribute(subject, name, members) else default


def is_gap(error: BaseException, members: str) -> bool:
    """Returns whether an error comes from something that Python has and the sandbox lacks."""
    if isinstance(error, NotImplementedError):
        return "sandbox" in str(error) or "monty" in str(error).lower()
    words = str(error).split("'") if isinstance(error, AttributeError) else []
    return len(words) == 5 and _is_member(words[1], words[3], members)


def unless_deleted(value: Any, name: str) -> Any:
    if value is DELETED:
        raise UnboundLocalError(f"cannot access variable '{name}', which was deleted")
    return value


def truth(value: Any) -> bool:
    found = value.__bool__() if hasattr(value, "__bool__") else value.__len__() if hasattr(value, "__len__") else value
    _tested[0] = value
    return bool(found)


def last_tested() -> Any:
    return _tested[0]


def _is_reordered(left: Any, right: Any) -> bool:
    if isinstance(left, dict):
        return list(left) != list(right) or _is_reordered(list(left.values()), list(right.values()))
    return isinstance(left, (list, tuple)) and any(map(_is_reordered, left, right))


def equals(left: Any, right: Any) -> Any:
    same = left == right
    if same and _is_reordered(left, right):
        raise NotImplementedError(
            "The sandbox cannot tell an OrderedDict from a dict, and these differ only in order. "
            "Compare list(a.items()) with list(b.items()), or use no OrderedDict."
        )
    return same


def is_among(item: Any, items: Any) -> bool:
    is_nested = isinstance(item, (dict, list)) and isinstance(items, (list, tuple))
    return any(equals(item, other) for other in items) if is_nested else item in items


def is_ordered(value: Any) -> bool:
    if isinstance(value, dict):
        raise NotImplementedError("The sandbox cannot tell an OrderedDict from a dict.")
    return False


def ordered_move_to_end(subject: Any, key: Any, last: bool = True) -> None:
    value = subject.pop(key)
    others = {} if last else dict(subject)
    if others:
        subject.clear()
    subject[key] = value
    subject.update(others)


def ordered_popitem(subject: Any, last: bool = True) -> Any:
    if last or not subject:
        return subject.popitem()
    key = next(iter(subject))
    return key, subject.pop(key)


def duration_of(*amounts: float, **named: float) -> datetime.timedelta:
    """Monty's `timedelta` takes only whole numbers."""
    sizes = {"days": 864 * 10**8, "seconds": 10**6, "microseconds": 1, "milliseconds": 1000}
    sizes |= {"minutes": 6 * 10**7, "hours": 36 * 10**8, "weeks": 6048 * 10**8}
    given = dict(zip(sizes, amounts, strict=False)) | named
    seconds, rest = divmod(round(sum(amount * sizes[unit] for unit, amount in given.items())), 10**6)
    return datetime.timedelta(days=seconds // 86400, seconds=seconds % 86400, microseconds=rest)


def length_of(subject: Any) -> Any:
    """Calls a class's `__len__`, which Monty's `len` does not."""
    return subject.__len__() if hasattr(subject, "__len__") else len(subject)


def error_detail(error: Any, name: str) -> Any:
    """Reads a field of a JSONDecodeError from its message, which is all that Monty keeps."""
    found = re.fullmatch(r"(?P<msg>.*): line (?P<lineno>\d+) column (?P<colno>\d+) \(char (?P<pos>\d+)\)", str(error))
    if not found:
        return getattr(error, name)
    return found[name] if name == "msg" else int(found[name])


def error_of(kind: Any, *arguments: Any) -> Any:
    """Makes an exception and remembers its arguments, since Monty's exceptions hold only one string."""
    error = kind(str(arguments[0] if len(arguments) == 1 else arguments)) if arguments else kind()
    _given[repr(error)] = arguments
    return error


def arguments_of(subject: Any) -> Any:
    if isinstance(subject, BaseException) and repr(subject) in _given:
        return _given[repr(subject)]
    if isinstance(subject, KeyError) and re.fullmatch(r"[-.\d]+|\(.*\)|None|True|False", "".join(subject.args)):
        raise NotImplementedError("The sandbox keeps only the text of a missing key in `args`. Use the key itself.")
    return subject.args


def error_text(message: str, document: str, place: int) -> str:
    lines = document[:place].split("\n")
    return f"{message}: line {len(lines)} column {len(lines[-1]) + 1} (char {place})"
