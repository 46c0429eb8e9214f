"""Splits a goal into tokens, and compares names by their words."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, cast

Kind = Literal["url", "braces", "quoted", "number", "word", "mark"]

_TOKEN = re.compile(
    r"""(?P<bullet>(?<![^\n])[ \t]*(?:\d{1,2}[.)]|[-*•])[ \t]+)
    |(?P<url>https?://(?:<[^<>\n]*>|\[secret\ |[^\s<>"])*(?:<[^<>\n]*>|[^\s<>".,;:!?)]))
    |(?P<braces>\{(?:[^{}]|\{[^{}]*\})*\})
    |(?P<quoted>"[^"\n]*"|“[^”\n]*”|(?<!\w)['‘][^'’\n]+['’](?!\w))
    |(?P<number>[$£€]?(?:\d{1,3}(?:,\d{3})+(?!\d)|\d{1,15})(?:\.\d{1,15})?k?(?!\w))
    |(?P<word>\w+(?:['’]\w+|-(?!\d+\b(?<=\d-\d))[^\W_]+)*)
    |(?P<mark>->|=>|>=|<=|!=|==|\n|\S)""",
    re.VERBOSE,
)
_SAME_MARKS = {
    "=>": "->",
    "→": "->",
    "≥": ">=",
    "≤": "<=",
    "==": "=",
    "×": "*",
    "÷": "/",
    "–": "-",
    "—": "-",
    "&": "and",
}

FILLERS = frozenset(["the", "a", "an", "all", "please", "pls", "me", "us", "my", "our", "their", "its"])
"""These words may appear anywhere without changing the meaning."""

SENTENCE_ENDS = frozenset([".", "?", "!", "\n"])
SEPARATORS = SENTENCE_ENDS | {",", ";", ":", "-", "->", "(", ")", "and", "then", "also", "plus", "but", "finally"}

_SHORT_FORMS = {
    "qty": "quantity",
    "no": "number",
    "num": "number",
    "amt": "amount",
    "pct": "percent",
    "avg": "average",
    "aged": "age",
}


@dataclass(frozen=True)
class Token:
    kind: Kind
    text: str
    key: str
    """The text that wordings are compared with: lower case, with no apostrophes."""
    start: int
    end: int


def tokenise(text: str) -> list[Token]:
    tokens = []
    for found in _TOKEN.finditer(text):
        if found.lastgroup != "bullet":
            key = _SAME_MARKS.get(found[0], found[0].lower())
            key = re.sub("['’]", "", key) if found.lastgroup == "word" else key
            tokens.append(Token(cast(Kind, found.lastgroup), found[0], key, found.start(), found.end()))
    return tokens


def number_of(token: Token) -> int | float:
    digits = token.key.lstrip("$£€").replace(",", "")
    value = float(digits.removesuffix("k")) * (1000 if digits.endswith("k") else 1)
    return int(value) if value.is_integer() else value


def singular(word: str) -> str:
    for ending, base in (("ies", "y"), ("sses", "ss"), ("tuses", "tus"), ("ches", "ch"), ("xes", "x")):
        if word.endswith(ending):
            return word.removesuffix(ending) + base
    return word[:-1] if len(word) > 2 and word.endswith("s") and not word.endswith(("ss", "tus")) else word


@lru_cache(maxsize=20_000)
def stems(name: str) -> tuple[str, ...]:
    """`Unit Prices`, `unit_price` and `unitPrice` all give ("unit", "price")."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower().replace("e-mail", "email")
    return tuple(_SHORT_FORMS.get(word, singular(word)) for word in re.findall(r"[^\W_]+", re.sub("['’]s", "", spaced)))


def name_match(said: str, name: str) -> int:
    """Returns 2 if `said` is that name, 1 if it is a run of its words, and otherwise 0."""
    part, whole = stems(said), stems(name)
    if not part:
        return 0
    if "".join(part) == "".join(whole):
        return 2
    return int(any(whole[start : start + len(part)] == part for start in range(len(whole))))


def identifier(text: str) -> str:
    word = "_".join(re.findall(r"[a-z0-9]+", text.lower()))[:40].strip("_")
    return word if word[:1].isalpha() else f"value_{word}".strip("_")


def sentence(text: str) -> str:
    text = " ".join(text.split())
    return text[:1].upper() + text[1:]


def listed(items: list[str], joiner: str = "and") -> str:
    return f"{', '.join(items[:-1])} {joiner} {items[-1]}" if len(items) > 1 else "".join(items)
