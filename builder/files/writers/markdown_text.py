"""Puts values into Markdown so that they stay text."""

import re
import string
from collections.abc import Callable, Sequence

from builder.files.tables.writer import column_names
from builder.files.values import as_text
from contract.shape import Json, JsonObject

# Private-use characters stand in for those that Markdown reads. Unlike backslashes, they also work in code and links.
_EMPTY = "\U0010ff00"
PROTECTED = "[\U0010ff00-\U0010ff7f]"
_STAND_INS = {ord(sign): ord(_EMPTY) + ord(sign) for sign in string.punctuation + " \t\n"}
_RESTORED = {code: sign for sign, code in _STAND_INS.items()} | {ord(_EMPTY): None}
_MARKUP = re.compile(r"[\\`*\[\]<|~]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])|\$(?=[^\s$][^$]*[^\s$]\$|\w\$|\$)")
_FENCE = re.compile(r"^ *(?:```|~~~)[`~]* *(\w*)[^`\n]*$", re.MULTILINE)
_SIGNS_OF_MARKDOWN = re.compile(
    r"""\n\s*\n | ^\#\ \D | ^\ *(?:\#\#+\ |[-*+>]\ |\||~~~|---$) | ^\d+[.)]\ .*\n\ *\d+[.)]\ | \|\ *:?--
    | \*\*\S.*\*\* | `.+` | ``` | \]\( | <br\ ?/?> | \$\$ | \\[(] | \$[^\s$][^$]{0,200}[\\^=][^$]{0,200}\$
    | (?<![\w*])\*\w[^*\n]*\*(?:$|.{0,300}[.!?。]$|.{300})  # italics in a sentence, and not stars in a name
    """,
    re.MULTILINE | re.VERBOSE,
)
CODE = r"(?P<code>(?s:^ *(?P<fence>`{3,}|~{3,}).*?(?:^ *(?P=fence)|\Z))|\\[!-~]|(?P<ticks>`+).+?(?P=ticks))"
VALUE = rf"(?<!\w)\w*{PROTECTED}(?:\w|{PROTECTED})*"


def is_markdown(text: str) -> bool:
    """Tells Markdown from a name, a date or an address, in which `*`, `#` and `1.` mean nothing."""
    return bool(_SIGNS_OF_MARKDOWN.search(text.strip()))


def protect(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n").translate(_STAND_INS) or _EMPTY


def restore(text: str) -> str:
    return text if text.isascii() else text.translate(_RESTORED)


def escape(text: str, starts_line: bool = False) -> str:
    """Returns Markdown that shows the text as it is, within a line or a table's cell."""
    text = re.sub(r"\r\n?|\n", "<br>", _MARKUP.sub(r"\\\g<0>", text))
    return re.sub(r"^(\d+(?=[.)] )|(?=[#>+=-]))", r"\1\\", text) if starts_line else text


def escape_match(found: re.Match[str]) -> str:
    """Returns a match of `CODE` or `VALUE` as standard Markdown."""
    if found["code"]:
        return restore(found[0])
    before = found.string[max(found.start() - 16, 0) : found.start()]
    return escape(restore(found[0]), starts_line=not before.rpartition("\n")[2].strip(" >*+-.0123456789"))


def unfenced(text: str) -> str:
    """Takes an answer out of the `markdown` fence that a model put around it, and may not have closed."""
    fences = list(_FENCE.finditer(text))
    if not fences or fences[0][1].lower() not in ("markdown", "md"):
        return text
    first, last = fences[0], fences[-1]
    is_closed = len(fences) % 2 == 0 and not last[1] and not any(fence[1] for fence in fences[2::2])
    if not is_closed and len(fences) > 1 and not fences[1][1]:  # It closed at once, and other code follows.
        is_closed, last = True, fences[1]
    end, after = last.span() if is_closed else (len(text), len(text))
    return text[: first.start()] + text[first.end() : end] + text[after:] if end - first.end() > len(text) / 3 else text


def markdown_table(
    rows: Sequence[JsonObject], columns: Sequence[str] = (), cell: Callable[[Json], str] = lambda v: escape(as_text(v))
) -> str:
    names = column_names(rows, columns)
    lines = [names, ["---"] * len(names), *([row.get(name) for name in names] for row in rows)]
    return "\n".join(f"| {' | '.join(map(cell, cells))} |" for cells in lines) if names else ""
