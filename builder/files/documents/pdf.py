"""Extracts the text of a PDF page by page, with its bookmarks as headings."""

import io
import math
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from builder.files.formats import locked, reading
from builder.files.plain_text import Section, decode_private_use, decode_symbol_font, super_or_subscript
from contract import limits
from contract.errors import BadInput

MAX_SCAN_CHARACTERS = 200  # A scanned page may carry a little text, such as the scanner's name.
MARGIN = 0.1  # Text in this share of the top and the bottom, such as a long stamp, is not counted.
MIN_OUTLINE_CURVES = 100  # Printing to PDF may turn the letters into drawings.
_LIGATURE = re.compile("[\ufb00-\ufb06]")
_SIGN_FONT = re.compile("(Symbol|Wingdings|Webdings)[ -]?([23])?")


class _TextRun(NamedTuple):
    text: str
    font: str
    height: float
    size: float


def read_pdf(data: bytes, name: str) -> list[Section]:
    from pypdf import PdfReader

    with reading(name):
        reader = PdfReader(io.BytesIO(data))
        if reader.is_encrypted and not reader.decrypt(""):  # A PDF that only forbids edits has an empty password.
            raise locked(name)
        if len(reader.pages) > limits.DOCUMENT_PAGES:
            raise BadInput(f"{name} has more than the limit of {limits.DOCUMENT_PAGES:,} pages. Split it.")
        marks: dict[int | None, list[tuple[str, ...]]] = {}
        for place, path in _bookmarks(reader, reader.outline, ()):
            marks.setdefault(place, []).append(path)
        sections: list[Section] = []
        headings: tuple[str, ...] = ()
        read = list(map(_read_page, reader.pages))
        uses = Counter(picture for _, pictures in read for picture in pictures)
        for place, (page, (shown, pictures)) in enumerate(zip(reader.pages, read, strict=True)):
            text = "\n".join([shown, *dict.fromkeys(_annotations(page, shown))])
            text = text.replace("\x00", "").encode(errors="replace").decode()
            start = 0
            for path in marks.get(place, []):
                title = re.compile(r"^[^\n]{0,12}?" + r"\s*".join(map(re.escape, path[-1].split())), re.I | re.M)
                end = found.start() if (found := title.search(text, start)) else start
                sections.append(Section(text[start:end].strip(), headings, place + 1))
                start, headings = end, path
            sections.append(Section(text[start:].strip(), headings, place + 1))
            if not shown.strip() and _has_picture(page):
                sections.append(unread_page(place + 1, headings))
            elif sum(share for picture, share in pictures.items() if uses[picture] == 1) > 0.5:  # not a background
                unread = f"[most of page {place + 1} is a picture, which was not read]"
                sections.append(Section(unread, headings, place + 1, True))
    return [section for section in sections if section.text]


def unread_page(page: int, headings: tuple[str, ...] = ()) -> Section:
    return Section(f"[page {page} is a picture, and was not read]", headings, page, unread=True)


