"""Estimates a value's size as JSON without serializing it."""

from collections.abc import Sequence
from itertools import chain, compress, repeat
from math import isfinite
from operator import is_
from typing import Any

from contract import limits
from contract.errors import BadInput

BYTES_PER_VALUE = 4
MAX_DEPTH = 200  # This is pydantic's limit.


class Unstorable(BadInput):
    """The value cannot be stored as JSON."""


class TooLarge(Unstorable):
    pass


def too_large(limit: float) -> TooLarge:
    return TooLarge(f"The result is over the limit of {int(limit) // limits.MB} MB.")


def not_json(why: str) -> Unstorable:
    return Unstorable(f"A value cannot be kept as JSON: {why}.")


def check_value_size(value: object) -> None:
    """Call this before serializing: a value with many shared parts is small in memory but large as JSON."""
    if not fits(value, limits.VALUE_BYTES):
        raise too_large(limits.VALUE_BYTES)


def check_added_cells(cells: int) -> None:
    if cells > limits.SHEET_CELLS:
        raise TooLarge(f"This would add {cells:,} cells to the table, and the limit is {limits.SHEET_CELLS:,}.")


def estimate_size(items: Sequence[Any], limit: float, depth: int = 0) -> int:
    """Estimates the items' bytes as JSON, stopping once past `limit`. Raises Unstorable for a non-JSON value.

    It works a level at a time, so that the loops run in C.
    """
    size = 0
    for _ in range(depth, MAX_DEPTH + 1):
        size += BYTES_PER_VALUE * len(items)
        kinds = set(map(type, items))
        deeper: list[Any] = []
        for kind in kinds:
            alike: Sequence[Any] = items if len(kinds) == 1 else _of_kind(items, kind)
            if issubclass(kind, str):
                size += sum(map(len, alike))
            elif issubclass(kind, (dict, list, tuple)):
                if (least := size + BYTES_PER_VALUE * sum(map(len, alike))) > limit:
                    return least
                deeper += chain.from_iterable(alike)
                if issubclass(kind, dict):
                    deeper += chain.from_iterable(map(dict.values, alike))
            elif issubclass(kind, float):
                if not all(map(isfinite, alike)):
                    raise not_json("it holds NaN or an infinite number")
            elif not issubclass(kind, (int, type(None))):
                raise not_json(f"it holds a {kind.__name__}")
        if size > limit or not deeper:
            return size
        items = deeper
    raise not_json(f"it is nested more than {MAX_DEPTH} levels deep")


def fits(value: object, limit: float) -> bool:
    """Checks the value's size against `limit`. Small values are walked part by part, which is quicker."""
    parts: list[Any] = [value]
    size = 0
    for part in parts:
        kind = type(part)
        if kind is str:
            size += len(part)
        elif (kind is dict or kind is list) and len(parts) + 2 * len(part) < MAX_DEPTH:
            parts += part
            if kind is dict:
                parts += part.values()
        elif not (kind is int or kind is bool or part is None or (kind is float and isfinite(part))):
            return estimate_size([value], limit) <= limit
    return size + BYTES_PER_VALUE * len(parts) <= limit


def _of_kind(items: Sequence[Any], kind: type) -> list[Any]:
    return list(compress(items, map(is_, map(type, items), repeat(kind))))
