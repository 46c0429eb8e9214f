"""What a paste or an uploaded file holds: a value, a table, or just text."""

import re
from contextlib import suppress
from typing import Literal, TypeAlias

from builder.files.cells import read_json
from builder.files.contents import table_in, text_in
from builder.files.formats import format_of
from builder.files.layout import ONE_COLUMN, Layout, find_layout
from builder.files.numbers import is_identifier, plain_number, written_number
from builder.files.tables import read_rows
from builder.files.text import decode
from builder.files.trimming import trimmed
from contract.api import Reading
from contract.errors import BadInput
from contract.files import file_value
from contract.shape import JsonObject

Role: TypeAlias = Literal["input", "expected"]

LONGEST_HEADING_WORDS = 6

# "[urgent] call me" and "{name}, hello" are text; these openings are not.
_MEANT_AS_JSON = re.compile(r"""\{\s*(["']|\w+\s*:|$)|\[\s*([\[{"']|$|(-?[0-9.]+|true|false|null)\s*(,|$))""")
_AMOUNT_IN_A_SENTENCE = re.compile(r" \S?[0-9]{1,3},[0-9]{2,3}\b")


def read_upload(data: bytes, name: str, role: Role) -> Reading:
    """A text file is as good as a paste. A workbook or a document stays a file, beside what it holds."""
    kind = format_of(data, name)
    if kind == "text":
        return read_pasted(data, role)
    layout = table_in(data, name) if kind == "workbook" else None
    rows = _rows_of(layout, role) if layout else None
    return Reading(read_as="file", value=file_value(name, data), text=text_in(data, name), rows=rows)


def read_pasted(data: bytes, role: Role) -> Reading:
    """An input table stays text, for the workflow to parse; an expected one becomes rows, to compare with."""
    text = decode(data, "The text")
    bare = text.strip()
    if bare.lower() in ("true", "false"):
        return Reading(read_as="boolean", value=bare.lower() == "true", text=text)
    if (number := plain_number(bare)) is not None and not is_identifier(bare):
        return Reading(read_as="number", value=number, text=text)
    if bare.startswith(("{", "[")):
        try:
            return Reading(read_as="json", value=read_json(bare), text=text)
        except BadInput:
            if _MEANT_AS_JSON.match(bare):
                read_json(text)  # fails again, counting lines as they were pasted
                raise
    rows = _rows(text, role)
    if rows is None:
        return Reading(read_as="text", value=text, text=text)
    return Reading(read_as="table", value=text if role == "input" else list(rows), text=text, rows=rows)


def _rows(text: str, role: Role) -> list[JsonObject] | None:
    try:
        layout = find_layout(text)
    except BadInput:
        return None  # prose may well open a quote and never close it
    return _rows_of(layout, role) if layout and _is_table(layout) else None


def _rows_of(layout: Layout, role: Role) -> list[JsonObject] | None:
    if role == "expected":
        return read_rows(layout, {}, infer=True)
    for infer in (True, False):  # an input's faults are for the step that parses it to name
        with suppress(BadInput):
            return read_rows(trimmed(layout), {}, infer)
    return None


def _is_table(layout: Layout) -> bool:
    """Whether it has short headings over rows that fit them, which prose with commas has not."""
    header, records = layout.header.cells, layout.records
    headings = [heading.strip() for heading in header if heading.strip()]
    if layout.separator == ONE_COLUMN or len(headings) < 2 or not records:
        return False
    if any("".join(cells[len(header) :]).strip() for _, cells in records) and layout.padded:
        return False
    if sum(len(cells) >= len(header) for _, cells in records) * 2 < len(records):
        return False
    if _AMOUNT_IN_A_SENTENCE.search(layout.separator.join(header)):
        return False
    if not layout.padded or layout.separator in "\t|":
        return True
    # A space after each comma is how prose is written, so more is asked of it.
    if any(len(heading.split()) > LONGEST_HEADING_WORDS or heading.endswith((".", "!", "?")) for heading in headings):
        return False
    has_numbers = any(written_number(cell).readings for cell in records[0].cells)
    return has_numbers or (all(" " not in heading for heading in headings) and len(headings) + len(records) > 3)
