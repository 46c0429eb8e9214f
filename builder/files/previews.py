"""Turns a document into what any browser can show: pictures, HTML, rows or text."""

from contextlib import suppress
from typing import TYPE_CHECKING

from builder.files.contents import file_text, is_table, rows_or_text
from builder.files.formats import data_url, format_of, media_type, reading, suffix
from builder.files.isolation import isolated
from builder.files.pictures import encoded, opened, opened_pdf
from builder.files.writers import write_document
from builder.files.writers.pictures import load_picture
from contract.api import Preview
from contract.errors import BadInput
from contract.files import NAME, file_bytes

if TYPE_CHECKING:
    from PIL.Image import Image

PICTURES = 20  # or pages
PIXELS = 1200
ROWS = 2_000
CHARACTERS = 100_000


def preview(file: dict[str, str]) -> Preview:
    data, name = file_bytes(file), file[NAME]
    if media_type(data).startswith("image/"):
        return Preview(pictures=[isolated(thumbnail, data, name)])
    if (found := format_of(data, name)) in ("pdf", "document"):
        return isolated(_pages if found == "pdf" else _text_and_pictures, data, name)
    with suppress(BadInput):  # a malformed table is shown as text
        if is_table(file) and isinstance(rows := rows_or_text(file), list):
            return Preview(content=rows[:ROWS], note=_first(ROWS, len(rows), "rows"))
    text = file_text(file)
    if suffix(name) in (".html", ".htm") or text.lstrip()[:20].lower().startswith(("<!doctype html", "<html")):
        return Preview(html=text)
    if suffix(name) in (".md", ".markdown"):
        return Preview(html=isolated(write_document, text, {}, "html").decode())
    return Preview(content=text[:CHARACTERS], note=_first(CHARACTERS, len(text), "characters"))


def thumbnail(data: bytes, name: str) -> str:
    """Returns a picture as a `data:` address, no larger than a screen needs."""
    with opened(load_picture(data, name).data, name) as image:
        return _address(image)


def _pages(data: bytes, name: str) -> Preview:
    with opened_pdf(data, name) as document:
        pages = (document[at] for at in range(min(len(document), PICTURES)))
        pictures = [_address(page.render(PIXELS / max(page.get_size())).to_pil()) for page in pages]
        return Preview(pictures=pictures, note=_first(PICTURES, len(document), "pages"))


def _text_and_pictures(data: bytes, name: str) -> Preview:
    import anydoc

    with reading(name):
        text, assets = anydoc.to_markdown_bytes(data), anydoc.to_document(data).assets
    drawn = (asset.data for asset in assets[:PICTURES] if media_type(asset.data) in ("image/png", "image/jpeg"))
    html = write_document(text[:CHARACTERS], {f"asset{at}": data for at, data in enumerate(drawn)}, "html").decode()
    part = "The start of its" if len(text) > CHARACTERS or len(assets) > PICTURES else "Its"
    return Preview(html=html, note=f"{part} text and pictures, without the layout.")


def _address(image: "Image") -> str:
    image.thumbnail((PIXELS, PIXELS))
    return data_url("image/webp", encoded(image, "WEBP", quality=85, method=0))


def _first(shown: int, total: int, noun: str) -> str:
    return f"The first {shown:,} of {total:,} {noun}." if total > shown else ""
