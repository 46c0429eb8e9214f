"""Builds the planner's system prompts, with the steps and filters generated from their definitions."""

import re
from collections.abc import Callable
from functools import cache
from importlib.resources import files
from string import Template
from typing import get_args

from pydantic.fields import FieldInfo

from builder.engine.language.filters import FILTERS, TESTS
from builder.engine.sandbox import DESCRIPTION
from contract.shape import Shape
from contract.shape_docs import about, default_of, members, own_fields, shapes_within, tag, type_name
from contract.workflow.base import ADVANCED, BaseStep
from contract.workflow.control_steps import PlaceholderStep
from contract.workflow.definition import InputType
from contract.workflow.steps import Step
from contract.workflow.table import TableOperation

HIDDEN_FIELDS = ("id", "title", "after", "only_reads", "idempotent")
"""The prompt explains the first three itself. The others weaken a safeguard, so only the user may set them."""
EXPLAINED_ELSEWHERE = ("attachments", "sheet", "header_row", "data_row", "total_rows", "encoding", "separator")
"""The prompt explains the first once for all steps. The others are needed only after an error that explains them."""
_PLANNED = [step for step in members(Step) if step is not PlaceholderStep]


@cache
def prompt(name: str) -> str:
    """Loads a prompt from its text file, replacing each `$name` with a generated list or another prompt."""
    lists: dict[str, Callable[[], str]] = {
        "steps": _steps,
        "abilities": lambda: "\n".join(f"- {tag(step)}: {about(step)}".replace("`", "") for step in _PLANNED),
        "input_types": lambda: "|".join(get_args(InputType)),
        "filters": lambda: ", ".join(
            re.sub(r"=(none|false)", "?", f.usage.replace(" ", "")) for f in FILTERS.listed().values()
        ),
        "tests": lambda: ", ".join(TESTS.listed()),
        "modules": lambda: DESCRIPTION.replace("`", ""),
    }
    text = Template(files(__package__).joinpath(f"prompts/{name}.txt").read_text(encoding="utf-8"))
    return text.substitute(
        {part: lists[part]() if part in lists else prompt(part) for part in text.get_identifiers()}
    ).strip()


def _steps() -> str:
    operations = members(TableOperation)
    listed = [BaseStep, *members(Step), *operations]
    fields = [field.annotation for shape in (BaseStep, *_PLANNED, *operations) for field in _fields(shape).values()]
    lines = [
        f"Any step may also have: {_signature(BaseStep)}",
        *(f"- {tag(step)} {_signature(step)}{_gives(step)}: {about(step)}" for step in _PLANNED),
        'Table operations, each with "op":',
        *(f"- {tag(operation)} {_signature(operation)}: {about(operation)}" for operation in operations),
        "Parts; a condition is a Comparison, an AllOf or an AnyOf:",
        *(f"- {part.__name__} {_signature(part)} {about(part)}".strip() for part in shapes_within(fields, set(listed))),
    ]
    return "\n".join(lines).replace("`", "").replace(" / ", "|")


def _fields(shape: type[Shape]) -> dict[str, FieldInfo]:
    return {
        name: field
        for name, field in own_fields(shape).items()
        if name not in HIDDEN_FIELDS and field.json_schema_extra != ADVANCED
    }


def _signature(shape: type[Shape]) -> str:
    return "{" + ", ".join(_field(name, field) for name, field in _fields(shape).items()) + "}"


def _field(name: str, field: FieldInfo) -> str:
    kind = type_name(field.annotation).removesuffix(" of value")
    text = name + ("" if field.is_required() else "?") + ("" if kind in ("value", "text") else f": {kind}")
    default = "" if field.default is False else default_of(field)
    is_explained = field.description and name not in EXPLAINED_ELSEWHERE
    return text + default + (f" ({str(field.description).rstrip('.')})" if is_explained else "")


def _gives(step: type[BaseStep]) -> str:
    return f" gives {', '.join(step.gives)}" if step.gives else ""
