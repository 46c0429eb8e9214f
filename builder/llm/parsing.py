"""Extracts JSON from a model's reply, and validates it against a schema."""

import json
import math
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from contract import limits
from contract.errors import BadInput
from contract.shape import Json, JsonObject, nests_deeper

if TYPE_CHECKING:
    from jsonschema.protocols import Validator

THINK = "(?:think|thinking|thought|reasoning)"
OPENS_THINKING = re.compile(rf"\s*<{THINK}>", re.IGNORECASE)
CLOSES_THINKING = re.compile(rf"</{THINK}>", re.IGNORECASE)
STARTS = re.compile(rf"""\{{\s*["'}}]|\{{\s*\w+\s*:|\[\s*(?:[\[\]{{"\d-]|true|false|null)|</{THINK}>""", re.IGNORECASE)
STRING_OR_BRACKET = re.compile(r'"(?:[^"\\]|\\.)*+"?|[\[\]{}]', re.DOTALL)
FENCED = re.compile(r"```\w*\s(.*)```", re.DOTALL)
MAX_PROBLEM_LENGTH = 300


class InvalidJson(ValueError):
    pass


def _number(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(f"{text} is not a JSON number")
    return number


# The decoder is not strict, because models put real line breaks inside strings.
DECODER = json.JSONDecoder(strict=False, parse_constant=_number, parse_float=_number)


def without_thinking(text: str) -> str:
    """Removes the reasoning that some models write before their answer."""
    closed = CLOSES_THINKING.search(text)
    if OPENS_THINKING.match(text):
        return text[closed.end() :].lstrip() if closed else ""
    if closed and text[: closed.start()].endswith("\n") and not re.search(f"<{THINK}>", text, re.IGNORECASE):
        return text[closed.end() :].lstrip()  # The chat template wrote the opening tag.
    return text


def parse_json(text: str) -> Json:
    try:
        value: Json = DECODER.decode(text)
    except json.JSONDecodeError as error:
        near = text[max(0, error.pos - 40) : error.pos + 20]
        raise InvalidJson(f"The JSON is broken: {error.msg.removesuffix(' at')}, near {near!r}.") from None
    except (ValueError, RecursionError) as error:
        raise InvalidJson(f"The JSON is broken: {error}.") from None
    if nests_deeper(value, limits.VALUE_NESTING):
        raise InvalidJson(f"The JSON is nested deeper than {limits.VALUE_NESTING} levels.")
    if re.search("[\ud800-\udfff]", json.dumps(value, ensure_ascii=False)):
        raise InvalidJson("The JSON has half of a surrogate pair. Write the character itself.")
    return value


def find_json(text: str) -> Json:
    """Finds the JSON answer anywhere in a reply, skipping any reasoning. Raises `InvalidJson`.

    The last fenced value wins, or else the longest. If that value is broken, no other is used in its place.
    """
    bare = without_thinking(text).strip()
    fenced = FENCED.fullmatch(bare)
    try:
        return parse_json(fenced[1] if fenced else bare)
    except InvalidJson:
        spans = list(_spans(text))
    if not spans:
        raise InvalidJson("The reply holds no JSON.")
    in_fences = [span for span in spans if re.search(r"```(?i:json)?\s*\Z", text[max(0, span[0] - 40) : span[0]])]
    start, end = in_fences[-1] if in_fences else max(reversed(spans), key=lambda span: span[1] - span[0])
    return parse_json(text[start:end])


def _spans(text: str) -> list[tuple[int, int]]:
    """Returns the span of each outermost bracketed value after the reasoning. A tag inside valid JSON is data."""
    spans: list[tuple[int, int]] = []
    at = 0
    while found := STARTS.search(text, at):
        if found[0].startswith("<"):
            spans, at = [], found.end()
            continue
        at = _end_of_brackets(text, found.start())
        closed = CLOSES_THINKING.search(text, found.start(), at)
        if closed and not _is_json(text[found.start() : at]):
            at = closed.start()
        spans.append((found.start(), at))
    return spans


def _end_of_brackets(text: str, start: int) -> int:
    depth = 0
    for token in STRING_OR_BRACKET.finditer(text, start):
        depth += (token[0] in ("[", "{")) - (token[0] in ("]", "}"))
        if depth == 0:
            return token.end()
    return len(text)


def _is_json(text: str) -> bool:
    try:
        parse_json(text)
    except InvalidJson:
        return False
    return True


def validator(schema: JsonObject) -> "Validator":
    """Raises `BadInput` if this is not a JSON Schema."""
    from jsonschema import Draft202012Validator, SchemaError, validators
    from referencing import Registry

    kind = validators.validator_for(schema, default=Draft202012Validator)
    try:
        kind.check_schema(schema)
    except SchemaError as error:
        raise BadInput(f"The JSON schema cannot be used: {error.json_path}: {error.message}.") from None
    return kind(schema, registry=Registry())  # The registry is empty, so that no `$ref` is ever fetched.


def schema_errors(checker: "Validator", value: Json) -> Iterator[str]:
    from referencing.exceptions import Unresolvable

    try:
        for error in checker.iter_errors(value):
            message = error.message
            if len(message) > MAX_PROBLEM_LENGTH:  # The message starts with the value and ends with the problem.
                message = f"{message[:60]} ... {message[-MAX_PROBLEM_LENGTH:]}"
            yield f"{'.'.join(map(str, error.absolute_path))}: {message}".removeprefix(": ")
    except Unresolvable as error:
        raise BadInput(f"The JSON schema refers to {error.ref}, which is not in it.") from None
