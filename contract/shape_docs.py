"""Describes shapes in words, for the reference and for a model's prompt."""

import json
from collections.abc import Iterator
from types import UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic import AwareDatetime
from pydantic.fields import FieldInfo

from contract.shape import TAGS, Json, Shape
from contract.workflow.base import BaseStep
from contract.workflow.conditions import Condition
from contract.workflow.ops import Op
from contract.workflow.steps import Step
from contract.workflow.table import TableOperation

PLAIN = {str: "text", int: "integer", float: "number", bool: "boolean", AwareDatetime: "time with a zone"}
ALIASES: list[tuple[Any, str]] = [
    (Json, "value"),
    (Condition, "condition"),
    (Condition | None, "condition"),
    (get_args(Step)[0], "step"),
    (get_args(TableOperation)[0], "table operation"),
    (get_args(Op)[0], "edit"),
]


def members(union: Any) -> tuple[Any, ...]:
    return get_args(get_args(union)[0])


def tag(shape: type[Shape]) -> str:
    return next(str(shape.model_fields[name].default) for name in TAGS if name in shape.model_fields)


def about(shape: type[Shape]) -> str:
    return " ".join((shape.__doc__ or "").split())


def own_fields(shape: type[Shape]) -> dict[str, FieldInfo]:
    """Without its tag, and for a kind of step, without those that every step has."""
    shape.model_rebuild()  # resolves the names of shapes that hold themselves
    common = BaseStep.model_fields if issubclass(shape, BaseStep) and shape is not BaseStep else {}
    return {
        name: field
        for name, field in shape.model_fields.items()
        if name not in common and (name not in TAGS or field.is_required())
    }


def default_of(field: FieldInfo) -> str:
    """Such as " = `30`"; nothing for a default that is empty."""
    return "" if field.is_required() or field.default in (None, "", [], {}) else f" = {_literal(field.default)}"


def _literal(value: object) -> str:
    return f"`{value if isinstance(value, str) else json.dumps(value)}`"


def type_name(annotation: Any) -> str:
    if alias := next((name for known, name in ALIASES if known == annotation), None):
        return alias
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        return type_name(arguments[0])
    if origin is Literal:
        return " / ".join(map(_literal, arguments))
    if origin in (Union, UnionType):
        return " or ".join(type_name(each) for each in arguments if each is not type(None))
    if origin in (list, dict):
        return f"{'list' if origin is list else 'map'} of {type_name(arguments[-1])}"
    if isinstance(annotation, type) and issubclass(annotation, dict):
        return f"{{{', '.join(annotation.__annotations__)}}}"
    return PLAIN.get(annotation) or str(annotation.__name__)


def shapes_within(annotations: Any, seen: set[type]) -> Iterator[type[Shape]]:
    for each in annotations:
        if isinstance(each, type) and issubclass(each, Shape) and each not in seen:
            seen.add(each)
            each.model_rebuild()
            yield each
            yield from shapes_within([field.annotation for field in each.model_fields.values()], seen)
        yield from shapes_within(get_args(each), seen)