def _read_page(page: Any) -> tuple[str, dict[object, float]]:
    """Returns the page's text and, if that is too little for the page, the share of it that each picture covers."""
    pieces: list[_TextRun] = []
    heights: list[float] = []
    areas: dict[object, float] = defaultdict(float)
    rise = 0.0

    def on_operator(operator: bytes, operands: list[Any], outer: list[float], inner: list[float]) -> None:
        nonlocal rise
        if operator == b"Ts" and operands and isinstance(operands[0], int | float):
            rise = operands[0]
        elif operator in (b"Do", b"INLINE IMAGE"):
            areas[_picture_id(page, operands)] += abs(outer[0] * outer[3] - outer[1] * outer[2])
        elif operator in (b"Tj", b"TJ"):
            heights.append(inner[4] * outer[1] + (inner[5] + rise * inner[3]) * outer[3] + outer[5])

    def add(text: str, outer: list[float], inner: list[float], font: Any, size: float) -> None:
        height = heights[0] if heights else math.nan
        pieces.append(_TextRun(text, str((font or {}).get("/BaseFont")), height, abs(size * inner[3] * outer[3])))
        heights.clear()

    text: str = page.extract_text(visitor_operand_after=on_operator, visitor_text=add)
    if text == "".join(piece.text for piece in pieces):  # pypdf may report a piece twice or not at all.
        text = "".join(_with_shifts(pieces))
    text = _LIGATURE.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
    # A soft hyphen outside a word is a visible one, as in a date or a negative number.
    text = re.sub(r"(?<=[^\W\d])\xad *\n?(?=[^\W\d])", "", text).replace("\xad", "-")
    if not (box := page.get("/MediaBox") and page.mediabox):
        return text, {}
    middle, reach = (box.top + box.bottom) / 2, abs(box.height) * (0.5 - MARGIN)
    if sum(len(piece.text) for piece in pieces if not abs(piece.height - middle) > reach) >= MAX_SCAN_CHARACTERS:
        return text, {}
    return text, {picture: area / (abs(box.width * box.height) or math.inf) for picture, area in areas.items()}


def _picture_id(page: Any, operands: Any) -> object:
    """Returns what is the same wherever this picture is drawn, or something new if that cannot be told."""
    try:
        return page["/Resources"]["/XObject"].raw_get(operands[0]).idnum
    except (LookupError, AttributeError, TypeError):
        return object()


def _with_shifts(pieces: list[_TextRun]) -> Iterator[str]:
    """Restores superscripts and subscripts, which a PDF shows only by smaller text off the baseline."""
    word = _TextRun(" ", "", 0, 0)
    for piece in (piece for piece in pieces if piece.text):
        rise = (piece.height - word.height) / (word.size or 1)
        joined = not (word.text[-1].isspace() or piece.text[0].isspace())
        if joined and piece.size < 0.85 * word.size and (0.15 < rise < 0.65 or -0.4 < rise < -0.05):
            yield super_or_subscript(_to_unicode(piece), up=rise > 0)
            word = word._replace(text=piece.text)
        else:
            yield _to_unicode(word := piece)


def _to_unicode(piece: _TextRun) -> str:
    if not (named := _SIGN_FONT.search(piece.font)):
        return piece.text
    font = " ".join(filter(None, named.groups()))
    text = piece.text
    if "OpenSymbol" in piece.font:  # LibreOffice substitutes it for both Symbol and Wingdings.
        text = re.sub("[\uf06f\uf0a8\uf0fb-\uf0fe]", lambda sign: decode_symbol_font(sign[0], "Wingdings"), text)
    return decode_private_use(text, font)


def _has_picture(page: Any) -> bool:
    """Checks the drawing operations, because pypdf's `images` would decode some images."""
    contents = page.get_contents()
    drawn = Counter(name for _, name in contents.operations) if contents is not None else Counter()
    return bool(drawn[b"Do"] or drawn[b"INLINE IMAGE"] or drawn[b"c"] > MIN_OUTLINE_CURVES)


def _annotations(page: Any, shown: str) -> Iterator[str]:
    """Yields form values, typed notes and link addresses, which are not part of the page's text."""
    for note in (each.get_object() for each in page.annotations or ()):
        if not isinstance(note, dict):
            continue
        if note.get("/Subtype") == "/FreeText" and "/Contents" in note:
            yield str(note["/Contents"])
        elif note.get("/Subtype") == "/Link" and "/A" in note and "/URI" in note["/A"]:
            if (address := str(note["/A"]["/URI"])).removeprefix("mailto:").rstrip("/") not in shown:
                yield f"link: {address}"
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
        if isinstance(item, list):  # A nested list holds the children of the previous item.
            yield from _bookmarks(reader, item, path)
        else:
            path = (*above, str(item.title or "").strip())
            yield reader.get_destination_page_number(item), path
