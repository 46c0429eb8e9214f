"""Follows new items through code.

The rows that its result quotes, or else the first few, are a guess at those that it used. The guess stands if the
result stays the same when the other rows are taken away, or when all that they hold is changed.
"""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import cast

from builder.engine.errors import StepError
from builder.engine.new_items.row_matcher import RowMatcher
from builder.engine.new_items.templates import TemplateTracer
from builder.engine.origins import ItemIds, ValueOrigin, of_object, uncertain, union
from contract.shape import Json, JsonObject

LAST_DIGIT = re.compile(r"\d(?=\D*$)")
FAR = 1_000_003  # a change that no average hides, and that changes a last digit too


def origin_of(
    outputs: JsonObject,
    inputs: JsonObject,
    origin: ValueOrigin,
    tracer: TemplateTracer,
    call: Callable[[JsonObject], JsonObject],
) -> ValueOrigin:
    """`origin` is that of the inputs. `call` runs the code again, which changes nothing."""
    if len(origin.items) == 1:
        return ValueOrigin(origin.items)
    origin = _opened(inputs, origin, tracer)
    given = list(_leaves(inputs, origin))
    lists = [(rows, of.parts) for rows, of in given if isinstance(rows, list) and isinstance(of.parts, list)]
    quotes = RowMatcher(pair for rows, parts in lists for pair in zip(rows, parts, strict=False))
    numbers = {name for name, value in outputs.items() if type(value) is int and len(outputs) > 1}
    quoting: Json = [outputs[name] for name in outputs if name not in numbers]
    wholes = union(of for _, of in given if of.parts is None)
    used = quotes.items_in(quoting) | wholes.items
    found = dict.fromkeys(outputs, ValueOrigin(origin.items))

    def unchanged(items: ItemIds, change: Callable[[Json], Json] | None) -> set[str]:
        with suppress(StepError):
            again = call(cast(JsonObject, _only(items, inputs, origin, change)))
            return {name for name in outputs if again[name] == outputs[name]}
        return set()

    if not used and len(lists) == 1:
        parts = lists[0][1]

        def are_enough(count: int) -> bool:
            return unchanged(union(parts[:count]).items, None) == outputs.keys()

        if are_enough(len(parts) - 1):
            first = union(parts[: bisect_left(range(len(parts) - 1), True, key=are_enough)]).items
            far = partial(_changed, by=FAR)
            if unchanged(first, far) == outputs.keys() != unchanged(origin.items - first, far):
                found = dict.fromkeys(outputs, ValueOrigin(first))
    elif used and used != origin.items:
        same, up, down = unchanged(used, None), partial(_changed, by=1), partial(_changed, by=-1)
        if same != outputs.keys() and unchanged(origin.items - used, up) != outputs.keys():  # not quoted by chance
            same |= unchanged(used, up) | unchanged(used, down)
        found |= dict.fromkeys(same, ValueOrigin(used))
    if not lists and tracer.loses_rows([value for value, of in given if of.items], quoting, wholes):
        return uncertain(wholes)
    return of_object({name: quotes.divided(outputs[name], found[name]) for name in outputs})


def _opened(value: Json, origin: ValueOrigin, tracer: TemplateTracer) -> ValueOrigin:
    """With the rows of each list told apart, where they can be."""
    if isinstance(value, dict) and len(origin.items) > 1:
        parts = {name: _opened(part, origin.field(name), tracer) for name, part in value.items()}
        if isinstance(origin.parts, dict):
            return of_object(origin.parts | parts)
        return of_object({name: part for name, part in parts.items() if part.parts}) if _has_parts(parts) else origin
    return tracer.divided(value, origin)


def _has_parts(parts: dict[str, ValueOrigin]) -> bool:
    return any(part.parts for part in parts.values())


def _leaves(value: Json, origin: ValueOrigin) -> Iterator[tuple[Json, ValueOrigin]]:
    """Objects are opened, down to their lists."""
    if isinstance(value, dict) and isinstance(origin.parts, dict):
        for name, part in origin.parts.items():
            yield from _leaves(value.get(name), part)
    else:
        yield value, origin


def _only(items: ItemIds, value: Json, origin: ValueOrigin, change: Callable[[Json], Json] | None) -> Json:
    """The rows of other items are changed, or else left out."""
    if isinstance(value, dict) and isinstance(origin.parts, dict):
        return {name: _only(items, part, origin.field(name), change) for name, part in value.items()}
    if isinstance(value, list) and isinstance(origin.parts, list):
        rows = [(row, of.items <= items) for row, of in zip(value, origin.elements(len(value)), strict=True)]
        return [row if stays or not change else change(row) for row, stays in rows if stays or change]
    return value


def _changed(value: Json, by: int) -> Json:
    """Of a text with figures only the last digit, so that a date stays one."""
    match value:
        case dict():
            return {name: _changed(part, by) for name, part in value.items()}
        case list():
            return [_changed(part, by) for part in value]
        case str():
            changed = LAST_DIGIT.sub(lambda digit: str((int(digit[0]) + by) % 10), value)
            return changed if changed != value else f"{value}x"
        case bool() | None:
            return value if value is None else not value
    return value + by
