"""The summary that replaces a large value in lists and frames: `{"$summary": {...}}`."""

from itertools import islice
from typing import Any, Literal, TypeGuard

from pydantic import Field

from contract.files import NAME, TEXT, file_label, file_size, is_file
from contract.runs import Run
from contract.shape import Json, JsonObject, Shape

SUMMARY = "$summary"
PREVIEW_CHARACTERS = 500
CHARACTERS_A_VALUE = 8


class Summary(Shape):
    id: str = Field(description="`GET /api/values/ID` gives the value.")
    type: Literal["text", "list", "object", "file"]
    length: int = Field(description="Its characters, items or fields; of a file, its bytes.")
    size: int = Field(description="About how many bytes it takes as JSON.")
    name: str = Field(default="", description="Of a file.")
    has_files: bool = Field(default=False, description="Of a list or object.")
    preview: Json = Field(description="How it begins.")


def summary_of(value: Json, value_id: str, size: int) -> JsonObject:
    about: JsonObject
    if is_file(value):
        about = {"type": "file", "length": file_size(value), "name": value[NAME][:PREVIEW_CHARACTERS]}
        value = value.get(TEXT, "")
    else:
        assert isinstance(value, str | list | tuple | dict)
        kind = "text" if isinstance(value, str) else "object" if isinstance(value, dict) else "list"
        about = {"type": kind, "length": len(value)}
        if _has_files(value):
            about["has_files"] = True
    return {SUMMARY: {"id": value_id, **about, "size": size, "preview": _preview(value, PREVIEW_CHARACTERS)[0]}}


def is_summary(value: object) -> TypeGuard[dict[str, Any]]:
    """Whether a value has the form of a summary. Users' data can have that form too."""
    return isinstance(value, dict) and len(value) == 1 and isinstance(value.get(SUMMARY), dict)


def has_summaries(run: Run) -> bool:
    return any(map(is_summary, [*run.inputs.values(), *run.outputs.values()]))


def previewed(value: Json) -> Json:
    """For people to read: a summary, or each of named values, as its preview."""
    if is_summary(value):
        about: JsonObject = value[SUMMARY]
        return f"[file {about.get('name')}]" if about.get("type") == "file" else about.get("preview", value)
    return {name: previewed(item) for name, item in value.items()} if isinstance(value, dict) else value


def _has_files(value: Json, depth: int = 3) -> bool:
    """Looks only at the start of a value, which may have millions of parts."""
    members = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return is_file(value) or (depth > 0 and any(_has_files(member, depth - 1) for member in islice(members, 10)))


def _preview(value: Json, room: int) -> tuple[Json, int]:
    """The start of a value that fits in the room, and the room that is left."""
    if is_file(value):
        value = file_label(value)
    room -= CHARACTERS_A_VALUE
    if isinstance(value, str):
        return value if len(value) <= room else value[: max(room, 0)] + "…", room - len(value)
    if isinstance(value, dict):
        fields: JsonObject = {}
        for key, item in value.items():
            if (room := room - len(str(key))) < 0:
                break
            fields[str(key)], room = _preview(item, room)
        return fields, room
    if isinstance(value, list | tuple):
        items: list[Json] = []
        for item in value if room >= 0 else ():
            shown, room = _preview(item, room)
            if room >= 0 or not items:
                items.append(shown)
            if room < 0:
                break
        return items, room
    return value, room
