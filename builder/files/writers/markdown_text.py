"""Puts values into Markdown so that they stay text."""

import re
import string
from collections.abc import Sequence

from builder.files.tables.writer import column_names
from builder.files.values import as_text
from contract.shape import JsonObject

# Private-use characters stand in for those that Markdown reads. Unlike backslashes, they also work in code and links.
_EMPTY = "\U0010ff00"
PROTECTED = "[\U0010ff00-\U0010ff7f]"
_STAND_INS = {ord(sign): ord(_EMPTY) + ord(sign) for sign in string.punctuation + " \t\n"}
_RESTORED = {code: sign for sign, code in _STAND_INS.items()} | {ord(_EMPTY): None}
_MARKUP = re.compile(r"[\\`*\[\]<|~]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])")
_FENCED = re.compile(r"(?ims)^(`{3,})(?:markdown|md) *\r?\n(?:(.*)^\1[ \r]*$|(.*))")


def protect(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n").translate(_STAND_INS) or _EMPTY


def restore(text: str) -> str:
    return text if text.isascii() else text.translate(_RESTORED)


def escape(text: str, starts_line: bool = False) -> str:
    """Returns Markdown that shows the text as it is, within a line or a table's cell."""
    text = re.sub(r"\r\n?|\n", "<br>", _MARKUP.sub(r"\\\g<0>", text))
    return re.sub(r"^(\d+(?=[.)] )|(?=[#>+=-]))", r"\1\\", text) if starts_line else text


def unfenced(text: str) -> str:
    """Takes an answer out of the `markdown` fence that a model put around it, and may not have closed."""
    found = _FENCED.search(text)
    return _FENCED.sub(r"\2\3", text) if found and len(found[0]) > len(text) / 2 else text


def markdown_table(rows: Sequence[JsonObject], columns: Sequence[str] = ()) -> str:
    names = column_names(rows, columns)
    lines = [names, ["---"] * len(names), *([as_text(row.get(name)) for name in names] for row in rows)]
    return "\n".join(f"| {' | '.join(map(escape, cells))} |" for cells in lines) if names else ""
