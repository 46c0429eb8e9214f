"""Sets up the Markdown parser, with rules of our own where CommonMark would surprise the writer."""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, lheading, table
from markdown_it.rules_block.table import escapedSplit, getLine
from markdown_it.rules_inline import StateInline, emphasis

from builder.files.writers.formulas import FORMULA, readable

_BREAK = re.compile(r"<br ?/?>", re.IGNORECASE)


def _table(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """A line with no bar ends the table, and cells past the header's join the last one in place of being dropped."""
    indent, state.blkIndent = state.blkIndent, min(state.blkIndent, state.sCount[start])  # It may follow a list.
    found = table(state, start, end, True)
    state.blkIndent = indent
    if silent or not found:
        return found
    end = next((line for line in range(start + 2, end) if "|" not in getLine(state, line)), end)
    first = len(state.tokens)
    table(state, start, end, False)
    cells: list[str] = []
    for at, token in enumerate(state.tokens[first:], first):
        if token.type == "tr_open" and token.map:
            cells = escapedSplit(getLine(state, token.map[0]).strip().removeprefix("|"))
        elif token.type == "inline":
            del cells[:1]
        elif token.type == "tr_close" and (surplus := "|".join(cells).rstrip("| ")):
            state.tokens[at - 2].content += f" |{surplus}"
    return True


def _underlined_heading(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Three dashes under a line are a rule, such as between slides, and do not make a heading of it."""
    stop = next((line for line in range(start, end) if getLine(state, line).strip() in ("", "---")), end)
    return lheading(state, start, stop, silent)


def _emphasis(state: StateInline, silent: bool) -> bool:
    """`**` works beside any punctuation, as Chinese needs, and the stars in 2*3*4 and a*b*c stay."""
    start = state.pos
    if not emphasis.tokenize(state, silent):
        return False
    before, after = state.src[start - 1 : start].strip(), state.src[state.pos : state.pos + 1].strip()
    for delimiter in state.delimiters[start - state.pos :] if state.src[start] == "*" and before and after else ():
        if re.fullmatch(r"\d\d" if delimiter.length > 1 else r"[a-zA-Z\d)][a-zA-Z\d(]", before + after):
            delimiter.open = delimiter.close = False
        elif (delimiter.length > 1 or not (before + after).isascii()) and (before.isalnum() or after.isalnum()):
            delimiter.open = delimiter.close = True
    return True


def _line_break(state: StateInline, silent: bool) -> bool:
    if found := _BREAK.match(state.src, state.pos, state.posMax):
        if not silent:
            state.push("hardbreak", "br", 0)
        state.pos = found.end()
    return bool(found)


def _formula(state: StateInline, silent: bool) -> bool:
    if found := FORMULA.match(state.src, state.pos, state.posMax):
        if not silent:
            state.pending += readable(found[found.lastindex or 0]) or found[0]
        state.pos = found.end()
    return bool(found)


class _Parser(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        return True  # Links are checked after parsing.

    def normalizeLink(self, url: str) -> str:
        return url  # It may hold protected text, so it is checked and encoded later.


# Without these two rules an indented line is not code, and a source such as `[1]: https://...` is not hidden.
PARSER = _Parser("js-default").disable(["code", "reference"])
PARSER.block.ruler.at("table", _table, {"alt": ["paragraph"]})
PARSER.block.ruler.at("lheading", _underlined_heading)
PARSER.inline.ruler.at("emphasis", _emphasis)
PARSER.inline.ruler.before("escape", "formula", _formula)
PARSER.inline.ruler.before("autolink", "line_break", _line_break)
