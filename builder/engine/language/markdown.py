"""Evaluates a setting that holds Markdown, with the pictures that it may show."""

import re
from collections import deque
from operator import add
from typing import cast

from builder.engine.language.expressions import Scope, evaluate, lone_expression, render
from builder.engine.language.values import bytes_of, check_text_size, text_of, wrong_type
from builder.files.formats import data_url, media_type, suffix
from builder.files.values import as_text
from builder.files.writers.markdown_text import (
    CODE,
    VALUE,
    escape,
    escape_match,
    is_markdown,
    markdown_table,
    protect,
    unfenced,
)
from contract.files import NAME, is_file
from contract.shape import Json
from contract.workflow.base import Value

_SLOT = "\udfff"  # No template holds this, since it is not valid text.
# A line that holds only such a tag leaves no gap. That of a loop does, and so parts its paragraphs.
_TAG_LINE = re.compile(r"^[ \t]*(\{% *(?:if|elif|else|endif|set)\b(?:(?!%\}).)*%\})[ \t]*\r?\n", re.MULTILINE)


def named_pictures(given: Json, name: str = "") -> dict[str, bytes]:
    """Returns the bytes by name, of a file, a list of files, or an object that gives them names."""
    pictures: dict[str, bytes] = {}
    if is_file(given):
        return {name or given[NAME]: bytes_of(given)}
    if isinstance(given, dict | list):
        for key, item in given.items() if isinstance(given, dict) else (("", item) for item in given):
            for found, data in named_pictures(item, key).items():
                _add(pictures, found, data)
    elif given:
        raise wrong_type("a picture file", given)
    return pictures


def evaluate_markdown(data: Value, scope: Scope, pictures: dict[str, bytes], columns: list[str]) -> str:
    """Returns text for `writers.markdown.parse`, and adds the pictures that it inserts to `pictures`.

    A value that has a line to itself may be Markdown, or a table if it is rows. Within a line it is plain text.
    """

    def hold(value: Json) -> str:
        values.append(value)
        return _SLOT

    def block(value: Json) -> str:
        if is_picture(value):
            return inline(value)
        if not isinstance(value, list | dict) or is_file(value):
            text = text_of(cast(Json, value))
            return unfenced(text) if is_markdown(text) else protect(text.strip())
        items = [value] if isinstance(value, dict) else value
        rows = [item for item in items if isinstance(item, dict) and not is_file(item)]
        if len(rows) == len(items):
            return f"\n{markdown_table(rows, columns, cell)}\n"
        lists = [item for item in items if isinstance(item, list) and not any(isinstance(v, dict) for v in item)]
        if len(lists) == len(items) and not all(_holds_markdown(each) for item in lists for each in item):
            width = max(map(len, lists))
            return f"\n|{' |' * width}\n|{'-|' * width}\n" + "".join(
                f"|{'|'.join(map(inline, row))}|\n" for row in lists
            )
        is_short = all(isinstance(item, str | int | float) and "\n" not in str(item) for item in items)
        if is_short and not all(map(_holds_markdown, items)):
            return "".join(f"- {inline(item)}\n" for item in items)
        return "\n\n".join(map(block, items))

    def cell(value: Json) -> str:
        return inline(value) if isinstance(value, list) or is_picture(value) else escape(as_text(value))

    def inline(value: Json, is_address: bool = False) -> str:
        if is_file(value) and (is_address or is_picture(value)):
            name = protect(_add(pictures, value[NAME], bytes_of(value)))
            return name if is_address else f"![]({name})"
        if isinstance(value, list) and not any(isinstance(item, dict) and not is_file(item) for item in value):
            return ", ".join(map(inline, value))
        return protect(text_of(value))

    def filled(line: str) -> str:
        first, *rest = line.split(_SLOT)
        held = [values.popleft() for _ in rest]
        if held and not line.replace(_SLOT, "").strip() and (len(held) == 1 or all(map(_holds_markdown, held))):
            return "" if held in ([None], [""]) else first + "\n\n".join(map(block, held)) + "\n"
        addresses = (before.rstrip(" <").endswith("](") for before in (first, *rest))
        return first + "".join(map(add, map(inline, held, addresses), rest)) + "\n"

    if not isinstance(data, str) or lone_expression(data.strip()):
        whole = evaluate(data.strip() if isinstance(data, str) else data, scope)
        return whole if isinstance(whole, str) else block(whole)
    values, lines, size = deque[Json](), [], 0
    for line in render(_TAG_LINE.sub(r"\1", data), scope, escape=hold).split("\n"):
        lines.append(filled(line))
        check_text_size(size := size + len(lines[-1]))
    return "".join(lines).removesuffix("\n")


def render_markdown(template: str, scope: Scope) -> str:
    """Returns a part of a document as standard Markdown, with its values escaped and its pictures inside it."""
    pictures: dict[str, bytes] = {}
    text = evaluate_markdown(template, scope, pictures, [])
    for name, data in pictures.items():
        kind = "image/svg+xml" if suffix(name) == ".svg" else media_type(data)
        address = f"]({data_url(kind, data)}"
        text = re.sub(rf"\]\( *(<)?{re.escape(protect(name))}(?(1)>|(?=[ )]))", address, text)
    return re.sub(f"{CODE}|{VALUE}", escape_match, text, flags=re.MULTILINE)


def _holds_markdown(value: Json) -> bool:
    return isinstance(value, str) and is_markdown(value)


def is_picture(value: object) -> bool:
    return is_file(value) and (suffix(value[NAME]) == ".svg" or media_type(bytes_of(value)).startswith("image/"))


def _add(pictures: dict[str, bytes], name: str, data: bytes) -> str:
    """Returns the name that the picture got, since the charts of a loop all have the same one."""
    names = (f"{number}-{name}" if number > 1 else name for number in range(1, len(pictures) + 2))
    return next(free for free in names if pictures.setdefault(free, data) == data)
