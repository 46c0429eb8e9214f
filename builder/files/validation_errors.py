"""Turns pydantic's report on a file into sentences that name the line, the path and the likely fix."""

from collections.abc import Hashable, Iterator
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, NamedTuple, TypeVar, Union, cast, get_args, get_origin, get_type_hints

from pydantic import BaseModel, TypeAdapter, ValidationError
from pydantic_core import ErrorDetails
from typing_extensions import is_typeddict

from builder.files.yaml_reader import ValuePath, format_path, line_of
from contract.errors import MOST_CAUSES_READ, MOST_CAUSES_SHOWN, BadInput, explain
from contract.shape import TAGS, Json
from contract.validation_text import requirement
from contract.wording import hint, nearest

T = TypeVar("T")

MAX_ERRORS_READ = 50
_MAPPING = "this should be a set of `key: value` lines."
_PLAIN = {
    "string_type": "this should be text. Put quotes around it.",
    "dict_type": _MAPPING,
    "model_type": _MAPPING,
    "model_attributes_type": _MAPPING,
}


class _ErrorLocation(NamedTuple):
    place: ValuePath
    keys: list[str]
    """The keys that the innermost mapping allows."""
    plausible: bool
    """False for an error about a member of a union that the value does not resemble."""


def validated(shape: type[T], document: Json, text: str, source: str) -> T:
    """Validates `document`, which was loaded from `text`."""
    try:
        return cast(T, _adapter(cast(Hashable, shape)).validate_python(document))
    except ValidationError as error:
        raise BadInput(describe_errors(error, shape, document, text, source)) from None


@cache
def _adapter(shape: Any) -> TypeAdapter[Any]:
    return TypeAdapter(shape)


def located(text: str, source: str, place: ValuePath, sentence: str) -> str:
    line = line_of(text, place)
    return f"{source}{f', line {line}' if line else ''}{f', at {format_path(place)}' if place else ''}: {sentence}"


def describe_errors(error: ValidationError, shape: Any, value: Json, text: str, source: str) -> str:
    """Describes why `value`, which was loaded from `text`, is not a valid `shape`."""
    if error.error_count() > MOST_CAUSES_READ:
        return f"{source}: {explain(error)}."
    causes = [(cause, _locate(cause, shape, value)) for cause in error.errors()[:MAX_ERRORS_READ]]
    causes = [(cause, location) for cause, location in causes if location.plausible] or causes
    misspelt = {
        (*location.place[:-1], nearest(str(location.place[-1]), location.keys))
        for cause, location in causes
        if cause["type"] == "extra_forbidden"
    }
    sentences: dict[ValuePath, str] = {}
    for cause, location in causes:
        if cause["type"] != "missing" or location.place not in misspelt:
            sentences.setdefault(*_sentence(cause, location))
    lines = [located(text, source, *each) for each in list(sentences.items())[:MOST_CAUSES_SHOWN]]
    return "\n".join(lines) + ("\nThere are more problems after these." if len(sentences) > len(lines) else "")


def _sentence(cause: ErrorDetails, location: _ErrorLocation) -> tuple[ValuePath, str]:
    place, context = location.place, cause.get("ctx", {})
    tag = str(context.get("discriminator", "")).strip("'")
    match cause["type"]:
        case "extra_forbidden":
            return place, f"'{place[-1]}' is not a known key here.{hint(str(place[-1]), location.keys)}"
        case "missing":
            return place, f"'{place[-1]}' is missing."
        case "union_tag_not_found":
            return place, f"'{tag}' is missing."
        case "union_tag_invalid":
            choices = context["expected_tags"].replace("'", "").split(", ")
            return (*place, tag), f"there is no {tag} '{context['tag']}'.{hint(context['tag'], choices)}"
        case "literal_error":
            choices = context["expected"].replace(" or ", ", ").replace("'", "").split(", ")
            return place, f"'{str(cause['input'])[:80]}' is not allowed here.{hint(str(cause['input']), choices)}"
        case "string_pattern_mismatch":
            return place, f"'{cause['input']}' is not a usable name: it {requirement(cause)}."
        case "value_error":
            return place, f"{context['error']}."
    if cause["input"] is None:
        return place, "this has no value. Give it one, or leave it out."
    return place, _PLAIN.get(cause["type"], f"this {requirement(cause)}.")


def _locate(cause: ErrorDetails, shape: Any, value: Any) -> _ErrorLocation:
    """Follows an error's location through the types, leaving out the names that pydantic gives to a union's members."""
    place: list[str | int] = []
    keys: list[str] = []
    plausible = True
    for part in cause["loc"]:
        members = list(_members(shape))
        if len(members) > 1:
            shape = next((member for member in members if part in _labels(member)), Any)
            if isinstance(value, dict) and (fields := _fields(shape)):
                plausible = plausible and not fields.keys().isdisjoint(value)
        elif part != "[key]":
            fields = _fields(members[0])
            keys = list(fields)
            shape = fields.get(str(part), Any) if fields else (get_args(members[0]) or [Any])[-1]
            place.append(part)
            is_item = isinstance(value, list) and isinstance(part, int)
            value = value.get(part) if isinstance(value, dict) else value[part] if is_item else None
    return _ErrorLocation(tuple(place), keys, plausible)


def _members(shape: Any) -> Iterator[Any]:
    if get_origin(shape) is Annotated:
        yield from _members(get_args(shape)[0])
    elif get_origin(shape) in (Union, UnionType):
        for member in get_args(shape):
            yield from _members(member)
    elif shape is not NoneType:
        yield shape


def _fields(shape: Any) -> dict[str, Any]:
    if get_origin(shape) is None and isinstance(shape, type) and issubclass(shape, BaseModel):
        shape.model_rebuild()  # This resolves forward references.
        return {name: field.annotation for name, field in shape.model_fields.items()}
    return get_type_hints(shape) if is_typeddict(shape) else {}


def _labels(shape: Any) -> list[object]:
    fields = getattr(shape, "model_fields", {})
    return [getattr(shape, "__name__", None), *(fields[tag].default for tag in TAGS if tag in fields)]
