"""Writes 16:9 slides: a title slide, then one for each heading or rule, and more for whatever does not fit."""

import io
import re
from dataclasses import replace
from itertools import groupby, zip_longest
from typing import Any

import pptx
from lxml import etree
from markdown_it.token import Token
from pptx.enum.text import PP_ALIGN
from pptx.oxml.ns import qn
from pptx.util import Pt

from builder.files.writers.layout import (
    PADDING,
    WORD,
    Block,
    Span,
    blocks_of,
    office_file,
    spans_of,
    table_layout,
    text_width,
)
from builder.files.writers.markdown import title_of

LEFT, WIDTH, TOP, BOTTOM = 48, 864, 116, 496  # of a slide's content, in points
SIZE, LEADING, GAP, INDENT = 20, 1.3, 8, 28
COVER, TITLE_AND_BODY, TITLE_ONLY = 0, 1, 5  # layouts of the library's template
_NOTES = re.compile(r"(?:speaker|presenter)(?:'s)? notes?(?::|$)", re.IGNORECASE)


def write(tokens: list[Token]) -> bytes:
    deck = _Deck()
    for index, blocks in enumerate(_sections(blocks_of(tokens))):
        deck.rtl = blocks[0].rtl
        deck.title = blocks.pop(0).spans if blocks[0].tag[0] == "h" else []
        start = next((at for at, block in enumerate(blocks) if _NOTES.match(_text(block))), len(blocks))
        end = next((at for at in range(start, len(blocks)) if not _text(blocks[at])), len(blocks))
        notes, blocks[start:end], first = "\n".join(map(_text, blocks[start:end])), [], len(deck.file.slides)
        below = [span for block in blocks for span in (Span("\n"), *block.spans)][1:]
        is_plain = all(block.tag == "p" and not block.depth for block in blocks) and not any(s.picture for s in below)
        is_subtitle = is_plain and len(_wrap(below, 30)) <= 4
        if deck.title and (not blocks or (is_subtitle and not index)):
            _fill(deck.new_slide(COVER).placeholders[1].text_frame.paragraphs[0], below, SIZE, rtl=deck.rtl)
        else:
            deck.add_section(blocks)
        if notes and deck.file.slides:
            slide = deck.file.slides[min(first, len(deck.file.slides) - 1)]
            slide.notes_slide.notes_text_frame.text = _NOTES.sub("", notes).strip()
    for slide in deck.file.slides:
        for unused in [shape for shape in slide.placeholders if not shape.text_frame.text]:
            unused.element.getparent().remove(unused.element)
    return office_file(deck.file, title_of(tokens))


def _sections(blocks: list[Block]) -> list[list[Block]]:
    """Where rules part the slides, a subheading or a subtitle stays on its slide."""
    sections, ruled = [list[Block]()], sum(block.tag == "hr" for block in blocks) > 1
    for block, following in zip_longest(blocks, [block.tag for block in blocks[1:]]):
        title = sections[-1][0].tag if sections[-1] else ""
        if ruled and title[:1] == "h" and title < block.tag < "hr" and (block.tag > "h2" or following == "hr"):
            block = replace(block, tag="p", spans=[s._replace(styles=s.styles | {"strong"}) for s in block.spans])
        if block.tag[0] == "h":
            sections.append([])
        if block.tag != "hr":
            sections[-1].append(block)
    return list(filter(None, sections))


def _text(block: Block) -> str:
    return "".join(span.text for span in block.spans if not span.picture)


