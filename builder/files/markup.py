"""HTML, XML and feeds. Nothing here fetches an address or expands an entity."""

import io
import re
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any
from xml.etree.ElementTree import Element, ParseError

from builder.files.cells import quoted
from contract import limits
from contract.errors import BadInput
from contract.shape import Json, JsonObject

if TYPE_CHECKING:
    from bs4 import Tag

_UNSEEN = {"script", "style", "template", "noscript", "head", "svg"}
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_BLOCKS = {
    *_HEADINGS,
    *("address", "article", "aside", "blockquote", "br", "caption", "dd", "details", "div", "dt", "figcaption"),
    *("footer", "form", "header", "hr", "li", "main", "nav", "ol", "option", "p", "pre", "section"),
    *("table", "tr", "ul"),
}
_DECLARATION = re.compile(r"\A[\s\ufeff]*(<\?xml[^>]*>)?")  # it may name an encoding that the text has left behind


def _page(html: str) -> "Tag":
    from bs4 import BeautifulSoup

    # The comment keeps the library from warning that a short text looks like an address, or like XML.
    return BeautifulSoup("<!---->" + _DECLARATION.sub("", html, count=1), "lxml")


def html_lines(html: str) -> Iterator[tuple[int, str]]:
    """Each line that a reader sees, after its level if it is a heading, or else 0."""
    return _lines(_page(html))


def _lines(root: "Tag") -> Iterator[tuple[int, str]]:
    from bs4.element import NavigableString, Tag

    words: list[str] = []
    ahead: list[tuple[Any, bool]] = [(root, True), *((child, False) for child in reversed(root.contents))]
    level = 0
    while ahead:
        node, ends = ahead.pop()
        if type(node) is NavigableString or (node.parent is root and root.name in _UNSEEN and isinstance(node, str)):
            words.append(node)
        if not isinstance(node, Tag) or (node.name in _UNSEEN and node is not root):
            continue
        if node is not root and node.name == "p" and node.parent and node.parent.name in ("td", "th"):
            words.append(" ")  # editors wrap each cell's text in one, and a row must stay a line
        elif node is root or (node.name in _BLOCKS and not (level and node.name not in _HEADINGS)):
            text = "".join(words)
            if text := text.strip("\n") if ends and node.name == "pre" else " ".join(text.split()):
                yield level, text
            words, level = [], 0 if ends else _HEADINGS.get(node.name, 0)
        elif node.name == "br":
            words.append(" ")
        elif node.name in ("td", "th") and not ends and node.find_previous_sibling(("td", "th")):
            words.append(" | ")
        if not ends:
            ahead += [(node, True), *((child, False) for child in reversed(node.contents))]


def _seen(element: "Tag") -> str:
    return "\n".join(text for _, text in _lines(element))


def select(html: str, selector: str, fields: dict[str, str]) -> list[Json]:
    """For each element that matches, its text and attributes; or with `fields`, what each finds inside it."""
    found = _select(_page(html), selector or "body")
    if fields:
        return [{name: _field(element, where) for name, where in fields.items()} for element in found]
    return [{**{name: _attribute(each, name) for name in each.attrs}, "text": _seen(each)} for each in found]


def _select(within: "Tag", selector: str, most: int = 0) -> list["Tag"]:
    from soupsieve import SelectorSyntaxError

    try:
        return list(within.select(selector, limit=most))
    except (SelectorSyntaxError, NotImplementedError):
        raise BadInput(f"{quoted(selector)} is not a CSS selector. One looks like `div.price` or `ul > li`.") from None


def _field(element: "Tag", where: str) -> Json:
    """`h2` is that part's text, `a@href` its attribute, and `@id` the element's own."""
    selector, attribute = named.groups() if (named := re.fullmatch(r"(.*)@([\w:-]+)\s*", where)) else (where, "")
    found = _select(element, selector, 1) if selector.strip() else [element]
    if not found:
        return None
    return _attribute(found[0], attribute.lower()) if attribute else _seen(found[0])


def _attribute(element: "Tag", name: str) -> str | None:
    value = element.get(name)
    return " ".join(value) if isinstance(value, list) else value


def read_xml(text: str, selector: str = "") -> Json:
    """The root's content; or, always as a list, that of each element at a path such as `order` or `orders/order`."""
    from defusedxml import DefusedXmlException
    from defusedxml.ElementTree import fromstring

    try:
        root = fromstring(text.lstrip("\ufeff \t\r\n"))
    except DefusedXmlException:
        raise BadInput("The XML defines entities of its own, which Sayflow does not expand.") from None
    except ParseError as error:
        raise BadInput(f"The XML is broken: {error}.") from None
    for element in root.iter():
        element.tag = _local(element.tag)
    if not selector:
        return _content(root, 0)
    top = Element("")
    top.append(root)
    try:
        found = top.findall(f".//{selector.lstrip('./')}")
    except (SyntaxError, KeyError, TypeError):
        raise BadInput(f"{quoted(selector)} is not a path of elements. One looks like `orders/order`.") from None
    return [_content(element, 0) for element in found]


def _local(name: str) -> str:
    return name.rpartition("}")[2]


def _content(element: Element, depth: int) -> Json:
    if depth * 2 > limits.VALUE_NESTING:  # each level may be a list and an object
        raise BadInput(f"The XML is nested more than {limits.VALUE_NESTING // 2} levels deep.")
    children: dict[str, list[Json]] = {}
    for child in element:
        children.setdefault(child.tag, []).append(_content(child, depth + 1))
    has_text = any(part and part.strip() for part in (element.text, *(child.tail for child in element)))
    text = "".join(element.itertext()).strip() if has_text else None
    if not children and not element.attrib:
        return text
    content: JsonObject = {f"@{_local(name)}": value for name, value in element.attrib.items()}
    content |= {name: items[0] if len(items) == 1 else items for name, items in children.items()}
    return content | ({"#text": text} if text else {})


def read_feed(text: str) -> list[Json]:
    """The entries of an RSS or Atom feed, in its order."""
    import feedparser

    if "<!ENTITY" in text:
        raise BadInput("The feed defines entities of its own, which Sayflow does not expand.")
    # Given a text, the library would fetch it if it were an address, and open it if it were a path.
    feed = feedparser.parse(io.BytesIO(_DECLARATION.sub("", text, count=1).encode()))
    if not feed.get("version"):
        raise BadInput(f"The text is not an RSS or Atom feed. It starts {quoted(text.strip())}.")
    if feed.bozo and not re.search(r"</(\w+:)?(rss|feed|RDF)>", text):
        raise BadInput("The feed was cut short, so entries may be missing.")
    return [_entry(dict(entry)) for entry in feed.entries]


def _entry(entry: dict[str, Any]) -> JsonObject:
    def plain(field: str) -> str:
        is_plain = entry.get(f"{field}_detail", {}).get("type") == "text/plain"
        text: str = entry.get(field, "")
        return text if is_plain else _seen(_page(text))

    when = entry.get("published_parsed") or entry.get("updated_parsed")
    return {
        "id": entry.get("id") or entry.get("link"),
        "title": plain("title"),
        "link": entry.get("link"),
        "published": datetime(*when[:5], min(when[5], 59), tzinfo=UTC).isoformat() if when else None,  # type: ignore[misc]
        "author": entry.get("author"),
        "summary": plain("summary"),
    }
