"""Evaluates a setting that holds Markdown, with the pictures that it may show."""

import re

from builder.engine.language.expressions import Scope, evaluate, render
from builder.engine.language.values import check_text_size, text_of, wrong_type
from builder.files.formats import media_type, suffix
from builder.files.writers.markdown_text import markdown_table, protect, unfenced
from contract.files import NAME, file_bytes, is_file
from contract.shape import Json
from contract.workflow.base import Value

_SLOT = "\udfff"  # No template holds this, since it is not valid text.


def named_pictures(given: Json, name: str = "") -> dict[str, bytes]:
    """Returns the bytes by name, of a file, a list of files, or an object that gives them names."""
    pictures: dict[str, bytes] = {}
    if is_file(given):
        return {name or given[NAME]: file_bytes(given)}
    if isinstance(given, dict | list):
        for key, item in given.items() if isinstance(given, dict) else (("", item) for item in given):
            for found, data in named_pictures(item, key).items():
                _add(pictures, found, data)
    elif given:
        raise wrong_type("a picture file", given)
    return pictures


def evaluate_markdown(data: Value, scope: Scope, pictures: dict[str, bytes], columns: list[str]) -> str:
    """Returns text for `writers.markdown.parse`, and adds the pictures that it inserts to `pictures`.

    A value that has a line to itself is Markdown, or a table if it is rows. Within a line it is plain text.
    """

    def hold(value: Json) -> str:
        values.append(value)
        return _SLOT

    def block(value: Json) -> str:
        if is_picture(value) or not isinstance(value, list | dict) or is_file(value):
            return inline(value) if is_picture(value) else unfenced(text_of(value))
        items = [value] if isinstance(value, dict) else value
        rows = [item for item in items if isinstance(item, dict) and not is_file(item)]
        if len(rows) == len(items):
            return f"\n{markdown_table(rows, columns)}\n"
        if all(isinstance(item, str | int | float) and "\n" not in str(item) for item in items):
            return "".join(f"- {inline(item)}\n" for item in items)
        return "\n\n".join(map(block, items))

    def inline(value: Json, is_address: bool = False) -> str:
        if is_file(value) and (is_address or is_picture(value)):
            name = protect(_add(pictures, value[NAME], file_bytes(value)))
            return name if is_address else f"![]({name})"
        if isinstance(value, list) and not any(isinstance(item, dict) and not is_file(item) for item in value):
            return ", ".join(map(inline, value))
        return protect(text_of(value))

    if not isinstance(data, str):
        return block(evaluate(data, scope))
    values: list[Json] = []
    literals = f"\n{render(data, scope, escape=hold)}\n".split(_SLOT)
    parts, size = [literals[0]], 0
    for value, before, after in zip(values, literals[:-1], literals[1:], strict=True):
        alone = before.rstrip(" \t").endswith("\n") and re.match(r"[ \t\r]*\n", after)
        parts += [block(value) if alone else inline(value, before.rstrip(" <").endswith("](")), after]
        check_text_size(size := size + len(parts[-2]))
    return "".join(parts).strip("\n")


def is_picture(value: object) -> bool:
    return is_file(value) and (suffix(value[NAME]) == ".svg" or media_type(file_bytes(value)).startswith("image/"))


def _add(pictures: dict[str, bytes], name: str, data: bytes) -> str:
    """Returns the name that the picture got, since the charts of a loop all have the same one."""
    names = (f"{number}-{name}" if number > 1 else name for number in range(1, len(pictures) + 2))
    return next(free for free in names if pictures.setdefault(free, data) == data)
