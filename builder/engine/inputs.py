"""Validates a run's inputs against the workflow's declarations, and converts them to the declared types."""

import json
import re
from contextlib import suppress

from builder.engine.errors import StepError
from builder.engine.language.values import describe
from builder.engine.modes import mode_of
from builder.engine.stored_values import check
from builder.files.contents import content_of, file_text, is_table, read_table, unnamed_file
from builder.files.formats import media_type
from builder.files.numbers import plain_number
from builder.files.text import check_size
from builder.files.values import check_json_size
from contract.errors import BadInput
from contract.files import BYTES, NAME, TEXT, file_bytes, is_file
from contract.shape import Json, JsonObject
from contract.wording import hint
from contract.workflow.data_steps import ParseStep
from contract.workflow.definition import Input, InputType, Workflow
from contract.workflow.references import references
from contract.workflow.steps import walk

TYPES: dict[InputType, tuple[str, tuple[type, ...]]] = {
    "text": ("text", (str,)),
    "number": ("a number", (int, float)),
    "boolean": ("true or false", (bool,)),
    "list": ("a list", (list,)),
    "object": ("an object", (dict,)),
}
BOOLEANS = dict.fromkeys(("true", "yes", "on", "1"), True) | dict.fromkeys(("false", "no", "off", "0"), False)
_BASE64 = re.compile(r"(data:[^,]*;base64,)?([A-Za-z0-9+/\r\n]++=?=?)\s*")
_FILE_NAME = re.compile(
    r"(?i)[^\n]{1,260}\.([ct]sv|xls[xmb]?|od[st]|docx?|pptx|rtf|pdf|txt|md|html?|xml|json"
    r"|png|jpe?g|gif|webp|tiff?|bmp|heic|mp3|wav|m4a)"
)


def validate_inputs(workflow: Workflow, given: JsonObject) -> JsonObject:
    """Returns every declared input with a value of its type. Raises BadInput, which lists all the problems."""
    try:
        check(given)
    except StepError as error:
        raise BadInput(f"The inputs cannot be used. {error.fault.message}") from error

    declared = workflow.inputs
    mode = mode_of(workflow)
    given = mode.accept_inputs(given, declared)
    causes = [f"There is no input '{name}'.{hint(name, declared)}" for name in given if name not in declared]
    inputs: JsonObject = {}
    for name, expected in declared.items():
        value = given.get(name)
        is_blank = value is None or (value == "" and expected.type not in ("text", "any"))
        if is_blank and not expected.required:
            is_no_files = expected.type == "files" and expected.default is None and not mode.allows_absent_values
            inputs[name] = [] if is_no_files else expected.default
        elif value == [] and expected.type == "files" and expected.required:
            causes.append(f"The input '{name}' needs at least one file.")
        elif name not in given:
            causes.append(f"The input '{name}' is missing.")
        else:
            is_text_file = expected.type == "text" and not expected.max_length and is_file(value)
            as_type = "file" if is_text_file and is_only_parsed(workflow, name) else expected.type
            try:
                inputs[name] = _within_bounds(name, _as_type(name, value, as_type), expected)
            except BadInput as error:
                causes.append(str(error))
    if causes:
        raise BadInput(" ".join(causes))
    return inputs


def is_only_parsed(workflow: Workflow, name: str) -> bool:
    """Returns whether only `parse` steps read the input. They get the file itself, so their settings apply."""
    paths = (("inputs",), ("inputs", name))
    readers = [step for step in walk(workflow.steps) if any(read.path[:2] in paths for read in references(step))]
    whole = f"{{{{inputs.{name}}}}}"
    return bool(readers) and all(
        isinstance(step, ParseStep) and step.text.replace(" ", "") == whole for step in readers
    )


def _within_bounds(name: str, value: Json, expected: Input) -> Json:
    if isinstance(value, str) and (value or expected.required):
        if expected.options and value not in expected.options:
            raise BadInput(f"The input '{name}' cannot be {describe(value)}.{hint(value, expected.options)}")
        if expected.max_length and len(value) > expected.max_length:
            raise BadInput(f"The input '{name}' has {len(value):,} characters; its limit is {expected.max_length:,}.")
    return value


def _as_type(name: str, given: Json, expected: InputType) -> Json:
    if expected == "any":
        return given
    if expected == "file":
        return _as_file(name, given)
    if expected == "files":
        return [_as_file(name, each) for each in (given if isinstance(given, list) else [given])]
    value = _from_file(given, expected) if is_file(given) else given
    words, types = TYPES[expected]
    if type(value) is str and str not in types:
        value = _from_text(value.strip(), expected)
    if type(value) not in types:
        raise BadInput(f"The input '{name}' must be {words}, but it is {describe(given)}.")
    return value


def _as_file(name: str, given: Json) -> Json:
    """Wraps text as a file, so that a table can be pasted where a file is expected."""
    if isinstance(given, str) and _FILE_NAME.fullmatch(given.strip()):
        raise BadInput(f"The input '{name}' needs the file itself, not its name. Choose it, or use --input-file.")
    if isinstance(given, list) and len(given) > 1 and all(map(is_file, given)):
        raise BadInput(f"The input '{name}' takes one file, but got {len(given)}. For several, make its type `files`.")
    file = _from_base64(name, given) or {NAME: f"{name}.txt", TEXT: given} if isinstance(given, str) else given
    if not is_file(file):
        raise BadInput(f"The input '{name}' must be a file, but it is {describe(given)}.")
    check_size(len(file_bytes(file)), file[NAME])
    return dict(file)


def _from_base64(name: str, text: str) -> Json:
    """Returns the file in a `data:` address, or in bare base64 of a known format. Otherwise it returns None."""
    if not (found := _BASE64.fullmatch(text)):
        return None
    with suppress(BadInput):
        data = file_bytes({NAME: name, BYTES: found[2]})
        if found[1] or media_type(data):
            return unnamed_file(name, data)
    return None


def _from_file(file: dict[str, str], expected: InputType) -> Json:
    if expected == "list" and is_table(file):
        return list(read_table(content_of(file), file[NAME]))
    return file_text(file)


def _from_text(text: str, expected: InputType) -> Json:
    """Parses text as the declared type, because forms and files give only text."""
    if expected == "number":
        return plain_number(text)
    if expected == "boolean":
        return BOOLEANS.get(text.lower())
    try:
        check_json_size(text)
        value: Json = json.loads(text)
        check(value)
    except (ValueError, RecursionError, StepError):
        return None
    return value
