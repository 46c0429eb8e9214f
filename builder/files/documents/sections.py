"""A document's text, in sections that keep their headings and page."""

from collections.abc import Iterable
from dataclasses import dataclass

from builder.files.lines import Line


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


def sections_of(lines: Iterable[Line]) -> list[Section]:
    sections: list[Section] = []
    path: list[Line] = []
    body: list[str] = []
    for line in (*lines, Line("", -1)):
        if not line.level:
            body.append(line.text)
            continue
        if written := "\n".join(body).strip("\n").rstrip():
            sections.append(Section(written, tuple(heading.text for heading in path)))
        elif path and line.level <= path[-1].level:  # a heading with nothing under it is still text
            sections.append(Section(path[-1].text, tuple(heading.text for heading in path[:-1])))
        path, body = [*(above for above in path if above.level < line.level), line], []
    return sections