class _Deck:
    def __init__(self) -> None:
        self.file: Any = pptx.Presentation()
        self.file.slide_width, self.file.slide_height = Pt(960), Pt(540)
        self.title: list[Span] = []
        self.rtl = False
        self.top: float = BOTTOM  # of the room that is left on the slide
        self.box: Any = None  # where text is going
        master = self.file.slide_master
        for shape in (shape for page in (master, *self.file.slide_layouts) for shape in page.placeholders):
            if shape.element.spPr.xfrm is not None:  # The template is 4:3.
                shape.left, shape.width = shape.left * 4 // 3, shape.width * 4 // 3
        (style,) = master.element.xpath(".//p:titleStyle/a:lvl1pPr")
        style.set("algn", "l")
        style.find(qn("a:defRPr")).set("b", "1")
        style.find(f".//{qn('a:schemeClr')}").set("val", "tx2")

    def new_slide(self, layout: int) -> Any:
        self.slide, self.top, self.box = self.file.slides.add_slide(self.file.slide_layouts[layout]), TOP, None
        title = self.slide.shapes.title
        sizes = range(44 if layout == COVER else 32, 9, -2)
        fits = (s for s in sizes if len(_wrap(self.title, title.width.pt / s - 1)) * s * LEADING <= title.height.pt)
        _fill(title.text_frame.paragraphs[0], self.title, next(fits, 10), rtl=self.rtl)
        if layout == COVER:
            title.text_frame.paragraphs[0].alignment = PP_ALIGN.CENTER
        else:
            title.text_frame.paragraphs[0].alignment = PP_ALIGN.RIGHT if self.rtl else None
            self.slide.shapes.clone_placeholder(self.slide.slide_layout.placeholders[-1])
            number = list(self.slide.placeholders)[-1].text_frame.paragraphs[0]._p
            field = etree.SubElement(number, qn("a:fld"), id="{B6F15528-21DE-4FAA-801E-634DDDAF4B2B}", type="slidenum")
            etree.SubElement(field, qn("a:t")).text = str(len(self.file.slides))
        return self.slide

    def room(self, needed: float, layout: int) -> float:
        """Returns the height that is free, on a new slide if this one has less than is needed."""
        if self.top + needed > BOTTOM and self.top != TOP:
            self.new_slide(layout)
        return BOTTOM - self.top

    def add_section(self, blocks: list[Block]) -> None:
        self.top = BOTTOM
        for index, block in enumerate(blocks):
            if block.rows:
                self.add_table(block.rows)
            if text := [span for span in block.spans if not span.picture]:
                self.add_text(replace(block, spans=text))
            for span in (*block.spans, *(span for row in block.rows for cell in row for span in spans_of(cell))):
                if span.picture:
                    following = sum(len(_wrap(b.spans, 40)) * SIZE * LEADING + 3 * GAP for b in blocks[index + 1 :])
                    room = self.room(min(span.picture.height * 0.75, 220), TITLE_ONLY)
                    width, height = span.picture.size_within(
                        WIDTH, room - following if room - following > 220 else room
                    )
                    place = map(Pt, (LEFT + (WIDTH - width) / 2, self.top, width, height))
                    self.slide.shapes.add_picture(io.BytesIO(span.picture.data), *place)
                    self.top, self.box = self.top + height + GAP, None

    def add_text(self, block: Block) -> None:
        size = 14 if block.tag == "code" else SIZE - 2 * (block.depth > 1)
        indent = INDENT * min(block.depth + block.quoted, 9)
        spans, marker = block.spans, block.marker
        if isinstance(marker, int) and not 0 < marker < 2**15:  # PowerPoint cannot count from it.
            spans, marker = [Span(f"{marker}. "), *spans], ""
        lines = _wrap(spans, (WIDTH - indent - 16) / size)
        while any(span.text.strip() for line in lines for span in line):
            count = int(
                (self.room(min(len(lines), 4) * size * LEADING + GAP + 1, TITLE_AND_BODY) - GAP) / size / LEADING
            )
            if self.box is None:
                is_first = self.slide.slide_layout == self.file.slide_layouts[TITLE_AND_BODY] and self.top == TOP
                self.box = self.slide.placeholders[1] if is_first else self.slide.shapes.add_textbox(0, 0, 0, 0)
                self.box.left, self.box.top, self.box.width = Pt(LEFT), Pt(self.top), Pt(WIDTH)
                self.box.text_frame.word_wrap = True
            frame = self.box.text_frame
            paragraph = frame.add_paragraph() if frame.text else frame.paragraphs[0]
            paragraph.level, paragraph.space_before = min(max(block.depth - 1, 0), 8), Pt(GAP)
            style, paragraph.alignment = paragraph._p.pPr, PP_ALIGN.RIGHT if block.rtl else None
            style.attrib.update({"marL": str(Pt(indent)), "indent": str(Pt(-INDENT if marker != "" else 0))})
            if isinstance(marker, int):
                etree.SubElement(style, qn("a:buAutoNum"), type="arabicPeriod", startAt=str(marker))
            else:
                etree.SubElement(style, qn("a:buChar" if marker else "a:buNone"), {"char": marker} if marker else {})
            _fill(paragraph, [span for line in lines[:count] for span in line], size, block.quoted, block.rtl)
            self.top += len(lines[:count]) * size * LEADING + GAP
            self.box.height = Pt(self.top) - self.box.top
            lines, marker = lines[count:], ""

    def add_table(self, rows: list[list[Token]]) -> None:
        size, parts = table_layout(rows, WIDTH, 16, 11)
        line, rtl = size * LEADING, rows[0][0].meta["rtl"]
        for part in (part[::-1] if rtl else part for part in parts):
            header, *body = ([_wrap(spans_of(row[at]), width / size - PADDING) for at, width in part] for row in rows)
            if max(map(len, header)) > 5:  # It would leave the rows no room.
                header, body = [cell[:1] for cell in header], [[cell[1:] for cell in header], *body]
            most = int((BOTTOM - TOP - 4 * GAP) / line) - max(map(len, header))
            body = [[c[at : at + most] for c in row] for row in body for at in range(0, max(map(len, row)), most)]
            while True:
                heights = [max(map(len, row)) * line + GAP for row in (header, *body[:30])]
                room = self.room(sum(heights[:3]) + GAP, TITLE_ONLY) - GAP
                count = max(at for at in range(len(heights)) if sum(heights[: at + 1]) <= room)
                place = map(Pt, (LEFT, self.top + GAP, WIDTH, sum(heights[: count + 1])))
                table = self.slide.shapes.add_table(count + 1, len(part), *place).table
                for column, (_, width) in zip(table.columns, part, strict=True):
                    column.width = Pt(width)
                for row, cells, height in zip(table.rows, (header, *body), heights, strict=False):
                    row.height = Pt(height)
                    for cell, lines, (at, _) in zip(row.cells, cells, part, strict=True):
                        paragraph = cell.text_frame.paragraphs[0]
                        paragraph.alignment = getattr(PP_ALIGN, rows[0][at].meta["align"].upper())
                        paragraph.font.size = Pt(size)
                        _fill(paragraph, [span for spans in lines for span in spans], size, rtl=rtl)
                self.top, self.box, body = self.top + sum(heights[: count + 1]) + 2 * GAP, None, body[count:]
                if not body:
                    break


