"""The text of a document, in sections that keep their headings and page."""

import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from builder.files.formats import format_of, locked, reading, suffix
from builder.files.html_text import html_lines, parse_html
from builder.files.layout import find_layout
from builder.files.text import decode
from builder.files.workbooks import read_sheets
from contract import limits
from contract.errors import BadInput

Line = tuple[int, str]
"""A heading's level, or 0 for other text; and the text."""

_HTML = re.compile(r"\s*(<\?xml[^>]*>\s*)?<(!doctype html|html)\b", re.IGNORECASE)
_HEADING_STYLE = re.compile(r"Heading ([1-9])")


@dataclass(frozen=True)
class Section:
    text: str
    """Without its headings. In a table, a line is a row."""
    headings: tuple[str, ...] = ()
    """Those that it stands under, the outermost first. A sheet's name is one."""
    page: int | None = None
    """From 1. Only a PDF has pages; a blank one gives no section."""
    unread: bool = False
    """It stands for a page that is only a picture, and its text says so."""


def read_document(data: bytes, name: str) -> list[Section]:
    """Reads PDF, DOCX, XLSX, CSV, HTML, Markdown or text. Gives at least one section, or raises BadInput."""
    match format_of(data, name):
        case "pdf":
            sections = _pdf(data, name)
        case "document":
            with reading(name):
                sections = _sections(_docx(data))
        case "workbook":
            sections = [Section(_table(sheet.rows), (sheet.name,)) for sheet in read_sheets(data, name)]
        case "text":
            sections = _sections(_text(decode(data, name).replace("\r\n", "\n").replace("\r", "\n"), name))
    if not any(section.text for section in sections):
        raise BadInput(f"{name} has no text.")
    return sections


def whole_text(sections: Iterable[Section]) -> str:
    """The sections as one text, with each heading where it first stands."""
    parts: list[str] = []
    above: tuple[str, ...] = ()
    for section in sections:
        headings = section.headings
        if section.page is None:  # a PDF's headings are its bookmarks, and the page has them in its text
            parts += [heading for at, heading in enumerate(headings, 1) if headings[:at] != above[:at]]
        parts.append(section.text)
        above = headings
    return "\n\n".join(parts)


def _sections(lines: Iterable[Line]) -> list[Section]:
    sections: list[Section] = []
    path: list[Line] = []
    body: list[str] = []
    for level, text in (*lines, (-1, "")):
        if not level:
            body.append(text)
            continue
        if written := "\n".join(body).strip("\n").rstrip():
            sections.append(Section(written, tuple(heading for _, heading in path)))
        elif path and level <= path[-1][0]:  # a heading with nothing under it is still text
            sections.append(Section(path[-1][1], tuple(heading for _, heading in path[:-1])))
        path, body = [*(above for above in path if above[0] < level), (level, text)], []
    return sections


def _table(rows: Iterable[Iterable[str]]) -> str:
    lines = (" | ".join(" ".join(cell.split()) for cell in row).rstrip("| ") for row in rows)
    return "\n".join(filter(None, lines))


def _text(text: str, name: str) -> Iterable[Line]:
    if suffix(name) in (".html", ".htm", ".xhtml") or _HTML.match(text):
        return [(line.level, line.text) for line in html_lines(parse_html(text), links=True)]
    if suffix(name) in (".md", ".markdown"):
        return _markdown(text)
    if suffix(name) in (".csv", ".tsv") and (layout := find_layout(text)):
        above = [line.strip(layout.separator) for line in text.split("\n")[: layout.header.line - 1]]
        return [(0, line) for line in (*above, _table(cells for _, cells in (layout.header, *layout.records)))]
    if text.startswith("{\\rtf"):
        raise BadInput(f"{name} is in Rich Text Format. Save it as .docx or PDF first.")
    return [(0, text)]


def _markdown(text: str) -> Iterator[Line]:
    from markdown_it import MarkdownIt

    lines, tokens, done = text.split("\n"), MarkdownIt().parse(text), 0
    if text.startswith("---\n") and "---" in lines[1:]:  # front matter, whose last line would pass for a heading
        done = lines.index("---", 1) + 1
        yield 0, "\n".join(lines[1 : done - 1])
    for at, token in enumerate(tokens):
        if token.type == "heading_open" and token.map and token.map[0] >= done:
            yield 0, "\n".join(lines[done : token.map[0]])
            yield int(token.tag[1]), tokens[at + 1].content
            done = token.map[1]
    yield 0, "\n".join(lines[done:])


