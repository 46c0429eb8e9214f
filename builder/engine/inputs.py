"""Checks a run's inputs against what the workflow declares."""

import json

from builder.engine.faults import StepError
from builder.engine.stored_values import encode
from builder.engine.values import describe
from builder.files.numbers import plain_number
from contract.errors import BadInput
from contract.shape import Json, JsonObject
from contract.workflow.model import InputType, Workflow
from contract.workflow.names import hint

TYPES: dict[InputType, tuple[str, tuple[type, ...]]] = {
    "text": ("text", (str,)),
    "number": ("a number", (int, float)),
    "boolean": ("true or false", (bool,)),
    "list": ("a list", (list,)),
    "object": ("an object", (dict,)),
}


def checked(workflow: Workflow, given: JsonObject) -> JsonObject:
    """Every declared input with a value of its type. Raises BadInput, naming all that is wrong."""
    try:
        encode(given)
    except StepError as error:
        raise BadInput(f"The inputs cannot be used. {error.fault.message}") from error

    declared = workflow.inputs
    causes = [f"There is no input '{name}'.{hint(name, declared)}" for name in given if name not in declared]
    inputs: JsonObject = {}
    for name, wanted in declared.items():
        value = given.get(name)
        is_blank = value is None or (value == "" and wanted.type not in ("text", "any"))
        if is_blank and not wanted.required:
            inputs[name] = wanted.default
        elif name not in given:
            causes.append(f"The input '{name}' is missing.")
        elif wanted.type == "any":
            inputs[name] = value
        else:
            words, types = TYPES[wanted.type]
            inputs[name] = _from_text(value.strip(), wanted.type) if type(value) is str and str not in types else value
            if type(inputs[name]) not in types:
                causes.append(f"The input '{name}' must be {words}, but it is {describe(value)}.")
    if causes:
        raise BadInput(" ".join(causes))
    return inputs


def _from_text(text: str, wanted: InputType) -> Json:
    """Forms and files give only text, so text that spells a value of the wanted type is that value."""
    if wanted == "number":
        return plain_number(text)
    if wanted == "boolean":
        return {"true": True, "false": False}.get(text.lower())
    try:
        value: Json = json.loads(text)
        encode(value)
    except (ValueError, RecursionError, StepError):
        return None
    return value
