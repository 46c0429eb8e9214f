"""Cutting a document into passages. None crosses a heading or a page, so each has one source."""

import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from contract.knowledge import Passage

if TYPE_CHECKING:
    from builder.files.plain_text import Section

PASSAGE_CHARACTERS = 1_000
HEADING_CHARACTERS = 200
# Where to cut, the best first: after a paragraph, a sentence, a line, a word.
BREAKS = [re.compile(pattern) for pattern in (r"\n\s*\n", r"[.!?]\s|[。！？]", r"\n", r"\s")]
CELL = " | "


def passages_of(sections: Iterable["Section"], document: str) -> list[Passage]:
    return [
        Passage(
            text=text,
            document=document,
            headings=[heading[:HEADING_CHARACTERS] for heading in section.headings],
            page=section.page,
        )
        for section in sections
        for text in _pieces(section.text.strip())
    ]


def _pieces(text: str) -> Iterator[str]:
    """A table is cut between rows, and each piece repeats its header, without which a row means little."""
    header = _header(text)
    breaks, start = BREAKS[2:] if header else BREAKS, 0
    while start < len(text):
        end = _cut(text, start, breaks)
        if piece := text[start:end].strip():
            yield f"{header}\n{piece}" if header and start else piece
        start = end


def _cut(text: str, start: int, breaks: list[re.Pattern[str]]) -> int:
    end = start + PASSAGE_CHARACTERS
    if end >= len(text):
        return len(text)
    for pattern in breaks:
        if found := [match.end() for match in pattern.finditer(text, start + PASSAGE_CHARACTERS // 3, end)]:
            return found[-1]
    return end


def _header(text: str) -> str:
    """The first row, if nearly all of the text is rows."""
    lines = text.split("\n")
    rows = [line for line in lines if CELL in line]
    is_table = len(rows) > max(1, 0.8 * len(lines)) and len(rows[0]) <= PASSAGE_CHARACTERS // 2
    return rows[0] if is_table else ""
