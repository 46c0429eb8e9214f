"""Extracts the text of any supported file. docs/documents.md says what is kept of each format."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress

from builder.files.documents.office import office_lines
from builder.files.documents.pdf import read_pdf, unread_page
from builder.files.formats import format_of, suffix
from builder.files.html_text import html_lines, parse_html
from builder.files.pictures import page_count
from builder.files.plain_text import Section, TextLine, row_text, sections_of
from builder.files.tables.delimited import split
from builder.files.tables.workbooks import read_sheets
from builder.files.text import decode
from contract.errors import BadInput

_HTML = re.compile(r"\s*(<\?xml[^>]*>\s*)?<(!doctype html|html)\b", re.IGNORECASE)


def read_document(data: bytes, name: str) -> list[Section]:
    """Returns sections with some text among them, or raises BadInput."""
    sections = read_sections(data, name)
    if all(section.unread for section in sections):
        raise BadInput(
            f"{name} is a scan or a picture. Give it as a file to `document_text`, or to a model step. "
            "To show it, put it in a `format` step's `data` or `pictures`, or in a mail with `format: markdown`."
        )
    return sections


def read_sections(data: bytes, name: str) -> list[Section]:
    """Returns at least one section, or raises BadInput. A scanned page or a picture is a section that is unread."""
    match format_of(data, name):
        case "pdf":
            sections = read_pdf(data, name)
        case "picture":
            sections = [unread_page(page) for page in range(1, page_count(data, name) + 1)]
        case "recording":
            raise BadInput(f"{name} is a recording. Turn it into text first, with a `transcribe` step.")
        case "document":
            sections = sections_of(office_lines(data, name))
        case "workbook":
            sections = [Section(_table(sheet.checked().rows), (sheet.name,)) for sheet in read_sheets(data, name)]
        case "text":
            sections = sections_of(_text(decode(data, name).replace("\r\n", "\n").replace("\r", "\n"), name))
    if not any(section.text for section in sections):
        raise BadInput(f"{name} has no text.")
    return sections


def _table(rows: Iterable[Iterable[str]]) -> str:
    return "\n".join(filter(None, map(row_text, rows)))


def _text(text: str, name: str) -> Iterable[TextLine]:
    if suffix(name) in (".html", ".htm", ".xhtml") or _HTML.match(text):
        return html_lines(parse_html(text), links=True)
    if suffix(name) in (".md", ".markdown"):
        return _markdown(text)
    if suffix(name) in (".csv", ".tsv"):
        with suppress(BadInput):  # A malformed table is read as plain text.
            return [TextLine(_table(cells for _, cells in split(text)[1]))]
    return [TextLine(text)]


def _markdown(text: str) -> Iterator[TextLine]:
    from markdown_it import MarkdownIt

    lines, tokens, done = text.split("\n"), MarkdownIt().parse(text), 0
    if text.startswith("---\n") and "---" in lines[1:]:  # The end of front matter would be read as a heading.
        done = lines.index("---", 1) + 1
        yield TextLine("\n".join(lines[1 : done - 1]))
    for at, token in enumerate(tokens):
        if token.type == "heading_open" and token.map and token.map[0] >= done:
            yield TextLine("\n".join(lines[done : token.map[0]]))
            yield TextLine(tokens[at + 1].content, int(token.tag[1]))
            done = token.map[1]
    yield TextLine("\n".join(lines[done:]))
