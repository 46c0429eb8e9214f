"""The words of a text or a query, as the index takes them."""

import unicodedata
from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from regex import Pattern

UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Hangul}\p{Thai}"
FILLERS = frozenset(
    """a about am an and any are as at be been by can could did do does for from had has have how i if in is it its me
    my of on or our s should so t that the their there these they this to us was we were what when where which who why
    will with would you your""".split()  # noqa: SIM905
)


def words_of(text: str) -> list[str]:
    """A script that has no spaces gives each pair of neighbours, and each ideograph, which can be a word by itself."""
    words = []
    for run, word in _pattern().findall(unicodedata.normalize("NFKC", text).casefold()):
        if len(run) > 1:
            words += [one + other for one, other in pairwise(run)]
            words += [sign for sign in run if unicodedata.name(sign, "").startswith("CJK")]
        else:
            words.append(word or run)
    return words


def query_words(query: str) -> list[str]:
    """Without the words that any English question has, unless there are no others."""
    words = list(dict.fromkeys(words_of(query)))
    return [word for word in words if word not in FILLERS] or words


@cache
def _pattern() -> "Pattern[str]":
    import regex

    return regex.compile(rf"([{UNSPACED}]+)|([[\p{{L}}\p{{N}}\p{{M}}]--[{UNSPACED}]]+)", regex.V1)
