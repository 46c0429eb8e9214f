"""Extracts the text that a browser would show for an HTML element."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from builder.files.plain_text import (
    Grid,
    TextLine,
    check_box,
    decode_symbol_font,
    link_suffix,
    numeral,
    strikethrough,
    super_or_subscript,
    table_lines,
)
from contract import limits
from contract.errors import BadInput

if TYPE_CHECKING:
    from selectolax.lexbor import LexborNode as Node

_INVISIBLE = {"script", "style", "template", "noscript", "head", "title", "svg", "iframe", "datalist", "rp", "-comment"}
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_ROW_GROUPS = ("thead", "tbody", "tfoot")
_TABLES = {"table", "tr", *_ROW_GROUPS}
_BLOCKS = {*_HEADINGS, *_TABLES, "td", "th", "address", "article", "aside", "blockquote", "br", "caption", "center"}
_BLOCKS |= {"dd", "details", "div", "dl", "dt", "fieldset", "figcaption", "figure", "footer", "form", "header", "hr"}
_BLOCKS |= {"legend", "li", "main", "nav", "ol", "option", "p", "pre", "section", "summary", "ul"}
_STRUCK = {"del", "s", "strike"}
_LIST_STYLES = {"lower-alpha": "a", "lower-latin": "a", "upper-alpha": "A", "upper-latin": "A"}
_LIST_STYLES |= {"lower-roman": "i", "upper-roman": "I"}
_MAX_TABLE_DEPTH = 20  # Deeper tables give one line for each cell.
_MAX_RUN_LENGTH = 500  # A longer superscript or Symbol run means that a tag was left open.


def parse_html(html: str) -> "Node":
    from selectolax.lexbor import LexborHTMLParser

    # The parser drops rows that are outside a table.
    html = re.sub(r"(?i)^\s*(?=<t([rdh]|body|head)\b)", "<table>", html.lstrip("\ufeff"))
    root = LexborHTMLParser(html).root
    assert root
    return root


def is_visible(node: "Node") -> bool:
    hidden = node.attributes.get("hidden", "until-found") != "until-found"
    return not (node.tag in _INVISIBLE or hidden or _style(node, "display") == "none")


def html_lines(root: "Node", links: bool = False, depth: int = 0) -> list[TextLine]:
    """Returns the visible lines. With `links`, link addresses and struck text are marked."""
    lines: list[TextLine] = []
    words: list[str] = []
    labels: dict[int, str] = {}
    label, level, preformatted = "", 0, 0
    strikes = int(bool(depth and root.parent and _is_struck(root.parent)))  # A cell inherits this from its row.

    def end_line() -> None:
        nonlocal label, words
        text, words = "".join(words).replace("\xad", "").replace("\u200b", ""), []
        if text.strip():
            lines.append(TextLine(label + (text.strip("\n") if preformatted else " ".join(text.split())), level))
            label = ""

    # The walk is iterative. Each element is visited on opening, and again on closing with the position where it opened.
    ahead: list[tuple[Node, tuple[int, int] | None]] = [(root, None)]
    while ahead:
        node, opened = ahead.pop()
        if (tag := node.tag) == "-text":
            words.append(strikethrough(node.text_content or "") if links and strikes else node.text_content or "")
            continue
        if not opened and node is not root and not (node.is_element_node and is_visible(node)):
            continue
        if links and tag not in ("input", "select", *_TABLES) and _is_struck(node):
            strikes += -1 if opened else 1
        if tag in _HEADINGS or (tag in _BLOCKS and not level):
            end_line()
            level = 0 if opened else _HEADINGS.get(tag, 0)
            preformatted += (tag == "pre") * (-1 if opened else 1)
        elif tag in _BLOCKS or tag in _STRUCK:  # An old price must not run into the new one.
            words.append(" ")
        if opened:
            start = min(opened[1], len(words)) if opened[0] == len(lines) else 0
            _format(node, words, start)
            text = "".join(words[start : start + 20]) if links and tag == "a" else None
            if text is not None and (text.strip() or opened[0] < len(lines)):
                words.append(link_suffix(text, (node.attributes.get("href") or "").strip()))
            label = "" if node.mem_id in labels else label
        elif tag in _TABLES and depth < _MAX_TABLE_DEPTH and not level:
            for caption in _children(node, "caption"):
                lines += html_lines(caption, links, depth + 1)
            lines += table_lines(html_grid(node, links, depth + 1))
        elif tag in ("input", "select"):
            words.append(f" {_answer(node)} ")
        else:
            labels.update(_numbers(node) if tag == "ol" else ())
            label += labels.get(node.mem_id, "")
            ahead.append((node, (len(lines), len(words))))
            ahead += [(child, None) for child in node.iter(include_text=True)][::-1]
    end_line()
    return lines


def html_grid(table: "Node", links: bool = False, depth: int = 0) -> Grid:
    """Returns a table's cells. A cell is repeated in each row that it spans, and padded with blanks across columns."""
    groups = [group for tag in _ROW_GROUPS for group in _children(table, tag)] or [table]
    grid: list[list[list[TextLine]]] = []
    size = 0
    for group in groups:
        rows = [group] if group.tag == "tr" else _children(group, "tr")
        places: list[dict[int, list[TextLine]]] = [{} for _ in rows]
        for at, row in enumerate(rows):
            column = 0
            for cell in _children(row, "td", "th"):
                while column in places[at]:
                    column += 1
                wide, tall = min(max(_number(cell, "colspan", 1), 1), 1000), abs(_number(cell, "rowspan", 1))
                covered = places[at : at + tall if tall else None]
                if (size := size + (column + wide if tall != 1 else wide) * len(covered)) > limits.SHEET_CELLS:
                    raise BadInput(f"A table of the page has more than the limit of {limits.SHEET_CELLS:,} cells.")
                spread = dict(enumerate([html_lines(cell, links, depth), *[[]] * (wide - 1)], column))
                for place in covered:
                    place.update(spread)
        grid += [[place.get(column, []) for column in range(max(place, default=-1) + 1)] for place in places]
    return grid


