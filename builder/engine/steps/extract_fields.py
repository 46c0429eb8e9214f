"""Asks a model to read named fields from a text."""

from datetime import date
from typing import cast

from builder.engine.context import StepContext, render_field
from builder.engine.prompting.prompt import paragraphs
from builder.engine.prompting.queries import ModelCaller, ModelQuery, answer
from builder.engine.result import Result
from contract.shape import Json, JsonObject
from contract.workflow.model_steps import ExtractFieldsStep, WantedField

TASK = "Read these fields from the text. Give null for a field that the text does not give: never guess."
SCHEMAS: dict[str, JsonObject] = {
    "text": {"type": ["string", "null"]},
    "number": {"type": ["number", "null"]},
    "boolean": {"type": ["boolean", "null"]},
    "date": {"type": ["string", "null"], "format": "date"},
    "list": {"type": ["array", "null"], "items": {}},
}


def run(step: ExtractFieldsStep, context: StepContext) -> Result:
    text = render_field(step.text, "text", context.scope)
    task = paragraphs(TASK, render_field(step.instructions, "instructions", context.scope))
    properties: JsonObject = {name: _schema(field) for name, field in step.fields.items()}
    schema: JsonObject = {"type": "object", "properties": properties, "additionalProperties": False}

    def result_of(reply: Json) -> Result:
        given = cast(JsonObject, reply)
        return Result({name: None if _is_blank(given.get(name)) else given[name] for name in step.fields})

    def check(reply: Json) -> list[str]:
        return [
            f"{name}: {value!r} is not a date written as YYYY-MM-DD"
            for name, value in result_of(reply).outputs.items()
            if step.fields[name].type == "date" and value is not None and not _is_date(str(value))
        ]

    def ask(caller: ModelCaller) -> Result:
        # So that the model must give each null explicitly.
        whole: JsonObject = {**schema, "required": list(step.fields)}
        return result_of(caller.ask_about(caller.model(step.model), text, task, whole, check))

    return answer(step, context, ModelQuery(schema, result_of, lambda outputs: outputs, ask, check))


def _schema(field: WantedField) -> JsonObject:
    return SCHEMAS[field.type] | ({"description": field.description} if field.description else {})


def _is_blank(value: Json) -> bool:
    return value is None or (isinstance(value, str) and not value.strip())


def _is_date(text: str) -> bool:
    try:
        return date.fromisoformat(text).isoformat() == text
    except ValueError:
        return False
