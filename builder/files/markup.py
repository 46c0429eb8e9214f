"""Parses HTML, XML and feeds, without fetching addresses or expanding entities."""

import io
import re
from collections import Counter
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from email.utils import parsedate
from typing import TYPE_CHECKING, Any, NoReturn
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from builder.files.html_text import html_grid, html_lines, is_visible, parse_html
from builder.files.plain_text import cell_text
from builder.files.values import quoted
from contract import limits
from contract.errors import BadInput
from contract.shape import Json, JsonObject

if TYPE_CHECKING:
    from selectolax.lexbor import LexborNode as Node

_MAX_NESTING = 100
_SCOPE = "sayflow-scope"
_DECLARATION = re.compile(r"\A[\s\ufeff]*(<\?xml[^>]*>)?")  # Its encoding no longer applies to decoded text.
_PREFIXED = re.compile(r"""'[^']*'|"[^"]*"|([^\W\d][\w.-]*:[\w.-]+)""")
_ZONED = re.compile(
    r"(?P<local>.*?\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(?P<half>[AP]M)? ?(?P<name>[A-Z]*) ?"
    r"(?:(?P<sign>[+-])(?P<hours>\d\d?):?(?P<minutes>\d\d)?)?(?: ?\(.*\)| [A-Z]+)?"
)
# These are the RSS standard's zone names, and others that are unambiguous. IST and BST are ambiguous.
_ZONES = {"Z": 0, "UT": 0, "UTC": 0, "GMT": 0, "EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6}
_ZONES |= {"PST": -8, "PDT": -7, "AKST": -9, "AKDT": -8, "HST": -10, "WET": 0, "WEST": 1, "CET": 1, "CEST": 2}
_ZONES |= {"MEZ": 1, "MESZ": 2, "EET": 2, "EEST": 3, "MSK": 3, "SAST": 2, "HKT": 8, "SGT": 8, "JST": 9, "KST": 9}
_ZONES |= {"AWST": 8, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13}


def html_tables(html: str) -> list[list[list[str]]]:
    """Returns each outermost table as rows of cell texts."""
    tables, ahead = [], [parse_html(html)]
    while ahead:
        if (node := ahead.pop()).tag == "table":
            tables.append([[cell_text(cell) for cell in row] for row in html_grid(node)])
        else:
            ahead += [child for child in node.iter() if child.is_element_node and is_visible(child)][::-1]
    return tables


def select(html: str, selector: str, fields: dict[str, str]) -> list[Json]:
    """Returns the text and attributes of each matching element, or with `fields`, the value of each field in it."""
    found = _select(parse_html(html), selector or "body")
    _check_nesting(found, selector)
    if fields:
        return [{name: _field(element, where) for name, where in fields.items()} for element in found]
    return [{**_attributes(each), "text": _text(each)} for each in found]


def _select(within: "Node", selector: str) -> list["Node"]:
    from selectolax.lexbor import SelectolaxError

    within.attrs[_SCOPE] = ""  # selectolax has no `:scope`.
    try:
        found = within.css(re.sub(r"^\s*(?=>)|:scope\b", f"[{_SCOPE}]", selector))
    except SelectolaxError:
        raise BadInput(f"{quoted(selector)} is not a CSS selector. One looks like `div.price` or `ul > li`.") from None
    del within.attrs[_SCOPE]
    return list({each.mem_id: each for each in found}.values())  # selectolax repeats a match for each part of `a, b`.


def _check_nesting(found: list["Node"], selector: str) -> None:
    """Refuses deeply nested matches. Each repeats the text of those inside it, which takes quadratic time and space."""
    matched = {each.mem_id for each in found}
    depths: dict[int, int] = {}
    for each in found:
        path: list[int] = []
        above: Node | None = each
        while above and above.mem_id not in depths:
            path.append(above.mem_id)
            above = above.parent
        depth = depths[above.mem_id] if above else 0
        for key in reversed(path):
            depths[key] = depth = depth + (key in matched)
        if depth > _MAX_NESTING:
            raise BadInput(f"{quoted(selector)} finds elements nested more than {_MAX_NESTING} deep in each other.")


def _field(element: "Node", where: str) -> Json:
    """Reads a field: `h2` is a child's text, `a@href` is a child's attribute, and `@id` is the element's own."""
    selector, attribute = named.groups() if (named := re.fullmatch(r"(.*)@([\w:-]+)\s*", where)) else (where, "")
    found = [element]
    if selector.strip() not in ("", ":scope"):
        found = [each for each in _select(element, selector) if each.mem_id != element.mem_id]
    if not found:
        return None
    return _attributes(found[0]).get(attribute.lower()) if attribute else _text(found[0])


def _attributes(element: "Node") -> dict[str, str]:
    given = {name.lower(): value or "" for name, value in element.attributes.items()}
    return given | {name: " ".join(given[name].split()) for name in ("class", "rel") if name in given}


def _text(element: "Node") -> str:
    return "\n".join(line.text for line in html_lines(element))


def read_xml(text: str, selector: str = "") -> Json:
    """Returns the root's content, or a list with that of each element at a path such as `orders/m:order`."""

    def refuse_entity(*_: object) -> NoReturn:
        raise BadInput("The XML has entities of its own, which Sayflow does not expand.")

    # Expat keeps prefixes as written, where ElementTree would replace them with namespace addresses.
    parser, builder = expat.ParserCreate(), TreeBuilder()
    parser.StartElementHandler = builder.start
    parser.EndElementHandler = builder.end
    parser.CharacterDataHandler = builder.data
    parser.EntityDeclHandler = parser.SkippedEntityHandler = refuse_entity
    try:
        parser.Parse(text.lstrip("\ufeff \t\r\n"), True)
    except expat.ExpatError as error:
        raise BadInput(f"The XML is broken: {error}.") from None
    root = builder.close()
    return [_content(each, 0) for each in _find(root, selector)] if selector else _content(root, 0)


def _find(root: Element, selector: str) -> list[Element]:
    """Finds elements by path. A prefix must match only if the document uses that prefix."""
    level = [root]
    for _ in range(_MAX_NESTING):
        level = [child for element in level for child in element]
    if level:  # Each `//` in a path multiplies the work by the depth.
        raise BadInput(f"The XML is nested more than {_MAX_NESTING} levels deep.")
    shown = {element: (element.tag, element.attrib) for element in root.iter()}
    prefixes = {name.partition(":")[0] for tag, attributes in shown.values() for name in (tag, *attributes)}
    exact = {name for name in _PREFIXED.findall(selector) if name.partition(":")[0] in prefixes}

    def key(name: str) -> str:
        return name.replace(":", "·") if name in exact else _local(name)

    for element, (tag, attributes) in shown.items():
        element.tag, element.attrib = key(tag), {key(name): value for name, value in attributes.items()}
    top = Element("")
    top.append(root)
    try:
        found = top.findall(".//" + _PREFIXED.sub(lambda it: key(it[1]) if it[1] else it[0], selector.strip("./ ")))
    except (SyntaxError, KeyError, TypeError):
        raise BadInput(f"{quoted(selector)} is not a path of elements. One looks like `orders/order`.") from None
    for element, (tag, attributes) in shown.items():
        element.tag, element.attrib = tag, attributes
    return list(dict.fromkeys(found))


def _local(name: str) -> str:
    return name.rpartition(":")[2]


def _keys(names: Iterable[str]) -> dict[str, str]:
    """Maps names to keys, dropping a prefix unless it tells two names apart, as in `price` and `g:price`."""
    keys = {name: _local(name) for name in names}
    uses = Counter(keys.values())
    return {name: key if uses[key] == 1 else name for name, key in keys.items()}


def _content(element: Element, depth: int) -> Json:
    if depth * 2 > limits.VALUE_NESTING:  # Each level may add both a list and an object.
        raise BadInput(f"The XML is nested more than {limits.VALUE_NESTING // 2} levels deep.")
    children: dict[str, list[Json]] = {}
    for child in element:
        children.setdefault(child.tag, []).append(_content(child, depth + 1))
    has_text = any(part and part.strip() for part in (element.text, *(child.tail for child in element)))
    text = "".join(element.itertext()).strip() if has_text else None
    attributes = [name for name in element.attrib if name.partition(":")[0] != "xmlns"]
    if not children and not attributes:
        return text
    content: JsonObject = {f"@{key}": element.attrib[name] for name, key in _keys(attributes).items()}
    for name, key in _keys(children).items():
        content[key] = children[name][0] if len(children[name]) == 1 else children[name]
    return content | ({"#text": text} if text else {})


def read_feed(text: str) -> list[Json]:
    """Returns the entries of an RSS or Atom feed."""
    import feedparser

    if "<!ENTITY" in text:
        raise BadInput("The feed defines entities of its own, which Sayflow does not expand.")
    # feedparser gets a stream, because it would treat a string as a URL to fetch or a path to open.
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
        return text if is_plain else _text(parse_html(text))

    return {
        "id": entry.get("id") or entry.get("link"),
        "title": plain("title"),
        "link": entry.get("link"),
        "published": _to_utc(entry.get("published") or entry.get("updated") or ""),
        "author": entry.get("author"),
        "summary": plain("summary"),
    }


def _to_utc(written: str) -> str | None:
    """Converts a feed's date to UTC. Returns None for an unknown zone, which feedparser would take for UTC."""
    written = " ".join(written.upper().split())[:100]
    if ":" not in written:  # The date has no time.
        written += " 00:00 Z"
    if not (parts := _ZONED.fullmatch(written)) or not (parts["sign"] or parts["name"] in _ZONES):
        return None
    ahead = timedelta(hours=_ZONES.get(parts["name"], 0))
    if parts["sign"]:
        ahead = int(f"{parts['sign']}1") * timedelta(hours=int(parts["hours"]), minutes=int(parts["minutes"] or 0))
    try:
        spelt = parsedate(parts["local"])
        when = datetime(*spelt[:6], tzinfo=UTC) if spelt else datetime.fromisoformat(parts["local"].replace("/", "-"))
        hour = when.hour % 12 + 12 * (parts["half"] == "PM") if parts["half"] else when.hour
        return (when.replace(hour=hour, microsecond=0, tzinfo=UTC) - ahead).isoformat()
    except (ValueError, OverflowError):
        return None
