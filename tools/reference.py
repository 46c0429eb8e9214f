"""docs/reference.md, from the contract's shapes, docstrings and descriptions."""

import inspect
import re
from collections.abc import Iterator

from pydantic.fields import FieldInfo

from contract import limits
from contract.actions import Action
from contract.cards import Card
from contract.shape import Shape
from contract.shape_docs import about, default_of, members, own_fields, shapes_within, tag, type_name
from contract.workflow.base import BaseStep
from contract.workflow.model import Workflow
from contract.workflow.ops import Op
from contract.workflow.steps import Step
from contract.workflow.table import TableOperation
from tools.markdown import codes, table

INTRODUCTION = """\
# Reference

Generated from `contract/` by `make generate`. A field in bold is required; `= x` gives a default."""


def page() -> str:
    steps, operations, edits, actions = (members(union) for union in (Step, TableOperation, Op, Action))
    listed = [Workflow, *steps, *operations, *edits, *actions]
    parts = [shape for shape in dict.fromkeys(shapes_within(listed, set())) if shape not in listed]
    sections = [
        INTRODUCTION,
        "## Workflow",
        about(Workflow),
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
        table(("part", "meaning", "fields"), ((part.__name__, about(part), _fields(part)) for part in parts)),
        "## Cards",
        table(("kind", "what it shows", "fields"), map(_card_row, members(Card))),
        "## Limits",
        "Past a limit, Sayflow refuses at once and names it.",
        table(("limit", "value"), _limits()),
    ]
    return "\n\n".join(sections) + "\n"


def _listing(tag: str, shapes: tuple[type[Shape], ...]) -> str:
    return table((tag, "what it does", "fields"), ((_tag(shape), about(shape), _fields(shape)) for shape in shapes))


def _step_row(step: type[BaseStep]) -> tuple[str, ...]:
    gives = codes(step.gives)
    if step.output_names is not BaseStep.output_names:
        gives = f"{gives}, and those of its options" if step.gives else "the names that it declares"
    return _tag(step), about(step), _fields(step), codes(step.templated), gives


def _card_row(card: type[Shape]) -> tuple[str, ...]:
    return _tag(card), about(card), codes(name for name in card.model_fields if name != "kind")


def _tag(shape: type[Shape]) -> str:
    return f"`{tag(shape)}`"


def _fields(shape: type[Shape], between: str = "<br>", bullet: str = "") -> str:
    return between.join(bullet + _field(name, field) for name, field in own_fields(shape).items())


def _field(name: str, field: FieldInfo) -> str:
    label = f"**`{name}`**" if field.is_required() else f"`{name}`"
    return f"{label} {type_name(field.annotation)}{default_of(field)}" + (
        f". {field.description}" if field.description else ""
    )


def _limits() -> Iterator[tuple[str, str]]:
    for name, remark in re.findall(r"^(?!MB )([A-Z_]+) = [^#\n]*(?:# (.*))?$", inspect.getsource(limits), re.M):
        value = getattr(limits, name)
        words = name.removesuffix("_BYTES").lower().replace("_", " ")
        shown = f"{value / limits.MB:g} MB" if name.endswith("_BYTES") else f"{value:,}"
        yield f"{words} ({remark})" if remark else words, shown
