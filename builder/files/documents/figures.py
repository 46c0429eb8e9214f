"""Finds the pictures and charts that stand beside a document's text. It runs only in a worker."""

from collections import defaultdict
from collections.abc import Iterator
from ctypes import c_float
from typing import Any, NamedTuple
from zlib import crc32

from builder.files.documents import read_sections
from builder.files.documents.office import figure_mark, office_lines
from builder.files.formats import format_of
from builder.files.pictures import opened_pdf
from builder.files.plain_text import Section, sections_of
from contract.errors import BadInput

LEAST_SIDE, LEAST_AREA = 30, 8000  # in points; less is an icon or a logo
RECTANGLE_SEGMENTS = 5
MANY_SHAPES = 40  # such as the dots of a scatter chart
LEAST_BARS = 2
THICKEST_RULE = 3  # points


class Figure(NamedTuple):
    """A page of a PDF, or a picture file from inside another document."""

    name: str
    data: bytes
    page: int = 1


def read_with_figures(data: bytes, name: str) -> tuple[list[Section], dict[str, Figure]]:
    """Works like `read_sections`. The text has a mark where each figure belongs, which is its key."""
    if (kind := format_of(data, name)) == "document":
        pictures: list[bytes] = []
        if not (sections := sections_of(office_lines(data, name, pictures))):
            raise BadInput(f"{name} has no text.")
        return sections, {figure_mark(n): Figure(f"{name}, picture {n}", one) for n, one in enumerate(pictures, 1)}
    sections = read_sections(data, name)
    pages = illustrated_pages(data, name, [one.page or 1 for one in sections if one.unread]) if kind == "pdf" else []
    sections = sorted([*sections, *(Section(figure_mark(n), page=n) for n in pages)], key=lambda one: one.page or 0)
    return sections, {figure_mark(n): Figure(f"{name}, page {n}", data, n) for n in pages}


def illustrated_pages(data: bytes, name: str, scanned: list[int]) -> list[int]:
    """Returns the PDF's other pages that have a picture or a chart. A letterhead counts only on its first page."""
    with opened_pdf(data, name) as document:
        drawn = [set(_drawings(page)) for page in document]
    first = {one: page for page, drawings in reversed(list(enumerate(drawn, 1))) for one in drawings}
    return sorted(set(first.values()).difference(scanned))


def _drawings(page: Any) -> Iterator[object]:
    """Yields something that identifies each picture, large shape and set of bars. A table's rules give nothing."""
    from pypdfium2 import raw

    shapes: set[tuple[int, int]] = set()
    bars: dict[tuple[str, int, int], set[int]] = defaultdict(set)  # the lengths, by baseline and thickness
    for one in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE, raw.FPDF_PAGEOBJ_PATH]):
        left, bottom, right, top = one.get_bounds()
        left, bottom, width, height = map(round, (left, bottom, right - left, top - bottom))
        is_large = min(width, height) > LEAST_SIDE and width * height > LEAST_AREA
        if one.type == raw.FPDF_PAGEOBJ_IMAGE:
            if is_large or one.level:  # Inside a form, its size is in that form's units.
                yield crc32(one.get_data())
        elif _is_shape(one):
            shapes.add((left, bottom))
            if is_large:
                yield left, bottom, width, height
        elif min(width, height) > THICKEST_RULE:
            bars["upright", bottom, width].add(height)
            bars["level", left, height].add(width)
    yield from (frozenset(lengths) for lengths in bars.values() if len(lengths) >= LEAST_BARS)
    if len(shapes) >= MANY_SHAPES:
        yield frozenset(shapes)


def _is_shape(path: Any) -> bool:
    """Whether it is more than a line or a rectangle, whose points lie on two verticals."""
    from pypdfium2 import raw

    if (count := raw.FPDFPath_CountSegments(path)) > RECTANGLE_SEGMENTS:
        return True
    x, y, verticals = c_float(), c_float(), set()
    for at in range(count):
        raw.FPDFPathSegment_GetPoint(raw.FPDFPath_GetPathSegment(path, at), x, y)
        verticals.add(round(x.value))
    return len(verticals) > 2
