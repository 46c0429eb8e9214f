"""A file as a value: plain JSON that carries its content, so it is stored, hashed and sent like any other."""

import base64
import binascii
from collections.abc import Iterator
from typing import TypeGuard

from contract.errors import BadInput
from contract.shape import Json, JsonObject
from contract.wording import count

NAME = "name"
BYTES = "$base64"
TEXT = "$text"  # for UTF-8 text, which people can then read and write in a workflow file
_FORMS = ({NAME, BYTES}, {NAME, TEXT})


def is_file(value: object) -> TypeGuard[dict[str, str]]:
    """Whether this is `{"name": ..., "$text": ...}` or `{"name": ..., "$base64": ...}`."""
    return (
        isinstance(value, dict)
        and len(value) == 2
        and value.keys() in _FORMS
        and all(isinstance(part, str) for part in value.values())
    )


def files_in(value: Json) -> Iterator[dict[str, str]]:
    """Every file in the value, in order."""
    if is_file(value):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from files_in(item)


def file_value(name: str, data: bytes) -> JsonObject:
    try:
        text = data.decode()
    except UnicodeDecodeError:
        text = None
    if text is None or "\x00" in text or text.startswith("%PDF-"):
        return {NAME: name, BYTES: base64.b64encode(data).decode()}
    return {NAME: name, TEXT: text}


def file_bytes(file: dict[str, str]) -> bytes:
    if TEXT in file:
        return file[TEXT].encode(errors="replace")
    try:
        return base64.b64decode("".join(file[BYTES].split()), validate=True)
    except (binascii.Error, ValueError):
        raise BadInput(f"{file[NAME]} is damaged: its {BYTES} is not base64.") from None


def file_size(file: dict[str, str]) -> int:
    if TEXT in file:
        return len(file[TEXT] if file[TEXT].isascii() else file[TEXT].encode(errors="replace"))
    return len("".join(file[BYTES].split()).rstrip("=")) * 3 // 4


def file_label(file: dict[str, str]) -> str:
    """What stands for a file wherever people or models read values."""
    size = file_size(file)
    return f"[file {file[NAME]}, {count(size, 'byte') if size < 1024 else f'{round(size / 1024):,} KB'}]"


def labelled(value: Json) -> Json:
    """The value with each file in it replaced by its label."""
    if is_file(value):
        return file_label(value)
    if isinstance(value, dict):
        return {key: labelled(item) for key, item in value.items()}
    if isinstance(value, list):
        return [labelled(item) for item in value]
    return value
