"""Extracts the text of Word, OpenDocument, RTF and PowerPoint files with anydoc.

anydoc reports only bold, italic and strikethrough, so each file is first rewritten to encode what we need in those:
bold means superscript, italic means subscript, both mean strikethrough, and strikethrough means hidden. The rewrite
also moves what anydoc would skip, such as check boxes and headers, into the text.
"""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from typing import TYPE_CHECKING

from builder.files.documents.doc import rewrite_doc
from builder.files.documents.packages import rewrite_package
from builder.files.documents.ppt import rewrite_ppt
from builder.files.documents.rtf import rewrite_rtf
from builder.files.formats import locked, reading
from builder.files.notes import note
from builder.files.pictures import is_icon
from builder.files.plain_text import TextLine, link_suffix, numeral, strikethrough, super_or_subscript, table_lines
from contract.errors import BadInput

if TYPE_CHECKING:
    from anydoc import Block, Document, Inline, List, Table

ATTACH_IT = "A model step sees them if it is given the file itself."
_NUMERALS = {"lower_alpha": "a", "upper_alpha": "A", "lower_roman": "i", "upper_roman": "I"}


def figure_mark(number: int) -> str:
    return f"\ufdd0{number}\ufdd0"  # Unicode keeps this character for a program's own use.


def office_lines(data: bytes, name: str, pictures: list[bytes] | None = None) -> list[TextLine]:
    """Given a list, it adds the file's pictures to it, and marks their places with their numbers, from 1."""
    import anydoc  # Only its `to_markdown` functions can call the hosted OCR.

    kind, original = anydoc.format_from_bytes(data), data
    signs: dict[str, str] = {}
    before = after = list[TextLine]()
    with reading(name):
        if kind == "doc":
            data, signs, before, after = rewrite_doc(data)
        elif kind == "ppt":
            data, signs = rewrite_ppt(data, name)
        elif kind == "rtf":
            data = rewrite_rtf(data)
        elif kind in ("docx", "pptx", "odt", "odp"):
            data = rewrite_package(data, name, kind, pictures is not None)
        else:
            note(f"In {name}, raised and lowered digits are read as plain ones.")
        try:
            document = anydoc.to_document(data, kind)
        except anydoc.EncryptedError:
            raise locked(name) from None
        except anydoc.ResourceLimitError:
            raise BadInput(f"{name} is too large, or too deeply nested, to be read. Split it.") from None
        reader = _DocumentReader(document, signs, kind, pictures)
        lines = [*before, *reader.with_notes(document.blocks), *after]
        if kind in ("doc", "ppt"):  # Their pictures' places are not known, so they go last.
            assets = (anydoc.to_document(original, kind) if kind == "doc" else document).assets
            marks = (reader.picture(one.data) for one in assets if one.media_type.startswith("image/"))
            lines += map(TextLine, filter(None, marks))
    if reader.has_pictures and pictures is None:
        if not any(line.text for line in lines):
            raise BadInput(f"{name} has no text, only pictures. Attach it to a model step, or save it as a PDF.")
        note(f"{name} has pictures, which were not read. {ATTACH_IT}")
    return lines


class _DocumentReader:
    def __init__(
        self, document: "Document", signs: dict[str, str], kind: str | None, pictures: list[bytes] | None
    ) -> None:
        self.signs, self.rewritten, self.slides = signs, kind not in ("ppt", "epub"), kind in ("ppt", "pptx", "odp")
        self.assets, self.pictures, self.has_pictures = document.assets, pictures, False
        self.notes = {each.id: each for each in document.notes}
        self.counts: Counter[str] = Counter()
        self.cited: list[TextLine] = []

    def with_notes(self, blocks: "list[Block]") -> Iterator[TextLine]:
        """Yields the lines, with each footnote or endnote at the end of the section that cites it."""
        for block in blocks:
            if block.kind == "heading":
                yield from self.cited
                self.cited = []
            yield from self.lines([block])
        yield from self.cited

    def lines(self, blocks: "list[Block]") -> list[TextLine]:
        lines: list[TextLine] = []
        for block in blocks:
            if block.list:
                lines += self.items(block.list)
            elif block.table:
                lines += table_lines(self.grid(block.table))
            elif block.blocks:
                lines += _labelled("Speaker notes: " if self.slides else "", self.lines(block.blocks))
            elif text := (block.text or self.text(block.content or [])).strip():
                lines.append(TextLine(" ".join(text.split()), block.level) if block.level else TextLine(text))
        return lines

    def items(self, listed: "List") -> Iterator[TextLine]:
        for number, item in enumerate(listed.items, listed.start):
            label = item.marker_label or f"{numeral(number, _NUMERALS.get(listed.marker, '1'))}."
            lines = self.lines(item.blocks)
            if listed.marker == "bullet" or (item.blocks and item.blocks[0].list):
                yield from lines
            else:  # Tables use empty list items to number their rows.
                yield from _labelled(f"{label} ", lines) or [TextLine(label)]

    def grid(self, table: "Table") -> list[list[list[TextLine]]]:
        grid: list[list[list[TextLine]]] = []
        for row in table.grid:
            grid.append([])
            for column, slot in enumerate(row):
                above = grid[slot.origin_row or 0][column] if slot.origin_col == column else []
                grid[-1].append(self.lines(slot.cell.blocks) if slot.cell else above)
        return grid

    def text(self, inlines: "list[Inline]") -> str:
        text = ""
        for (up, down), run in groupby(inlines, self.marks):
            part = "".join(map(self.inline, run))
            text += strikethrough(part) if up and down else super_or_subscript(part, up) if up or down else part
        return text

    def marks(self, inline: "Inline") -> tuple[bool, bool]:
        if not (style := inline.style):
            return False, False
        return (style.bold, style.italic) if self.rewritten else (style.strike, style.strike)

    def inline(self, inline: "Inline") -> str:
        if inline.source:
            return "" if (at := inline.source.asset_id) is None else self.picture(self.assets[at].data)
        if inline.target:
            text = self.text(inline.content or [])
            return text + link_suffix(text, inline.target.value) if text and inline.target.kind != "anchor" else text
        if cited := self.notes.pop(inline.note_id or "", None):
            self.counts[cited.kind] += 1
            mark = f"[{numeral(self.counts[cited.kind], 'i' if cited.kind == 'endnote' else '1')}]"
            self.cited += _labelled(f"{mark} ", [TextLine(line.text) for line in self.lines(cited.blocks)])
            return mark
        if self.rewritten and inline.style and inline.style.strike:
            return "".join(self.signs.get(char, "") for char in inline.text or "").replace("~~~~", "")
        text = (inline.text or "").replace("\u2011", "-")
        text = text if self.rewritten else "".join(self.signs.get(char, char) for char in text)
        return "\n" if inline.kind == "line_break" else text

    def picture(self, data: bytes) -> str:
        self.has_pictures = True
        if self.pictures is None or is_icon(data):
            return ""
        if data not in self.pictures:
            self.pictures.append(data)
        return figure_mark(self.pictures.index(data) + 1)


def _labelled(label: str, lines: list[TextLine]) -> list[TextLine]:
    return [first._replace(text=label + first.text) for first in lines[:1]] + lines[1:]
