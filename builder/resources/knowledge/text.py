"""Splits documents into passages, and texts into words for the index. A passage never crosses a heading or page."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING

from contract.knowledge import Passage

if TYPE_CHECKING:
    from regex import Pattern

    from builder.files.plain_text import Section

PASSAGE_CHARACTERS = 1_000
HEADING_CHARACTERS = 200
# The best place to split comes first: after a paragraph, a sentence, a line or a word.
BREAKS = [re.compile(pattern) for pattern in (r"\n\s*\n", r"[.!?]\s|[。！？]", r"\n", r"\s")]
CELL = " | "
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Hangul}\p{Thai}"
STOP_WORDS = frozenset(
    """a about am an and any are as at be been by can could did do does for from had has have how i if in is it its me
    my of on or our s should so t that the their there these they this to us was we were what when where which who why
    will with would you your""".split()  # noqa: SIM905
)


def split_passages(sections: Iterable["Section"], document: str) -> list[Passage]:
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
    """Splits a section's text. A table is split between rows, and each piece repeats its header."""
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
    """Returns the first row if the text is nearly all table rows, and otherwise ""."""
    lines = text.split("\n")
    rows = [line for line in lines if CELL in line]
    is_table = len(rows) > max(1, 0.8 * len(lines)) and len(rows[0]) <= PASSAGE_CHARACTERS // 2
    return rows[0] if is_table else ""


def split_words(text: str) -> list[str]:
    """Splits text into words. A script without spaces gives each pair of characters, and each ideograph alone."""
    words = []
    for run, word in _pattern().findall(unicodedata.normalize("NFKC", text).casefold()):
        if len(run) > 1:
            words += [one + other for one, other in pairwise(run)]
            words += [sign for sign in run if unicodedata.name(sign, "").startswith("CJK")]
        else:
            words.append(word or run)
    return words


def query_words(query: str) -> list[str]:
    """Returns a query's words without English stop words, unless there are no others."""
    words = list(dict.fromkeys(split_words(query)))
    return [word for word in words if word not in STOP_WORDS] or words


@cache
def _pattern() -> "Pattern[str]":
    import regex

    return regex.compile(rf"([{UNSPACED}]+)|([[\p{{L}}\p{{N}}\p{{M}}]--[{UNSPACED}]]+)", regex.V1)
