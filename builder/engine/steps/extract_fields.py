"""Asks a model to read named fields from a text or from attachments."""

import re
from collections.abc import Iterator, Mapping
from datetime import date
from functools import partial
from typing import cast

from builder.engine.context import StepContext
from builder.engine.inputs import BOOLEANS
from builder.engine.prompting.prompt import build_question
from builder.engine.prompting.queries import ModelCaller, ModelQuery, answer
from builder.engine.result import Result
from builder.files.numbers import plain_number
from builder.llm.structured import ask
from contract.shape import Json, JsonObject
from contract.workflow.model_steps import ExtractFieldsStep, WantedColumn, WantedField

TASK = "Read these fields from the data. If it lacks one, give null unless the field says otherwise: never guess."
SCHEMAS: dict[str, JsonObject] = {
    "text": {"type": ["string", "null"]},
    "number": {"type": ["number", "null"]},
    "boolean": {"type": ["boolean", "null"]},
    "date": {"type": ["string", "null"], "format": "date"},
}
MAYBE_THOUSANDS = re.compile(r"-?\d{1,3}\.\d{3}")
Fields = Mapping[str, WantedField | WantedColumn]


def run(step: ExtractFieldsStep, context: StepContext) -> Result:
    request = build_question(step, TASK, context)

    def result_of(reply: Json) -> Result:
        return Result(_row(step.fields, reply))

    def check(reply: Json) -> list[str]:
        dates = _dates(step.fields, _row(step.fields, reply))
        return [
            f"{name}: {value!r} is not a date written as YYYY-MM-DD" for name, value in dates if not _is_date(value)
        ]

    def extract(caller: ModelCaller) -> Result:
        whole = _row_schema(step.fields, required=True)  # so that the model must give each null explicitly
        model, tidy = caller.model(step.model), partial(_tidied, whole)
        return result_of(ask(model, request, whole, check=check, tidy=tidy, monitor=caller.monitor))

    schema = _row_schema(step.fields, required=False)
    return answer(step, context, ModelQuery(schema, result_of, lambda outputs: outputs, extract, check))


def _row_schema(fields: Fields, required: bool) -> JsonObject:
    properties: JsonObject = {}
    for name, field in fields.items():
        match field:
            case WantedField(type="table"):
                schema: JsonObject = {"type": ["array", "null"], "items": _row_schema(field.columns, required)}
            case WantedField(type="list"):
                schema = {"type": ["array", "null"], "items": SCHEMAS[field.items] if field.items else {}}
            case _:
                schema = SCHEMAS[field.type]
        properties[name] = schema | ({"description": field.description} if field.description else {})
    row: JsonObject = {"type": "object", "properties": properties, "additionalProperties": False}
    return row | ({"required": list(fields)} if required else {})


def _tidied(schema: Json, value: Json) -> Json:
    """Mends what can be read in only one way. Anything else goes back to the model."""
    match schema, value:
        case {"properties": dict(wanted)}, dict(given):
            names = wanted if wanted.keys() <= given.keys() else given  # Beside a gap, an extra may be a misspelling.
            return {name: _tidied(wanted.get(name), given[name]) for name in names}
        case {"items": item}, list(items):
            return [_tidied(item, each) for each in items]
        case {"type": ["string", _]}, int() if not isinstance(value, bool):
            return str(value)
        case {"type": [kind, _]}, str(text) if kind != "string" and not text.strip():
            return None
        case {"type": ["number", _]}, str(text) if not MAYBE_THOUSANDS.fullmatch(text):
            return text if (number := plain_number(text)) is None else number
        case {"type": ["boolean", _]}, str(text):
            return BOOLEANS.get(text.lower(), text)
    return value


def _row(fields: Fields, reply: Json) -> JsonObject:
    """Gives every field in the declared order, with null for a blank. A table or typed list leaves its blanks out."""
    row: JsonObject = {}
    for name, field in fields.items():
        match field, cast(JsonObject, reply).get(name):
            case WantedField(type="table") | WantedField(items=str()), None:
                row[name] = []
            case WantedField(type="table") as table, list(rows):
                read = (_row(table.columns, each) for each in rows)
                row[name] = [each for each in read if not all(map(_is_blank, each.values()))]
            case WantedField(items=str()), list(items):
                row[name] = [item for item in items if not _is_blank(item)]
            case _, value:
                row[name] = None if _is_blank(value) else value
    return row


def _dates(fields: Fields, row: Json, place: str = "") -> Iterator[tuple[str, str]]:
    for name, field in fields.items():
        match field, cast(JsonObject, row)[name]:
            case WantedField(type="table") as table, list(rows):
                for number, each in enumerate(rows):
                    yield from _dates(table.columns, each, f"{name}.{number}.")
            case WantedField(items="date"), list(items):
                yield from ((name, str(item)) for item in items)
            case _, str(text) if field.type == "date":
                yield place + name, text


def _is_blank(value: Json) -> bool:
    return value is None or (isinstance(value, str) and not value.strip())


def _is_date(text: str) -> bool:
    try:
        return date.fromisoformat(text).isoformat() == text
    except ValueError:
        return False
