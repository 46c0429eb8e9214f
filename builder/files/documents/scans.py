"""Reads a document together with its scanned pages, by OCR."""

from dataclasses import replace

from builder.extras import OCR
from builder.files.documents import read_sections
from builder.files.documents.figures import illustrated_pages
from builder.files.documents.ocr import recognise
from builder.files.documents.office import ATTACH_IT
from builder.files.formats import format_of
from builder.files.isolation import isolated, isolated_pictures
from builder.files.notes import note
from builder.files.plain_text import Section
from contract import limits
from contract.errors import BadInput, Unavailable


def read_with_ocr(data: bytes, name: str) -> list[Section]:
    """Without the extra, a scanned page stays marked as unread, and a file of nothing else raises Unavailable."""
    sections = isolated(read_sections, data, name)
    pages = [section.page or 1 for section in sections if section.unread]
    if format_of(data, name) == "pdf" and (illustrated := isolated(illustrated_pages, data, name, pages)):
        note(f"{name} has pictures or drawings on {_listed(illustrated)}, which were not read. {ATTACH_IT}")
    if not pages:
        return sections
    which = _listed(pages)
    if not OCR.is_installed():
        if len(pages) == len(sections):
            raise Unavailable(f"{name} is a scan or a picture. {OCR.missing()}")
        note(f"{name} has only pictures on {which}, which went unread. {OCR.missing()}")
        return sections
    if len(pages) > limits.OCR_PAGES:
        raise BadInput(f"{name} has more than the limit of {limits.OCR_PAGES} scanned pages. Split it.")
    recognised = dict(zip(pages, isolated_pictures(recognise, data, name, pages), strict=True))
    sections = [_filled(one, recognised[one.page or 1], sections) if one.unread else one for one in sections]
    if all(section.unread for section in sections):
        raise BadInput(f"{name} has no text that OCR can read.")
    where = "" if len(pages) == len(sections) else f" on {which}"
    note(f"{name} was read by OCR{where}, which can mistake a letter or a digit.")
    return sections


def _listed(pages: list[int]) -> str:
    return f"page{'s' * (len(pages) > 1)} {', '.join(map(str, pages))}"


def _filled(scan: Section, lines: list[str], sections: list[Section]) -> Section:
    """Leaves out what the page also has as text, such as a stamp."""
    known = {"".join(line.split()) for one in sections if one.page == scan.page for line in one.text.splitlines()}
    if text := "\n".join(line for line in lines if "".join(line.split()) not in known):
        return replace(scan, text=text, unread=False)
    return replace(scan, text=f"[page {scan.page} has a picture, in which OCR found no text]")
