"""What the writers of pages and slides share: the tokens as a flat list of blocks, and the widths of text."""

import io
import re
import zipfile
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from markdown_it.token import Token

from builder.files.writers.markdown import plain_text, table_rows
from builder.files.writers.pictures import DocumentPicture

WORD = re.compile(r"[^\s\u2e80-\U0010ffff]{1,24}|\s|.")  # where a line may break
PADDING = 1.3  # ems, on the two sides of a cell together


class Span(NamedTuple):
    text: str
    styles: frozenset[str] = frozenset()  # tags, such as `strong`
    link: str = ""
    picture: DocumentPicture | None = None


@dataclass
class Block:
    tag: str  # p, h1 to h6, code, table or hr
    spans: list[Span]
    depth: int = 0  # of lists
    marker: int | str = ""  # the number or bullet of the list item that it begins
    quoted: bool = False
    rtl: bool = False
    rows: list[list[Token]] = field(default_factory=list)


def blocks_of(tokens: list[Token]) -> list[Block]:
    blocks: list[Block] = []
    numbers: list[int | None] = []  # the next of each open list
    marker: int | str = ""
    quotes = 0
    for at, token in enumerate(tokens):
        if token.tag in ("ul", "ol"):
            start = int(token.attrs.get("start", 1)) if token.tag == "ol" else None
            numbers = [*numbers, start] if token.nesting > 0 else numbers[:-1]
        elif token.type == "list_item_open":
            marker, numbers[-1] = ("•", None) if numbers[-1] is None else (numbers[-1], numbers[-1] + 1)
        elif token.tag == "blockquote":
            quotes += token.nesting
        elif token.type in ("paragraph_open", "heading_open", "fence", "table_open", "hr"):
            code = [Span(token.content.rstrip().expandtabs(4), frozenset({"code"}))] if token.type == "fence" else []
            rows = table_rows(tokens, at) if token.tag == "table" else []
            spans = spans_of(tokens[at + 1]) if token.nesting and not rows else code
            blocks.append(Block(token.tag, spans, len(numbers), marker, quotes > 0, token.meta["rtl"], rows))
            marker = ""
    return blocks


def spans_of(inline: Token, *styles: str) -> list[Span]:
    spans, tags, link = [], list(styles), ""
    for child in inline.children or ():
        if child.nesting:
            tags = [*tags, child.tag] if child.nesting > 0 else tags[:-1]
            link = str(child.attrs.get("href", "")) if child.tag == "a" else link
        else:
            text = "\n" if child.tag == "br" else child.content
            spans.append(Span(text, frozenset({*tags, child.tag}), link, child.meta.get("picture")))
    return spans


def east_asian_language(text: str) -> str:
    """Japanese, Korean and Chinese draw some shared characters differently."""
    return "ja-JP" if re.search("[ぁ-ゖ]", text) else "ko-KR" if re.search("[가-힣]", text) else "zh-CN"


def text_width(text: str) -> float:
    """Estimates a width in ems, on the wide side, since the reader's own fonts draw Word files and slides."""
    return sum(
        1.05 if c >= "\u2e80" or c in "mwMW@%—" else 0.32 if c in " iljI.,:'" else 0.74 if c.isupper() else 0.6
        for c in text
    )


def table_layout(
    rows: list[list[Token]], room: float, size: float, smallest: float
) -> tuple[float, list[list[tuple[int, float]]]]:
    """Returns a font size, and the parts in which to print a table, as the index and width of each column.

    A table that is too wide even in small print goes on in further parts, each with the first column again.
    """
    least, most = [], []
    for column in zip(*rows, strict=True):
        texts = {"x" * 12 if any(child.tag == "img" for child in c.children or ()) else plain_text(c) for c in column}
        most.append(min(max(map(text_width, texts)), 40) + PADDING)
        longest = max(map(text_width, set(WORD.findall(" ".join(texts)))), default=1) + PADDING
        least.append(min(max(longest, min(most[-1], 5)), room / smallest / 2))
    size = max(smallest, min(size, int(room / sum(least) * 2) / 2))
    parts = [[0]]
    for index in range(1, len(least)):
        if (sum(least[at] for at in parts[-1]) + least[index]) * size > room + 0.01:
            parts.append([0])
        parts[-1].append(index)

    def widths(part: list[int]) -> list[tuple[int, float]]:
        wishes = {at: max(most[at] - least[at], 0) + least[at] / 20 for at in part}
        share = (room - size * sum(least[at] for at in part)) / sum(wishes.values())
        return [(at, least[at] * size + wish * share) for at, wish in wishes.items()]

    return size, list(map(widths, parts))


def is_wide(tokens: list[Token]) -> bool:
    """Returns whether a table needs the page on its side."""
    tables = (table_rows(tokens, at) for at, token in enumerate(tokens) if token.type == "table_open")
    return any(table_layout(rows[:200], 480, 9, 7)[0] < 8 for rows in tables)


def office_file(document: Any, title: str) -> bytes:
    """Saves a Word file or slides without the time and the library's name, so that the bytes stay the same."""
    document.core_properties._element.clear()
    document.core_properties.title = title[:255]
    document.save(saved := io.BytesIO())
    with zipfile.ZipFile(saved) as source, zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name in source.namelist():
            archive.writestr(zipfile.ZipInfo(name), source.read(name), zipfile.ZIP_DEFLATED)
    return file.getvalue()
