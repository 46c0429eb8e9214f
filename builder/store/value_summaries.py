"""Replaces the large values in examples and results with summaries, and restores them."""

from collections.abc import Callable
from typing import Any, TypeVar

from sqlalchemy import Connection

from builder.files.sizes import fits
from builder.store import blobs, values
from builder.store.packing import check
from builder.store.values import Values, summaries
from contract import limits
from contract.files import file_label, is_file
from contract.runs import ExampleResult
from contract.shape import Json, JsonObject, Shape
from contract.summaries import SUMMARY, is_summary
from contract.wording import count
from contract.workflow.examples import EarlierTurn, Example
from contract.workflow.ops import FieldChange
from contract.workflow.problems import Mismatch

S = TypeVar("S", bound=Shape)

SHOWN_BYTES = 200_000

# The fields that hold users' data, and how many levels down its values are. The rest is needed to draw or to edit.
DATA: dict[type[Shape], dict[str, int]] = {
    Example: {"inputs": 1, "expect": 1, "replies": 2, "calls": 2},
    EarlierTurn: {"inputs": 1, "replies": 2},
    ExampleResult: {"inputs": 1, "expected": 1, "actual": 1, "expected_calls": 2, "calls": 2, "mails": 1},
    Mismatch: {"expected": 0, "actual": 0},
    FieldChange: {"before": 0, "after": 0},
}


def summarised(connection: Connection, shape: S, session_id: str) -> S:
    """Store large values with the session, and return a copy with summaries, or the same object if it has none."""
    store = Values()
    shown = _with_data(shape, lambda data: summaries(store.for_row(data)))
    store.save(connection, session_id)
    return shape if shown == shape else shown


def abridged(shape: S) -> S:
    """Replace each large value with a description. This is for data that is not stored and cannot be fetched later."""

    def short(value: Json) -> Json:
        if fits(value, SHOWN_BYTES):
            return value
        if is_file(value):
            return file_label(value)
        assert isinstance(value, str | list | dict)
        unit = "character" if isinstance(value, str) else "item" if isinstance(value, list) else "field"
        return f"[{count(len(value), unit)}, too large to show here]"

    return _with_data(shape, lambda data: {name: short(value) for name, value in data.items()})


def _with_data(shape: S, named: Callable[[JsonObject], JsonObject]) -> S:
    def within(data: Any, levels: int) -> Any:
        if levels == 0 or not isinstance(data, dict | list):
            return named({"": data})[""]
        if isinstance(data, list):
            return [within(item, levels - 1) for item in data]
        return named(data) if levels == 1 else {key: within(item, levels - 1) for key, item in data.items()}

    def visit(part: Any) -> Any:
        if isinstance(part, list) and part and isinstance(part[0], Shape):
            return list(map(visit, part))
        if not isinstance(part, Shape):
            return part
        levels = DATA.get(type(part), {})
        fields = {name: within(held, levels[name]) if name in levels else visit(held) for name, held in part}
        return part.model_copy(update=fields)

    shown: S = visit(shape)
    return shown


def restored(connection: Connection, sent: Json) -> Json:
    """Replace each summary that came from a frame with its value. Anything that only looks like one is kept as data."""
    read: dict[str, Json] = {}

    def visit(part: Json) -> Json:
        if is_summary(part) and isinstance(value_id := part[SUMMARY].get("id"), str):
            if value_id not in read and blobs.is_of_a_session(connection, value_id):
                read[value_id] = values.read(connection, value_id)
            return read.get(value_id, part)
        if isinstance(part, dict):
            return {key: visit(item) for key, item in part.items()}
        return list(map(visit, part)) if isinstance(part, list) else part

    whole = visit(sent)
    check(whole, limits.VALUE_BYTES)
    return whole
