"""docs/reference.md, from the contract's shapes, docstrings and descriptions."""

import inspect
import json
import re
from collections.abc import Iterator
from types import UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic import AwareDatetime
from pydantic.fields import FieldInfo

from contract import limits
from contract.actions import Action
from contract.cards import Card
from contract.shape import TAGS, Json, Shape
from contract.workflow.base import BaseStep
from contract.workflow.conditions import Condition
from contract.workflow.model import Workflow
from contract.workflow.ops import Op
from contract.workflow.steps import Step
from contract.workflow.table import TableOperation
from tools.markdown import codes, table

INTRODUCTION = """\
# Reference

Generated from `contract/` by `make generate`. A field in bold is required; `= x` gives a default."""

PLAIN = {str: "text", int: "integer", float: "number", bool: "boolean", AwareDatetime: "time with a zone"}


def members(union: Any) -> tuple[Any, ...]:
    return get_args(get_args(union)[0])


ALIASES: list[tuple[Any, str]] = [
    (Json, "value"),
    (Condition, "condition"),
    (Condition | None, "condition"),
    (get_args(Step)[0], "step"),
    (get_args(TableOperation)[0], "table operation"),
    (get_args(Op)[0], "edit"),
]


def page() -> str:
    steps, operations, edits, actions = (members(union) for union in (Step, TableOperation, Op, Action))
    listed = [Workflow, *steps, *operations, *edits, *actions]
    parts = [shape for shape in dict.fromkeys(_shapes_within(listed, set())) if shape not in listed]
    sections = [
        INTRODUCTION,
        "## Workflow",
        _about(Workflow),
        _fields(Workflow, "\n", "- "),
        "## Steps",
        "Every step has a `kind`, and:",
        _fields(BaseStep, "\n", "- "),
        table(("kind", "what it does", "fields", "templates in", "gives"), map(_step_row, steps)),
        "## Table operations",
        _listing("op", operations),
        "## Actions",
        _listing("kind", actions),
        "## Edits",
        "The `ops` of `edit_draft`.",
        _listing("op", edits),
        "## Parts",
        "A condition is a Comparison, an AllOf or an AnyOf.",
        table(("part", "meaning", "fields"), ((part.__name__, _about(part), _fields(part)) for part in parts)),
        "## Cards",
        table(("kind", "what it shows", "fields"), map(_card_row, members(Card))),
        "## Limits",
        "Past a limit, Sayflow refuses at once and names it.",
        table(("limit", "value"), _limits()),
    ]
    return "\n\n".join(sections) + "\n"


def _listing(tag: str, shapes: tuple[type[Shape], ...]) -> str:
    return table((tag, "what it does", "fields"), ((_tag(shape), _about(shape), _fields(shape)) for shape in shapes))


def _step_row(step: type[BaseStep]) -> tuple[str, ...]:
    gives = codes(step.gives) if step.output_names is BaseStep.output_names else "the names that it declares"
    return _tag(step), _about(step), _fields(step), codes(step.templated), gives


def _card_row(card: type[Shape]) -> tuple[str, ...]:
    return _tag(card), _about(card), codes(name for name in card.model_fields if name != "kind")


def _tag(shape: type[Shape]) -> str:
    return next(f"`{shape.model_fields[tag].default}`" for tag in TAGS if tag in shape.model_fields)


def _about(shape: type[Shape]) -> str:
    return " ".join((shape.__doc__ or "").split())


def _fields(shape: type[Shape], between: str = "<br>", bullet: str = "") -> str:
    shape.model_rebuild()  # resolves the names of shapes that hold themselves
    common = BaseStep.model_fields if issubclass(shape, BaseStep) and shape is not BaseStep else {}
    return between.join(
        bullet + _field(name, field)
        for name, field in shape.model_fields.items()
        if name not in common and (name not in TAGS or field.is_required())
    )


def _field(name: str, field: FieldInfo) -> str:
    label = f"**`{name}`**" if field.is_required() else f"`{name}`"
    default = "" if field.is_required() or field.default in (None, "", [], {}) else f" = {_literal(field.default)}"
    return f"{label} {_type(field.annotation)}{default}" + (f". {field.description}" if field.description else "")


def _literal(value: object) -> str:
    return f"`{value if isinstance(value, str) else json.dumps(value)}`"


def _type(annotation: Any) -> str:
    if alias := next((name for known, name in ALIASES if known == annotation), None):
        return alias
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        return _type(arguments[0])
    if origin is Literal:
        return " / ".join(map(_literal, arguments))
    if origin in (Union, UnionType):
        return " or ".join(_type(each) for each in arguments if each is not type(None))
    if origin in (list, dict):
        return f"{'list' if origin is list else 'map'} of {_type(arguments[-1])}"
    if isinstance(annotation, type) and issubclass(annotation, dict):
        return f"{{{', '.join(annotation.__annotations__)}}}"
    return PLAIN.get(annotation) or str(annotation.__name__)


def _shapes_within(annotations: Any, seen: set[type]) -> Iterator[type[Shape]]:
    for each in annotations:
        if isinstance(each, type) and issubclass(each, Shape) and each not in seen:
            seen.add(each)
            each.model_rebuild()
            yield each
            yield from _shapes_within([field.annotation for field in each.model_fields.values()], seen)
        yield from _shapes_within(get_args(each), seen)


def _limits() -> Iterator[tuple[str, str]]:
    for name, remark in re.findall(r"^(?!MB )([A-Z_]+) = [^#\n]*(?:# (.*))?$", inspect.getsource(limits), re.M):
        value = getattr(limits, name)
        words = name.removesuffix("_BYTES").lower().replace("_", " ")
        shown = f"{value / limits.MB:g} MB" if name.endswith("_BYTES") else f"{value:,}"
        yield f"{words} ({remark})" if remark else words, shown