def _wrap(spans: list[Span], ems: float) -> list[list[Span]]:
    """Returns the lines that the text is likely to take."""
    lines, used = [list[Span]()], 0.0
    for span in spans:
        for word in WORD.findall(span.text):
            width = max(text_width(word), 0.6 * len(word) * ("code" in span.styles))
            is_long = len(word) > 23 and used and lines[-1][-1].text == " "  # It may go on, and so need a whole line.
            if is_long or (used + width > ems and used and not word.isspace()):
                lines, used = [*lines, []], 0
            lines[-1].append(span._replace(text=word))
            used += width
            if word == "\n":
                lines, used = [*lines, []], 0
    return lines


def _fill(paragraph: Any, spans: list[Span], size: float, italic: bool = False, rtl: bool = False) -> None:
    if rtl:
        paragraph._p.get_or_add_pPr().set("rtl", "1")
    for (styles, link), alike in groupby(spans, lambda span: (span.styles, span.link)):
        for index, text in enumerate("".join(span.text for span in alike).split("\n")):
            if index:
                paragraph.add_line_break()
                paragraph._p[-1].get_or_add_rPr().set("sz", str(int(size * 100)))
            run = paragraph.add_run()
            run.text, run.font.size = text, Pt(size)
            run.font.bold, run.font.italic = "strong" in styles or None, italic or "em" in styles or None
            run.font.name, run.hyperlink.address = "Consolas" if "code" in styles else None, link or None
            if "s" in styles:
                run.font._rPr.set("strike", "sngStrike")