def _docx(data: bytes) -> Iterator[Line]:
    from docx import Document
    from docx.oxml.ns import qn

    document = Document(io.BytesIO(data))
    levels = {style.style_id: _level(style) for style in document.styles}
    signs = {qn("w:tab"): "\t", qn("w:br"): "\n", qn("w:cr"): "\n", qn("w:noBreakHyphen"): "-"}
    unseen = {qn("w:del"), qn("w:moveFrom"), qn("w:pPr")}

    # The library's own `text` leaves out tracked insertions, form fields and text boxes.
    def text(element: Any) -> str:
        if element.tag in unseen or str(element.tag).endswith("}Fallback"):
            return ""
        own = (element.text or "") if element.tag == qn("w:t") else signs.get(element.tag, "")
        return own + "".join(map(text, element)) + ("\n" if element.tag == qn("w:p") else "")

    def lines(parent: Any) -> Iterator[Line]:
        for element in parent:
            if element.tag == qn("w:p"):
                if written := text(element).strip():
                    yield levels.get(element.style, 0), written
            elif element.tag == qn("w:tr"):
                yield 0, _table([[text(cell) for cell in element if cell.tag in (qn("w:tc"), qn("w:sdt"))]])
            else:
                yield from lines(element)

    def margin(kind: str) -> Iterable[Line]:
        parts = [link.target_part for link in document.part.rels.values() if link.reltype.endswith(f"/{kind}")]
        return dict.fromkeys((0, line) for part in parts for _, line in lines(getattr(part, "element", ())))

    yield from margin("header")
    yield from lines(document.element.body)
    yield from margin("footer")


def _level(style: Any) -> int:
    """A title stands above the first level of headings."""
    heading = _HEADING_STYLE.fullmatch(style.name or "")
    return int(heading[1]) + 1 if heading else int(style.name == "Title")


def _pdf(data: bytes, name: str) -> list[Section]:
    from pypdf import PdfReader

    with reading(name):
        reader = PdfReader(io.BytesIO(data))
        if reader.is_encrypted and not reader.decrypt(""):  # one that only forbids changes opens with no password
            raise locked(name)
        if len(reader.pages) > limits.DOCUMENT_PAGES:
            raise BadInput(f"{name} has more than the limit of {limits.DOCUMENT_PAGES:,} pages. Split it.")
        marks: dict[int | None, list[tuple[str, ...]]] = {}
        for place, path in _bookmarks(reader, reader.outline, ()):
            marks.setdefault(place, []).append(path)
        sections: list[Section] = []
        headings: tuple[str, ...] = ()
        for place, page in enumerate(reader.pages):
            text = "\n".join([page.extract_text(), *dict.fromkeys(_filled_in(page))])
            text = text.replace("\x00", "").encode(errors="replace").decode()
            start = 0
            for path in marks.get(place, []):
                title = re.compile(r"^[^\n]{0,12}?" + r"\s*".join(map(re.escape, path[-1].split())), re.I | re.M)
                end = found.start() if (found := title.search(text, start)) else start
                sections.append(Section(text[start:end].strip(), headings, place + 1))
                start, headings = end, path
            sections.append(Section(text[start:].strip(), headings, place + 1))
            if not text.strip() and _has_picture(page):
                sections.append(
                    Section(f"[page {place + 1} is a picture, and was not read]", headings, place + 1, True)
                )
    if not any(section.text and not section.unread for section in sections):
        raise BadInput(f"{name} has no text: it looks like a scan. Run it through OCR first.")
    return [section for section in sections if section.text]


def _has_picture(page: Any) -> bool:
    """The library's own list of images would decode some of them."""
    contents = page.get_contents()
    return contents is not None and any(name in (b"Do", b"INLINE IMAGE") for _, name in contents.operations)


def _filled_in(page: Any) -> Iterator[str]:
    """What was entered in a form's fields, or typed onto the page, is no part of the page's own text."""
    for note in (each.get_object() for each in page.annotations or ()):
        if not isinstance(note, dict):
            continue
        if note.get("/Subtype") == "/FreeText" and "/Contents" in note:
            yield str(note["/Contents"])
        elif note.get("/Subtype") == "/Widget":
            field = note["/Parent"] if "/T" not in note and "/Parent" in note else note
            value = field["/V"] if "/V" in field else ""  # noqa: SIM401 (`get` would not follow a reference)
            if field.get("/FT") == "/Btn":
                value = str(value).removeprefix("/")
            if isinstance(value, list):
                value = ", ".join(map(str, value))
            if isinstance(value, str) and value.strip():
                yield f"{next((field[key] for key in ('/TU', '/T') if key in field), 'field')}: {value}"


def _bookmarks(reader: Any, outline: Any, above: tuple[str, ...]) -> Iterator[tuple[int | None, tuple[str, ...]]]:
    path = above
    for item in outline:
        if isinstance(item, list):  # the children of the item before
            yield from _bookmarks(reader, item, path)
        else:
            path = (*above, str(item.title or "").strip())
            yield reader.get_destination_page_number(item), path
