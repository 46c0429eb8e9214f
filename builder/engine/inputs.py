"""Checks a run's inputs against what the workflow declares."""

import json
import re

from builder.engine.errors import StepError
from builder.engine.language.values import describe
from builder.engine.modes import mode_of
from builder.engine.stored_values import check
from builder.files.contents import content_of, file_text, is_table, read_table
from builder.files.numbers import plain_number
from builder.files.text import check_size
from builder.files.values import check_json_size
from contract.errors import BadInput
from contract.files import NAME, TEXT, file_bytes, is_file
from contract.shape import Json, JsonObject
from contract.workflow.data_steps import ParseStep
from contract.workflow.model import Input, InputType, Workflow
from contract.workflow.names import hint
from contract.workflow.references import references
from contract.workflow.steps import walk

TYPES: dict[InputType, tuple[str, tuple[type, ...]]] = {
    "text": ("text", (str,)),
    "number": ("a number", (int, float)),
    "boolean": ("true or false", (bool,)),
    "list": ("a list", (list,)),
    "object": ("an object", (dict,)),
}
_TRUTHS = dict.fromkeys(("true", "yes", "on", "1"), True) | dict.fromkeys(("false", "no", "off", "0"), False)
_FILE_NAME = re.compile(r"(?i)[^\n]{1,260}\.([ct]sv|xls[xmb]?|od[st]|docx?|pptx|rtf|pdf|txt|md|html?|xml|json)")


def validate_inputs(workflow: Workflow, given: JsonObject) -> JsonObject:
    """Every declared input with a value of its type. Raises BadInput, naming all that is wrong."""
    try:
        check(given)
    except StepError as error:
        raise BadInput(f"The inputs cannot be used. {error.fault.message}") from error

    declared = workflow.inputs
    given = mode_of(workflow).accept_inputs(given, declared)
    causes = [f"There is no input '{name}'.{hint(name, declared)}" for name in given if name not in declared]
    inputs: JsonObject = {}
    for name, wanted in declared.items():
        value = given.get(name)
        is_blank = value is None or (value == "" and wanted.type not in ("text", "any"))
        if is_blank and not wanted.required:
            inputs[name] = wanted.default
        elif name not in given:
            causes.append(f"The input '{name}' is missing.")
        else:
            stays_a_file = (
                wanted.type == "text" and not wanted.max_length and is_file(value) and is_only_parsed(workflow, name)
            )
            try:
                inputs[name] = _within_bounds(
                    name, _as_type(name, value, "file" if stays_a_file else wanted.type), wanted
                )
            except BadInput as error:
                causes.append(str(error))
    if causes:
        raise BadInput(" ".join(causes))
    return inputs


def is_only_parsed(workflow: Workflow, name: str) -> bool:
    """Whether only `parse` steps read the input. They get a file as it is, so that their settings apply to it."""
    paths = (("inputs",), ("inputs", name))
    readers = [step for step in walk(workflow.steps) if any(read.path[:2] in paths for read in references(step))]
    whole = f"{{{{inputs.{name}}}}}"
    return bool(readers) and all(
        isinstance(step, ParseStep) and step.text.replace(" ", "") == whole for step in readers
    )


def _within_bounds(name: str, value: Json, wanted: Input) -> Json:
    if isinstance(value, str) and (value or wanted.required):
        if wanted.options and value not in wanted.options:
            raise BadInput(f"The input '{name}' cannot be {describe(value)}.{hint(value, wanted.options)}")
        if wanted.max_length and len(value) > wanted.max_length:
            raise BadInput(f"The input '{name}' has {len(value):,} characters; its limit is {wanted.max_length:,}.")
    return value


def _as_type(name: str, given: Json, wanted: InputType) -> Json:
    if wanted == "any":
        return given
    if wanted == "file":
        return _as_file(name, given)
    value = _from_file(given, wanted) if is_file(given) else given
    words, types = TYPES[wanted]
    if type(value) is str and str not in types:
        value = _from_text(value.strip(), wanted)
    if type(value) not in types:
        raise BadInput(f"The input '{name}' must be {words}, but it is {describe(given)}.")
    return value


def _as_file(name: str, given: Json) -> Json:
    """Text is a text file, so a table can be pasted where a file is asked for."""
    if isinstance(given, str) and _FILE_NAME.fullmatch(given.strip()):
        raise BadInput(f"The input '{name}' needs the file itself, not its name. Choose it, or use --input-file.")
    file: Json = {NAME: f"{name}.txt", TEXT: given} if isinstance(given, str) else given
    if not is_file(file):
        raise BadInput(f"The input '{name}' must be a file, but it is {describe(given)}.")
    check_size(len(file_bytes(file)), file[NAME])
    return dict(file)


def _from_file(file: dict[str, str], wanted: InputType) -> Json:
    if wanted == "list" and is_table(file):
        return list(read_table(content_of(file), file[NAME]))
    return file_text(file)


def _from_text(text: str, wanted: InputType) -> Json:
    """Forms and files give only text, so text that spells a value of the wanted type is that value."""
    if wanted == "number":
        return plain_number(text)
    if wanted == "boolean":
        return _TRUTHS.get(text.lower())
    try:
        check_json_size(text)
        value: Json = json.loads(text)
        check(value)
    except (ValueError, RecursionError, StepError):
        return None
    return value
