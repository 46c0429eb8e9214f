"""Represents a document as plain text: its lines and sections, and formatting such as superscripts and tables."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple


class TextLine(NamedTuple):
    text: str
    level: int = 0
    """The heading level, or 0 for body text."""
    is_row: bool = False


Grid = Sequence[Sequence[Sequence[TextLine]]]

_RAISED = str.maketrans("0123456789+-−–=()n", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾ⁿ")
_LOWERED = str.maketrans("0123456789+-−–=()", "₀₁₂₃₄₅₆₇₈₉₊₋₋₋₌₍₎")
_ROMAN = {"m": 1000, "cm": 900, "d": 500, "cd": 400, "c": 100, "xc": 90, "l": 50, "xl": 40}
_ROMAN |= {"x": 10, "ix": 9, "v": 5, "iv": 4, "i": 1}

_SYMBOL = (
    "!∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλµνοπθρστυϖωξψζ{|}∼",
    "ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊〈®©™∑⎛⎜⎝⎡⎢⎣⎧⎨⎩⎪ 〉∫",
)
_DINGBATS = {
    "wingdings": ("opqr¨xýþûüJKLCDln¡¤§Ø«(*ßàáâçèéêïðó\x9f", "☐☐☐☐☐☒☒☑✗✓☺😐☹👍👎●■○◉▪➢★☎✉←→↑↓←→↑↓⇦⇨⇔•"),
    "wingdings 2": ("OPQRST£*\x98\x99", "✗✓☒☑☒☒☐☐●○"),
    "wingdings 3": ("fghipq", "←→↑↓▲▼"),
    "webdings": ("acr", "✓☐✗"),
}
_SIGNS = {font: dict(zip(map(ord, codes), signs, strict=True)) for font, (codes, signs) in _DINGBATS.items()}
_SIGNS["symbol"] = dict(enumerate(_SYMBOL[0], 0x21)) | dict(enumerate(_SYMBOL[1], 0xA1))


def super_or_subscript(text: str, up: bool) -> str:
    """Writes a superscript or subscript as 10⁶, CO₂ or 10^(2.5). Ordinal endings, as in 1st, are left alone."""
    core, table = text.strip(), _RAISED if up else _LOWERED
    if all(ord(char) in table for char in core):
        return text.translate(table)
    if re.match(r"[-−–+(]?(\d|[^\W\d](?![^\W\d]))", core) and not (up and core in "aeo"):  # 2e and 1o are ordinals.
        return text.replace(core, ("^" if up else "_") + (core if len(core) == 1 else f"({core})"))
    return text


def strikethrough(text: str) -> str:
    """Marks struck text as Markdown does, so that an old price is not mistaken for the current one."""
    return re.sub(r"\S(?:.*\S)?", r"~~\g<0>~~", text)


def is_symbol_font(font: str) -> bool:
    return font.lower() in _SIGNS


def decode_symbol_font(text: str, font: str) -> str:
    """Translates text in a symbol font to Unicode. Word may store each code as U+F000 plus the code."""
    if (signs := _SIGNS.get(font.lower())) is None:
        return text
    text = text.replace("\uf020", " ")
    return re.sub("[!-\x9f\xa1-\xff\uf021-\uf0ff]", lambda found: signs.get(ord(found[0]) & 0xFF, "\ufffd"), text)


def decode_private_use(text: str, font: str) -> str:
    """Translates only the private-use codes from U+F000, for text whose other letters use another font."""
    return re.sub("[\uf020-\uf0ff]", lambda sign: decode_symbol_font(sign[0], font), text)


def check_box(ticked: bool) -> str:
    return "☒" if ticked else "☐"


def numeral(number: int, kind: str) -> str:
    """Formats a list number in the style `kind`, which is 1, a, A, i or I."""
    if kind not in ("a", "A", "i", "I") or not 0 < number < 4000:
        return str(number)
    text = ""
    if kind in "aA":
        while number:
            number, letter = divmod(number - 1, 26)
            text = chr(ord("a") + letter) + text
    for letters, worth in _ROMAN.items():
        count, number = divmod(number, worth)
        text += letters * count
    return text.upper() if kind.isupper() else text


def link_suffix(text: str, address: str) -> str:
    """Returns the address to show after a link's text, unless the text shows it or the link is internal."""
    bare = re.sub(r"^(https?://|mailto:|tel:)", "", address).rstrip("/")
    if not bare or address.lower().startswith(("#", "javascript:", "data:")):
        return ""
    return "" if text.strip().rstrip("/") in (bare, address.rstrip("/")) else f" ({address})"


def row_text(cells: Iterable[str]) -> str:
    """Joins a row's cells. Numbers on separate lines get a semicolon, so that 1 and 200 do not read as 1 200."""
    return " | ".join(" ".join(re.sub(r"(?<=\d)\n(?=\d)", "; ", cell).split()) for cell in cells).rstrip("| ")


def cell_text(lines: Iterable[TextLine]) -> str:
    return "\n".join(f"[{line.text.replace(' | ', '; ')}]" if line.is_row else line.text for line in lines)


def table_lines(grid: Grid) -> Iterator[TextLine]:
    """Yields a line for each row. A table that is only used for layout yields its cells' own lines."""
    lays_out = sum(sum(map(bool, row)) > 1 for row in grid) < 2
    one_column = all(len(row) < 2 for row in grid)
    for row in grid:
        held = [line for cell in row for line in cell]
        has_parts = any(line.is_row or (line.level and len(cell) > 1) for cell in row for line in cell)
        if one_column or (lays_out and has_parts):
            yield from held
        elif held:
            yield TextLine(row_text(map(cell_text, row)), is_row=True)


@dataclass(frozen=True)
class Section:
    text: str
    """The text without its headings. Each table row is one line."""
    headings: tuple[str, ...] = ()
    """The headings above the text, outermost first. A sheet's name counts as one."""
    page: int | None = None
    """The page number, from 1. Only PDFs have pages."""
    unread: bool = False
    """True for a page that is only a picture. The text then says so."""


def whole_text(sections: Iterable[Section]) -> str:
    """Joins the sections into one text, with each heading written once."""
    parts: list[str] = []
    above: tuple[str, ...] = ()
    for section in sections:
        headings = section.headings
        if section.page is None:  # A PDF's headings are bookmarks, whose text is already on the page.
            parts += [heading for at, heading in enumerate(headings, 1) if headings[:at] != above[:at]]
        parts.append(section.text)
        above = headings
    return "\n\n".join(parts)


def sections_of(lines: Iterable[TextLine]) -> list[Section]:
    sections: list[Section] = []
    path: list[TextLine] = []
    body: list[str] = []
    for line in (*lines, TextLine("", -1)):
        if not line.level:
            body.append(line.text)
            continue
        if written := "\n".join(body).strip("\n").rstrip():
            sections.append(Section(written, tuple(heading.text for heading in path)))
        elif path and line.level <= path[-1].level:  # A heading with no body is kept as text.
            sections.append(Section(path[-1].text, tuple(heading.text for heading in path[:-1])))
        path, body = [*(above for above in path if above.level < line.level), line], []
    return sections
