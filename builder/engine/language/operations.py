"""Helpers that a compiled template calls while it runs."""

import time
from collections.abc import Callable
from typing import Any

from builder.engine.errors import StepError
from builder.engine.language.values import (
    check_list_size,
    check_text_size,
    need_list,
    need_text,
    need_whole,
    text_of,
    wrong_type,
)
from builder.files.values import members
from builder.progress import raise_if_stopped
from contract.limits import TEMPLATE_FUEL, TEMPLATE_SECONDS, VALUE_NESTING
from contract.shape import Json, JsonObject

FOR_MANY_ROWS = "For many rows, use a `table` or `format` step in place of a loop."
LOOP_FIELDS: dict[str, Callable[[list[Json], int], Json]] = {
    "index": lambda items, at: at + 1,
    "index0": lambda items, at: at,
    "revindex": lambda items, at: len(items) - at,
    "revindex0": lambda items, at: len(items) - at - 1,
    "first": lambda items, at: at == 0,
    "last": lambda items, at: at == len(items) - 1,
    "length": lambda items, at: len(items),
    "previtem": lambda items, at: items[at - 1] if at else None,
    "nextitem": lambda items, at: items[at + 1] if at + 1 < len(items) else None,
}


class TemplateOutput:
    """Collects the text of one rendering, and holds it to the limits on size, loop rounds and time."""

    __slots__ = ("deadline", "escape", "fuel", "parts", "size")

    def __init__(self, escape: Callable[[Json], str] | None = None) -> None:
        self.escape = escape or text_of
        self.parts: list[str] = []
        self.size = self.fuel = 0
        self.deadline = 0.0

    def write(self, value: Json) -> None:
        self.write_literal(self.escape(value))

    def write_literal(self, text: str) -> None:
        self.size += len(text)
        check_text_size(self.size)
        self.parts.append(text)

    def spend(self, fuel: int) -> None:
        """Accounts for one round of a loop. Only this thread's time counts, so a busy machine fails no step."""
        raise_if_stopped()
        self.fuel += fuel
        if self.fuel > TEMPLATE_FUEL:
            message = f"The template loops too long: more than {TEMPLATE_FUEL:,} operations. {FOR_MANY_ROWS}"
            raise StepError("limit", message)
        self.deadline = self.deadline or time.thread_time() + TEMPLATE_SECONDS
        if time.thread_time() > self.deadline:
            raise StepError("timeout", f"The template ran for more than {TEMPLATE_SECONDS} seconds. {FOR_MANY_ROWS}")


class Namespace(dict[str, Any]):
    """The result of `namespace()`, which is the only value that a template can change."""


def normalized(value: Any) -> Any:
    """Turns 2.0 into 2, and a namespace into a copy that later assignments do not change."""
    if type(value) is float:
        return int(value) if value.is_integer() and abs(value) < 2**63 else value
    return dict(sorted(value.items())) if type(value) is Namespace else value


def check_nesting(value: Any) -> Any:
    """Checks a value for a namespace, since a loop could nest it until it could not be written out."""
    level, items = [value], 0
    for _ in range(VALUE_NESTING + 1):
        level = [held for held in level if isinstance(held, list | dict)]
        if not level:
            return value
        items += sum(map(len, level))
        check_list_size(items)
        level = [item for held in level for item in members(held)]
    raise StepError("limit", f"The value is nested more than {VALUE_NESTING} levels deep.")


def each(value: Json) -> list[Json]:
    """Returns what a `for` tag loops over."""
    return [] if value is None else list(value) if isinstance(value, dict) else need_list(value)


def cut(value: Json, *bounds: Json) -> Json:
    start, stop, step = (None if bound is None else need_whole(bound) for bound in bounds)
    if step == 0:
        raise wrong_type("a step other than 0", step)
    if value is None:
        return None
    return (need_list(value) if isinstance(value, list | tuple) else need_text(value))[start:stop:step]


def make_object(*keys_and_values: Json) -> JsonObject:
    return dict(zip(map(need_text, keys_and_values[::2]), keys_and_values[1::2], strict=True))


def make_dict(first: Json = None, /, *others: Json, **fields: Json) -> JsonObject:
    if others or not isinstance(first, dict | None):
        raise StepError("bad_expression", "Write dict(name=value), or dict(object, name=value).")
    return (first or {}) | fields


def make_range(*bounds: Json) -> list[int]:
    try:
        span = range(*map(need_whole, bounds))
        check_list_size(len(span))
    except (TypeError, ValueError, OverflowError):
        raise StepError("bad_expression", "Write range(stop), or range(start, stop, step).") from None
    return list(span)
