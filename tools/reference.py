"""docs/reference.md, from the contract's shapes, docstrings and descriptions."""

from collections.abc import Iterator
from textwrap import indent

from pydantic.fields import FieldInfo

from contract import limits
from contract.actions import Action
from contract.cards import Card
from contract.shape import Shape
from contract.shape_docs import about, default_of, members, own_fields, shapes_within, tag, type_name
from contract.workflow.base import BaseStep
from contract.workflow.definition import Workflow
from contract.workflow.model_steps import ModelStep, WritingStep
from contract.workflow.ops import Op
from contract.workflow.steps import Step
from contract.workflow.table import TableOperation
from tools.markdown import bullets, codes

INTRODUCTION = """\
# Reference

Generated from `contract/` by `make generate`. A field in bold is required; `= x` gives a default."""

LIMITS = {
    "GOAL_CHARACTERS": "Characters in a goal",
    "UPLOAD_BYTES": "A file",
    "REQUEST_BYTES": "A request",
    "KNOWLEDGE_BYTES": "A knowledge document",
    "VALUE_BYTES": "A step's outputs, as JSON",
    "DOCUMENT_PAGES": "Pages in a document",
    "SHEET_CELLS": "Cells in a table",
    "LIST_ITEMS": "Items in a list",
    "TEXT_CHARACTERS": "Characters in a text",
    "TEMPLATE_SECONDS": "Seconds for a template",
    "TABLE_SECONDS": "Seconds for a table operation",
    "STEPS": "Steps",
    "BODY_NESTING": "Nested bodies",
    "EXAMPLES": "Examples",
    "LOOP_ROUNDS": "Rounds of a loop",
    "ATTEMPTS": "Attempts at a step",
    "SQL_ROWS": "Rows from SQL",
    "AGENT_TURNS": "An agent's turns",
}


def page() -> str:
    steps, operations, edits, actions = (members(union) for union in (Step, TableOperation, Op, Action))
    listed = [Workflow, *steps, *operations, *edits, *actions]
    parts = [shape for shape in dict.fromkeys(shapes_within(listed, set())) if shape not in listed]
    sections = [
        INTRODUCTION,
        "## Workflow",
        _fields(own_fields(Workflow)),
        "## Steps",
        "Every step has a `kind`, and:",
        _fields(own_fields(BaseStep)),
        "Steps that ask a model also have:",
        _fields(own_fields(ModelStep)),
        "`llm` and `agent` also have:",
        _fields(_added(WritingStep, ModelStep)),
        "### Kinds",
        bullets(map(_step, steps)),
        "## Table operations",
        bullets(map(_entry, operations)),
        "## Actions",
        bullets(map(_entry, actions)),
        "## Edits",
        "The `ops` of `edit_draft`.",
        bullets(map(_entry, edits)),
        "## Parts",
        "A condition is a Comparison, an AllOf or an AnyOf.",
        bullets(_entry(part, part.__name__) for part in parts),
        "## Cards",
        bullets(f"**{tag(card)}**: {about(card)} {codes(own_fields(card))}" for card in members(Card)),
        "## Limits",
        "Past a limit, Sayflow refuses at once and names it. `contract/limits.py` has the rest.",
        bullets(_limits()),
    ]
    return "\n\n".join(sections) + "\n"


def _added(shape: type[Shape], base: type[Shape]) -> dict[str, FieldInfo]:
    return {name: field for name, field in own_fields(shape).items() if name not in base.model_fields}


def _entry(shape: type[Shape], name: str = "", fields: dict[str, FieldInfo] | None = None, more: str = "") -> str:
    heading = f"**{name or tag(shape)}**: {about(shape)}{more}".removesuffix(": ")
    return f"{heading}\n{indent(_fields(own_fields(shape) if fields is None else fields), '  ')}".rstrip()


def _step(step: type[BaseStep]) -> str:
    base = next(base for base in (WritingStep, ModelStep, BaseStep) if issubclass(step, base))
    gives = [codes(step.gives)] if step.gives else []
    if step.output_names is not BaseStep.output_names:
        gives.append("more by its options" if gives else "the names that it declares")
    return _entry(step, fields=_added(step, base), more=f" Gives {', and '.join(gives)}." if gives else "")


def _fields(fields: dict[str, FieldInfo]) -> str:
    return bullets(_field(name, field) for name, field in fields.items())


def _field(name: str, field: FieldInfo) -> str:
    label = f"**`{name}`**" if field.is_required() else f"`{name}`"
    kind = type_name(field.annotation).replace(" / ", "/")
    return f"{label} {kind}{default_of(field)}" + (f". {field.description}" if field.description else "")


def _limits() -> Iterator[str]:
    for name, label in LIMITS.items():
        value = getattr(limits, name)
        yield f"{label}: {value // limits.MB:,} MB" if name.endswith("_BYTES") else f"{label}: {value:,}"
