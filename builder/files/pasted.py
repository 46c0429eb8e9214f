"""Detects whether a paste or an upload holds a JSON value, a table or plain text."""

import re
from contextlib import suppress
from itertools import islice
from typing import Any, Literal, TypeAlias

from builder.files.contents import content_of, file_text, is_table, read_table
from builder.files.formats import format_of
from builder.files.numbers import is_identifier, parse_number, plain_number
from builder.files.tables import DEFAULTS, TableSettings
from builder.files.tables.delimited import ONE_COLUMN, SAMPLE_CHARACTERS, split
from builder.files.tables.headers import SAMPLE_RECORDS, locate_header
from builder.files.text import decode
from builder.files.values import read_json
from contract.api import ParsedValue
from contract.errors import BadInput
from contract.files import file_value
from contract.shape import JsonObject

Role: TypeAlias = Literal["input", "expected"]

MAX_HEADING_WORDS = 6
MAX_PASTE_LENGTH = 200_000  # The page shows at most this many characters for editing.

_AS_TYPED = TableSettings(other_columns="text", total_rows="keep")

# This matches broken JSON, but not text such as "[urgent] call me" or "{name}, hello".
_MEANT_AS_JSON = re.compile(r"""\{\s*(["']|\w+\s*:|$)|\[\s*([\[{"']|$|(-?[0-9.]+|true|false|null)\s*(,|$))""")
_AMOUNT_IN_A_SENTENCE = re.compile(r" \S?[0-9]{1,3},[0-9]{2,3}\b")


def read_upload(data: bytes, name: str, role: Role) -> ParsedValue:
    """Treats short UTF-8 text as a paste. Other uploads stay files, so that the reader's guesses are shown."""
    file: Any = file_value(name, data)
    if isinstance(text := content_of(file), str) and len(text) <= MAX_PASTE_LENGTH:
        return _read_text(text, role)
    format = format_of(data, name)  # This raises for a file that no step could read.
    if format in ("picture", "recording") or (role == "input" and (format == "pdf" or len(data) > MAX_PASTE_LENGTH)):
        return ParsedValue(read_as="file", value=file, text="")
    if role == "expected" and format == "text":
        return _read_text(file_text(file), role)
    if is_table(file):
        return ParsedValue(read_as="file", value=file, text="", rows=_rows(data, name, role))
    return ParsedValue(read_as="file", value=file, text=file_text(file))


def read_pasted(data: bytes, role: Role) -> ParsedValue:
    return _read_text(decode(data, "The text"), role)


def _read_text(text: str, role: Role) -> ParsedValue:
    """An input table stays text for the workflow to parse. An expected table becomes rows to compare with."""
    bare = text.strip()
    if bare.lower() in ("true", "false"):
        return ParsedValue(read_as="boolean", value=bare.lower() == "true", text=text)
    if (number := plain_number(bare)) is not None and not is_identifier(bare):
        return ParsedValue(read_as="number", value=number, text=text)
    if bare.startswith(("{", "[")):
        try:
            return ParsedValue(read_as="json", value=read_json(bare), text=text)
        except BadInput:
            if _MEANT_AS_JSON.match(bare):
                read_json(text)  # This fails again, with the line numbers of the original paste.
                raise
    rows = _rows(text, "The text", role) if _is_table(text) else None
    if rows is None:
        return ParsedValue(read_as="text", value=text, text=text)
    return ParsedValue(read_as="table", value=text if role == "input" else list(rows), text=text, rows=rows)


def _rows(content: str | bytes, name: str, role: Role) -> list[JsonObject] | None:
    if role == "expected":
        return read_table(content, name, trims=False)
    for settings in (DEFAULTS, _AS_TYPED):  # The step that parses an input reports its errors.
        with suppress(BadInput):
            return read_table(content, name, settings)
    return None


def _is_table(text: str) -> bool:
    """Tells a table from prose with commas, by its short headings and rows of matching width."""
    try:
        separator, found = split(text[:SAMPLE_CHARACTERS])
        records = list(islice(found, SAMPLE_RECORDS))
    except BadInput:
        return False  # Prose may have an unclosed quote.
    if separator == ONE_COLUMN or not records:
        return False
    (line, header), *records = records[locate_header(records, ())[0] :]
    headings = [heading.strip() for heading in header if heading.strip()]
    if len(headings) < 2 or sum(len(cells) >= len(header) for _, cells in records) * 2 < max(1, len(records)):
        return False
    written = text[:SAMPLE_CHARACTERS].splitlines()[line - 1]
    if _AMOUNT_IN_A_SENTENCE.search(written):
        return False
    if separator in "\t|" or written.count(f"{separator} ") < len(header) - 1:
        return True
    # Prose has a space after each comma, so such text must pass stricter checks.
    if any("".join(cells[len(header) :]).strip() for _, cells in records):
        return False
    if any(len(heading.split()) > MAX_HEADING_WORDS or heading.endswith((".", "!", "?")) for heading in headings):
        return False
    has_numbers = any(parse_number(cell).readings for cell in records[0][1])
    return has_numbers or (all(" " not in heading for heading in headings) and len(headings) + len(records) > 3)
