"""Prints and reads values, of which none is a file in Dify, and implements a template's tags."""

import json
import re
from collections import namedtuple
from collections.abc import Callable
from decimal import Decimal
from functools import reduce
from typing import Any, NoReturn

from builder.engine.language.operations import LOOP_FIELDS
from builder.engine.language.values import EXACT, exact, filled, inexact, need_list, wrong_type
from builder.files.values import write_json

ParsedNumber = namedtuple("ParsedNumber", "readings currency", defaults=[None])


def fail(message: str) -> NoReturn:
    raise ValueError(message)


def describe(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)[:60]


def is_file(value: Any) -> bool:
    return False


def as_text(value: Any) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    return format(Decimal(write_json(value)), "f") if isinstance(value, float) else write_json(value)


def need_text(value: Any) -> str:
    if isinstance(value, list | dict):
        raise wrong_type("text", value)
    return as_text(value)


def plain_number(text: str) -> Any:
    if not re.fullmatch(r"\s*[+-]?([0-9]{1,300}(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]{1,2})?\s*", text):
        return None
    number = float(text) if re.search("[.eE]", text) else int(text)
    return int(number) if number == int(number) and abs(number) < 2**53 else number


def total(values: list[Any]) -> Any:
    return inexact(reduce(lambda a, b: EXACT.add(a, b), map(exact, filled(values)), Decimal(0)))


def read_json(text: str) -> Any:
    value = json.loads(text.removeprefix("\ufeff"))
    json.dumps(value, allow_nan=False)
    return value


class Missing:
    def __init__(self, key: Any, holder: Any = None) -> None:
        self.key = key

    def error(self) -> ValueError:
        return ValueError(f"There is no field or item {self.key!r}.")


def or_null(value: Any) -> Any:
    return None if isinstance(value, Missing) else value


def null_kept(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda value, *given, **named: None if value is None else function(value, *given, **named)


def or_false(test: Callable[[], bool]) -> bool:
    try:
        return test()
    except ValueError:
        return False


def loop_at(items: list[Any], at: int) -> dict[str, Any]:
    """Returns what a template reads as `loop`."""
    return {name: field(items, at) for name, field in LOOP_FIELDS.items()}


def json_or(text: Any, otherwise: Any) -> Any:
    try:
        return read_json(text) if isinstance(text, str) else otherwise
    except ValueError:
        return otherwise


def list_input(given: Any, default: Any) -> Any:
    """Reads a list input, which arrives as JSON text because Dify has no such type."""
    return default if given is None or given == "" else need_list(json_or(given, given))


def any_input(given: Any, default: Any) -> Any:
    if given is None:
        return default
    return json_or(given, given) if isinstance(given, str) and given.lstrip()[:1] in ("[", "{") else given
