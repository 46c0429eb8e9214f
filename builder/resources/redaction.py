"""Putting a secret's name where its value stood."""

import html
import json
import logging
import re
from base64 import b64encode
from collections.abc import Callable, Iterator, Mapping
from typing import TypeVar, cast
from urllib.parse import quote, quote_plus

from pydantic import BaseModel, ValidationError

from contract.errors import BadInput

T = TypeVar("T")
SHORTEST = 8  # hiding a shorter value would garble ordinary words and numbers


class Redactor:
    """`redact(value)` gives the same text, JSON or shape with `[secret NAME]` in place of each secret."""

    def __init__(self, values: Mapping[str, str] = {}) -> None:
        self._values = values
        self._marks = {
            form: f"[secret {name}]"
            for name, value in values.items()
            if len(value) >= SHORTEST
            for form in _forms(value)
        }
        # A mark matches too, and stays as it is, so that redacting twice changes nothing.
        longest_first = sorted({*self._marks, *self._marks.values()}, key=len, reverse=True)
        self._pattern = re.compile("|".join(map(re.escape, longest_first)))
        self._in_json = {json.dumps(form, ensure_ascii=False)[1:-1] for form in self._marks}

    def __bool__(self) -> bool:
        return bool(self._marks)

    def also(self, values: Mapping[str, str]) -> "Redactor":
        return Redactor({**values, **self._values})

    def finds_in(self, json_text: str) -> bool:
        """Whether the value that this JSON spells holds a secret: far quicker than walking it."""
        return any(form in json_text for form in self._in_json)

    def __call__(self, value: T) -> T:
        return cast(T, self._walk(value)) if self._marks else value

    def _walk(self, value: object) -> object:
        if isinstance(value, str):
            if len(value) < SHORTEST or not any(form in value for form in self._marks):  # far quicker than the pattern
                return value
            return self._pattern.sub(lambda found: self._marks.get(found[0], found[0]), value)
        if isinstance(value, dict):
            return {self._walk(key): self._walk(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self._walk(item) for item in value]
        if isinstance(value, BaseModel):
            return self._shape(value)
        return value

    def _shape(self, shape: BaseModel) -> BaseModel:
        hidden = {name: clean for name, value in shape if (clean := self._walk(value)) != value}
        if not hidden:
            return shape
        try:
            return type(shape).model_validate({**dict(shape), **hidden})
        except ValidationError:
            raise BadInput(
                f"The value of a secret stands where it cannot be hidden ({', '.join(hidden)}). Take it out."
            ) from None


def _forms(value: str) -> Iterator[str]:
    """The value, and what it looks like inside JSON, a URL, HTML, a traceback, hex and base64."""
    data = value.encode()
    escaped = json.dumps(value)[1:-1]
    yield from (value, escaped, escaped.replace("/", r"\/"), json.dumps(value, ensure_ascii=False)[1:-1])
    yield from (quote(value), quote(value, safe=""), quote_plus(value), html.escape(value), repr(value)[1:-1])
    yield from (data.hex(), data.hex().upper())
    # Inside a longer text, such as `user:password`, the value may start at any of three offsets.
    inner = [b64encode(bytes(at) + data)[(0, 2, 3)[at] : (at + len(data)) * 4 // 3] for at in range(3)]
    for encoded in (b64encode(data), *inner):
        yield encoded.decode()
        yield encoded.decode().replace("+", "-").replace("/", "_")


_log_filters: list[Callable[[str], str]] = []
_make_record = logging.getLogRecordFactory()


def redact_logs(redact: Callable[[str], str]) -> Callable[[], None]:
    """Pass every log record of the process through `redact`, until the function returned is called."""
    _log_filters.append(redact)
    logging.setLogRecordFactory(_redacted_record)
    return lambda: _log_filters.remove(redact) if redact in _log_filters else None


def _redacted_record(*arguments: object, **options: object) -> logging.LogRecord:
    record = _make_record(*arguments, **options)
    try:
        message = record.getMessage()
    except (TypeError, ValueError):  # a faulty log call must not fail its caller
        message = f"{record.msg} {record.args}"
    trace = logging.Formatter().formatException(record.exc_info) if record.exc_info else ""
    for redact in list(_log_filters):
        if (clean := redact(message)) != message:
            record.msg, record.args, message = clean, None, clean
        if (clean := redact(trace)) != trace:
            record.exc_text, record.exc_info, trace = clean, None, clean
    return record