def _is_struck(node: "Node") -> bool:
    return node.tag in _STRUCK or "line-through" in _style(node, "text-decoration(?:-line)?")


def _format(node: "Node", words: list[str], start: int) -> None:
    """Applies the element's font and superscript or subscript to its words, which begin at `start`."""
    shift = node.tag if node.tag in ("sup", "sub") else _style(node, "vertical-align")[:3]
    font = (node.attributes.get("face") or _style(node, "font-family")).partition(",")[0].strip("'\" ")
    if (font or shift) and len(words) - start < _MAX_RUN_LENGTH > len(text := "".join(words[start:])):
        text = decode_symbol_font(text, font)
        words[start:] = [super_or_subscript(text, shift == "sup") if shift in ("sup", "sub") else text]


def _numbers(ordered: "Node") -> Iterator[tuple[int, str]]:
    items, step = _children(ordered, "li"), -1 if "reversed" in ordered.attributes else 1
    style = _style(ordered, "list-style(?:-type)?")
    kind = _LIST_STYLES.get(style) or ordered.attributes.get("type") or "1"
    number = _number(ordered, "start", len(items) if step < 0 else 1) - step
    for item in items if style != "none" else ():
        number = _number(item, "value", number + step)
        yield item.mem_id, f"{numeral(number, item.attributes.get('type') or kind)}. "


def _answer(field: "Node") -> str:
    if field.tag == "select":
        chosen = field.css("option[selected]")
        if "multiple" not in field.attributes:
            chosen = chosen[-1:] or field.css("option")[:1]
        return ", ".join(each.text().strip() for each in chosen)
    kind = (field.attributes.get("type") or "").lower()
    if kind in ("checkbox", "radio"):
        return check_box("checked" in field.attributes)
    return "" if kind in ("hidden", "password", "image", "file") else field.attributes.get("value") or ""


def _children(node: "Node", *tags: str) -> list["Node"]:
    return [child for child in node.iter() if child.tag in tags and is_visible(child)]


def _number(node: "Node", attribute: str, default: int) -> int:
    found = re.match(r"\s*(-?\d{1,9})", node.attributes.get(attribute) or "")
    return int(found[1]) if found else default


def _style(node: "Node", name: str) -> str:
    """Reads a property from the inline style. Style sheets are ignored."""
    style = node.attributes.get("style")
    found = style and re.search(rf"(?:^|;)\s*{name}\s*:([^;!]*)", style.lower())
    return found[1].strip() if found else ""
