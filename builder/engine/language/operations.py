"""What a guarded template calls as it runs."""

import time
from collections.abc import Callable
from typing import Any

from builder.engine.faults import StepError
from builder.engine.language.values import (
    Missing,
    Scope,
    calculate,
    check_list_size,
    check_text_size,
    concatenate,
    find,
    find_name,
    known,
    need_list,
    need_text,
    need_whole,
    text_of,
    wrong_type,
)
from builder.files.cells import members
from builder.watch import raise_if_stopped
from contract.limits import TEMPLATE_SECONDS, VALUE_NESTING
from contract.shape import Json, JsonObject

__all__ = ["LOOP_FIELDS", "Run", "calculate", "concatenate", "cut", "each", "find", "known", "make_object", "numbers"]

FOR_MANY_ROWS = "For many rows, use a `table` or `format` step in place of a loop."
LOOP_FIELDS = ("index", "index0", "revindex", "revindex0", "first", "last", "length", "previtem", "nextitem")


class Run:
    """One rendering: what it reads, what it has written, and how long it may go on.

    Fuel counts MiniJinja's operations but not the time spent inside ours, hence the deadline.
    """

    __slots__ = ("deadline", "escape", "parts", "scope", "size", "value")

    def __init__(self, scope: Scope, escape: Callable[[Json], str] | None = None) -> None:
        self.scope = scope
        self.escape = escape
        self.parts: list[str] = []
        self.size = 0
        self.value: Json = None
        self.deadline = 0.0

    def find(self, name: str) -> Any:
        return find_name(self.scope, name)

    def keep(self, value: Json) -> str:
        self.value = int(value) if type(value) is _LongInt else value
        return ""

    def write(self, value: Json) -> str:
        return self.write_literal((self.escape or text_of)(value))

    def write_literal(self, text: str) -> str:
        self.size += len(text)
        check_text_size(self.size)
        self.parts.append(text)
        return ""

    def check_time(self) -> str:
        """Called in each round of a loop. Counting this thread's time keeps a busy machine from failing a step."""
        raise_if_stopped()
        self.deadline = self.deadline or time.thread_time() + TEMPLATE_SECONDS
        if time.thread_time() > self.deadline:
            raise StepError("timeout", f"The template ran for more than {TEMPLATE_SECONDS} seconds. {FOR_MANY_ROWS}")
        return ""

    def remember(self, value: Any) -> Any:
        """A value for a namespace. A loop could otherwise nest one in itself until it could not be written out."""
        level, items = [value], 0
        for _ in range(VALUE_NESTING + 1):
            level = [held for held in level if isinstance(held, list | dict)]
            if not level:
                return value
            items += sum(map(len, level))
            check_list_size(items)
            level = [item for held in level for item in members(held)]
        raise StepError("limit", f"The value is nested more than {VALUE_NESTING} levels deep.")


def or_null(value: Any) -> Any:
    return None if isinstance(value, Missing) else value


class _LongInt(int):
    """MiniJinja makes a float of a whole number beyond 128 bits, if it can. This one it hands on as it is."""

    def __float__(self) -> float:
        raise TypeError("the number has too many digits")


def unrounded(value: Any) -> Any:
    return _LongInt(value) if type(value) is int and value.bit_length() > 127 else value


def each(value: Json) -> list[Json]:
    if value is None:
        return []
    return list(value) if isinstance(value, dict) else list(map(unrounded, need_list(value)))


def cut(value: Json, *bounds: Json) -> Json:
    start, stop, step = (None if bound is None else need_whole(bound) for bound in bounds)
    if step == 0:
        raise wrong_type("a step other than 0", step)
    if value is None:
        return None
    return (need_list(value) if isinstance(value, list | tuple) else need_text(value))[start:stop:step]


def make_object(_: None, *keys_and_values: Json) -> JsonObject:
    return dict(zip(map(need_text, keys_and_values[::2]), keys_and_values[1::2], strict=True))


def numbers(_: None, *bounds: Json) -> list[int]:
    try:
        span = range(*map(need_whole, bounds))
        check_list_size(len(span))
    except (TypeError, ValueError, OverflowError):
        raise StepError("bad_expression", "Write range(stop), or range(start, stop, step).") from None
    return list(span)
