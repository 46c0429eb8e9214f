"""Checks, packs and samples the values that go into a step's row."""

from collections.abc import Iterable, Mapping
from itertools import islice

from builder.engine.connectors.credentials import HIDDEN, is_credential
from builder.engine.errors import StepError
from builder.engine.language.expressions import Scope
from builder.files.sizes import TooLarge, Unstorable
from builder.store import packing
from builder.store.values import Packed, Values
from contract import limits
from contract.files import file_label, is_file
from contract.shape import Json, JsonObject
from contract.workflow.references import Reference

MIN_CHARACTERS = 80
CHARACTERS_PER_VALUE = 10
SHOWN_ITEMS = 20
SHOWN_VALUES = 200


def check(value: object) -> None:
    """Raises StepError unless the value can be stored and read back."""
    try:
        packing.check(value, limits.VALUE_BYTES)
    except Unstorable as error:
        raise as_step_error(error) from error


def pack(values: Values, outputs: JsonObject, growing: JsonObject | None) -> Packed:
    try:
        return values.pack(outputs, limits.VALUE_BYTES, growing)
    except Unstorable as error:
        raise as_step_error(error) from error


def as_step_error(error: Unstorable) -> StepError:
    return StepError("limit" if isinstance(error, TooLarge) else "wrong_type", str(error))


def sample_inputs(references: Iterable[Reference], scope: Scope) -> JsonObject:
    """Returns a sample of each referenced value. A missing path gives its deepest part that exists."""
    read: JsonObject = {}
    for reference in references:
        root, *rest = reference.path
        if root not in scope:
            continue
        name, value = root, scope[root]
        for key in rest:
            if not isinstance(value, Mapping) or key not in value:
                break
            name, value = f"{name}.{key}", value[key]
        if reference.field.startswith("headers.") and is_credential(reference.field.partition(".")[2]):
            read[name] = HIDDEN
        elif name not in read:
            read[name] = _clip(value, SHOWN_VALUES)
    return read


def _clip(value: Json, budget: int) -> Json:
    """Shortens a value. `budget` is divided among its parts, which bounds the work for any shape."""
    if is_file(value):
        return file_label(value)
    if isinstance(value, str):
        shown = max(MIN_CHARACTERS, budget * CHARACTERS_PER_VALUE)
        return value if len(value) <= shown else value[:shown] + "…"
    if isinstance(value, list):
        shown = min(len(value), SHOWN_ITEMS, budget)
        items = [_clip(item, (budget - 1) // shown) for item in value[:shown]]
        return items if shown == len(value) else [*items, f"… {len(value) - shown} more"]
    if isinstance(value, dict):
        shown = min(len(value), budget)
        fields = {key: _clip(item, (budget - 1) // shown) for key, item in islice(value.items(), shown)}
        return fields if shown == len(value) else {**fields, "…": f"{len(value) - shown} more"}
    return value
