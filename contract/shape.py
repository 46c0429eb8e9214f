"""`Shape`, the pydantic base class of everything that is stored or sent, and its JSON forms."""

import dataclasses
import hashlib
import json
from collections.abc import Mapping
from functools import cache
from itertools import chain
from typing import TYPE_CHECKING, Annotated, Any, TypeAlias, TypeVar, cast

from pydantic import BaseModel, ConfigDict, JsonValue
from pydantic_core import to_jsonable_python

Json: TypeAlias = JsonValue
JsonObject: TypeAlias = dict[str, JsonValue]

WORDING = object()
"""Marks a field that holds Sayflow's own sentences. A release may reword them, so a replay does not compare them."""
Sentence: TypeAlias = Annotated[str, WORDING]
Sentences: TypeAlias = Annotated[list[str], WORDING]

SCALARS = frozenset({str, int, float, bool, type(None)})
MANY_ROWS = 20
TAGS = ("kind", "op")  # they tell the members of a union apart, so they are written even at their default
PLACES = {"id": -2, "kind": -1, "steps": 1, "examples": 2}  # what names a thing comes first, what is long last


class Shape(BaseModel):
    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        defer_build=True,  # a command pays only for the shapes that it uses
        json_schema_serialization_defaults_required=True,
    )


S = TypeVar("S", bound=Shape)


def from_fields(shape: type[S], source: Mapping[Any, Any], /, **given: object) -> S:
    """A shape with the given fields. It takes the others from `source`, such as a row, where that has them."""
    return shape.model_validate({name: source[name] for name in shape.model_fields if name in source} | given)


if TYPE_CHECKING:  # mypy checks the names and types of this function's arguments
    from dataclasses import replace as replace
else:

    def replace(record: Any, /, **changes: Any) -> Any:
        """A copy of a shape or dataclass with some fields changed, as `copy.replace` gives from Python 3.13."""
        if isinstance(record, BaseModel):
            return record.model_copy(update=changes)
        return dataclasses.replace(record, **changes)


def without_defaults(shape: Shape) -> JsonObject:
    """A shape as JSON without its defaults: the form that people read, and that is hashed."""
    values = vars(shape)
    return {
        name: jsonable(values[name])
        for name, default in _defaults(type(shape))
        if name in TAGS or values[name] != default
    }


@cache
def _defaults(shape: type[Shape]) -> list[tuple[str, object]]:
    """In the order in which the fields are written."""
    fields = shape.model_fields
    return [(name, fields[name].default) for name in sorted(fields, key=lambda name: PLACES.get(name, 0))]


def jsonable(value: object) -> Json:
    """Any value as JSON, with the shapes inside it written without their defaults."""
    if type(value) in SCALARS:
        return cast(Json, value)
    if isinstance(value, Shape):
        return without_defaults(value)
    if isinstance(value, dict):
        return {key: jsonable(item) for key, item in value.items()}
    if isinstance(value, list):
        if len(value) > MANY_ROWS and _are_flat_rows(value):
            return list(map(dict.copy, value))
        return [jsonable(item) for item in value]
    return cast(Json, to_jsonable_python(value))


def facts(value: object) -> Json:
    """As `jsonable`, with `…` in the place of each sentence."""
    if isinstance(value, list) and any(isinstance(item, Shape) for item in value):
        return [facts(item) for item in value]
    if not isinstance(value, Shape):
        return jsonable(value)
    values, worded = vars(value), _worded(type(value))
    return {
        name: _blanked(values[name]) if name in worded else facts(values[name])
        for name, default in _defaults(type(value))
        if name in TAGS or values[name] != default
    }


@cache
def _worded(shape: type[Shape]) -> frozenset[str]:
    return frozenset(name for name, field in shape.model_fields.items() if WORDING in field.metadata)


def _blanked(sentences: object) -> Json:
    return ["…" for _ in sentences] if isinstance(sentences, list) else "…" if sentences else None


def _are_flat_rows(items: list[Any]) -> bool:
    """Whether these are dicts of scalars. It avoids a Python loop, since an example may have many rows."""
    return set(map(type, items)) == {dict} and set(map(type, chain.from_iterable(map(dict.values, items)))) <= SCALARS


def nests_deeper(value: Json, levels: int) -> bool:
    """Whether a value is nested deeper than `levels`. It does not recurse, so no depth can exhaust the stack."""
    level = [value]
    for _ in range(levels + 1):
        groups = (item.values() if isinstance(item, dict) else item for item in level if isinstance(item, dict | list))
        if not (level := [item for group in groups for item in group]):
            return False
    return True


def digest(value: object) -> str:
    """A short name for JSON content. Key order counts, because it sets column and evaluation order."""
    return hashlib.sha256(json.dumps(value, separators=(",", ":")).encode()).hexdigest()[:16]
