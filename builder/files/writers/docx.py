"""Writes a Word file, with Word's own styles, lists and tables."""

import io
import re
from typing import Any

import docx
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Pt, RGBColor
from markdown_it.token import Token

from builder.files.writers.layout import (
    Span,
    blocks_of,
    east_asian_language,
    is_wide,
    office_file,
    spans_of,
    table_layout,
)
from builder.files.writers.markdown import has_header, title_of

_INDENT = 18
_LATIN = re.compile(r"([A-Za-z](?:[ -~]*[A-Za-z0-9])?)")


def write(tokens: list[Token]) -> bytes:
    document: Any = docx.Document()
    width, height = (842, 595) if is_wide(tokens) else (595, 842)
    _set_up(document, width, height)
    language = east_asian_language("".join(token.content for token in tokens))  # It chooses Word's font for these.
    document.settings.element.find(qn("w:themeFontLang")).set(qn("w:eastAsia"), language)
    counting: dict[int, tuple[int, int]] = {}  # by depth, the open list's id and its next number
    styles = {style.name: style.style_id for style in document.styles}
    for block in blocks_of(tokens):
        counting = {depth: open for depth, open in counting.items() if depth <= block.depth}
        if block.rows:
            _table(document, block.rows, width - 114)
            continue
        paragraph = document.add_paragraph()
        style = f"Heading {block.tag[1]}" if block.tag[-1].isdigit() else "Quote" if block.quoted else "Normal"
        style = ("List Bullet" if block.marker == "•" else "List Number") if block.marker != "" else style
        paragraph._p.style = styles[style]
        if isinstance(block.marker, int):
            list_id, number = counting.get(block.depth, (0, None))
            list_id = list_id if number == block.marker else _new_list(document, block.marker)
            counting[block.depth] = list_id, block.marker + 1
            paragraph._p.pPr.get_or_add_numPr().get_or_add_numId().val = list_id
        if block.tag == "hr":
            _add(_add(paragraph._p.pPr, "pBdr"), "bottom", val="single", sz="4", color="D5DBE3")
        if block.tag == "code":
            _add(paragraph._p.pPr, "shd", val="clear", fill="F1F4F8")
        if block.rtl:
            _add(paragraph._p.pPr, "bidi")
        if indent := _INDENT * (block.depth + block.quoted):
            paragraph.paragraph_format.left_indent = Pt(indent)
        _fill(paragraph, block.spans, width - 114 - indent, 280 if width > height else 580, rtl=block.rtl)
    return office_file(document, title_of(tokens))


def _set_up(document: Any, width: int, height: int) -> None:
    section = document.sections[0]
    section.page_width, section.page_height, section.orientation = Pt(width), Pt(height), int(width > height)
    section.left_margin = section.right_margin = Pt(57)
    footer = section.footer.paragraphs[0]
    footer.alignment = WD_ALIGN_PARAGRAPH.CENTER
    _add(footer._p, "fldSimple", instr="PAGE").append(footer.add_run("1")._r)
    document.styles["Normal"].font.name = "Calibri"
    document.styles.add_style("Table Text", 1).base_style = document.styles["Normal"]
    spacing = document.styles["Table Text"].paragraph_format
    spacing.space_before, spacing.space_after, spacing.line_spacing = Pt(3), Pt(3), 1
    for border in document.styles["Table Grid"].element.xpath(".//w:tblBorders/*"):
        border.set(qn("w:color"), "D5DBE3")
    for level, size in enumerate((20, 15, 12, 11, 11, 11), 1):
        style = document.styles[f"Heading {level}"]
        style.font.size, style.font.color.rgb = Pt(size), RGBColor.from_string("1F3A5F")
        style.paragraph_format.space_after = Pt(6)


def _new_list(document: Any, start: int) -> int:
    numbering = document.part.numbering_part.element
    like = numbering.num_having_numId(document.styles["List Number"].element.pPr.numPr.numId.val)
    new = numbering.add_num(like.abstractNumId.val)
    new.add_lvlOverride(0).add_startOverride(start)
    return int(new.numId)


def _table(document: Any, rows: list[list[Token]], room: int) -> None:
    size, parts = table_layout(rows, room, 10, 7)
    rtl = rows[0][0].meta["rtl"]
    for part in parts:
        table = document.add_table(0, len(part), "Table Grid")
        table.autofit, table.table_direction = False, rtl or None
        for column, (_, width) in zip(table.columns, part, strict=True):
            column.width = Pt(width)
        for cells in rows if has_header(rows) else rows[1:]:
            row, is_header = table.add_row(), cells is rows[0]
            _add(row._tr.get_or_add_trPr(), "tblHeader" if is_header else "cantSplit")
            for cell, (at, width) in zip(row.cells, part, strict=True):
                paragraph = cell.paragraphs[0]
                paragraph._p.style = "TableText"
                align = cells[at].meta["align"]
                if rtl:  # In such a paragraph Word's `left` is the right.
                    _add(paragraph._p.pPr, "bidi")
                    align = {"left": "right", "right": "left"}.get(align, align)
                _add(paragraph._p.pPr, "jc", val=align)
                if is_header:
                    _add(cell._tc.tcPr, "shd", val="clear", fill="E8EDF4")
                _fill(paragraph, spans_of(cells[at], "strong" if is_header else ""), width - 12, 200, size, rtl)
        document.add_paragraph().paragraph_format.space_after = 0  # Word would join two tables that touch.


def _fill(paragraph: Any, spans: list[Span], width: float, height: float, size: float = 0, rtl: bool = False) -> None:
    if rtl:  # Word takes the direction of punctuation from its run, so Latin words need runs of their own.
        spans = [s._replace(text=text) for s in spans for text in ([""] if s.picture else _LATIN.split(s.text))]
    for span in spans:
        run = paragraph.add_run("" if span.picture else span.text)
        if rtl and not _LATIN.match(span.text):
            run.font.rtl = True
        if span.picture:
            run.add_picture(io.BytesIO(span.picture.data), Pt(span.picture.size_within(width, height)[0]))
        for tag, name, value in (
            ("strong", "bold", True),
            ("strong", "cs_bold", True),  # for Arabic, Hindi and other complex scripts
            ("em", "italic", True),
            ("s", "strike", True),
            ("code", "name", "Consolas"),
        ):
            if tag in span.styles:
                setattr(run.font, name, value)
        if size or "code" in span.styles:
            run.font.size = Pt(size or 9.5)
        if span.link:
            run.font.color.rgb, run.font.underline = RGBColor.from_string("1D5FBF"), True
            link = _add(paragraph._p, "hyperlink")
            link.set(qn("r:id"), paragraph.part.relate_to(span.link, RELATIONSHIP_TYPE.HYPERLINK, is_external=True))
            link.append(run._r)


def _add(parent: Any, tag: str, **attributes: str) -> Any:
    """Adds an element for which python-docx has no method."""
    parent.append(element := OxmlElement(f"w:{tag}", {qn(f"w:{name}"): value for name, value in attributes.items()}))
    return element
