"""Rewords pydantic's validation errors in plain words."""

from __future__ import annotations

import re
from collections import defaultdict
from typing import TYPE_CHECKING

from contract.wording import count

if TYPE_CHECKING:
    from pydantic_core import ErrorDetails

_ASCII_NAME = "must start with a letter, and have only the letters a to z, digits, _ and -, up to 60 of them"
PATTERNS = {
    r"^[A-Za-z_][A-Za-z0-9_]*$": "must start with a letter, and have only the letters a to z, digits and _",
    r"^[A-Za-z][A-Za-z0-9_-]{0,59}$": _ASCII_NAME,
    r"^([A-Za-z][A-Za-z0-9_-]{0,59})?$": _ASCII_NAME,
    r"^\w[\w-]{0,59}$": "must start with a letter or digit, and have only those, _ and -, up to 60 of them",
    r"^[\w][\w.-]*$": "must start with a letter or digit, and have only those, _, - and dots",
    r"^[\w.-]*$": "can have only letters, digits, _, - and dots",
    r"^[\w.:-]+$": "must be only a server's name, such as mail.example.com",
    r"^[^\x00-\x1f\x7f]*$": "must be one line of text",
    r"^\S(.*\S)?$": "must be one line, with no space at either end",
}
_TYPES = {
    "string": "text",
    "int": "a whole number",
    "float": "a number",
    "finite": "a number",
    "bool": "true or false",
    "list": "a list",
    "tuple": "a list",
    "dict": "a set of names and values",
    "model": "a set of names and values",
    "datetime": "a date and time, such as 2026-01-31T09:00:00Z",
    "timezone": "a time with its zone, such as 2026-01-31T09:00:00Z",
}
_BOUNDS = {"gt": "more than", "ge": "at least", "lt": "less than", "le": "at most"}
_UNION_MEMBER = re.compile(r"(?:[A-Z][a-z]+)+|.+\[.*|(?:constrained-)?(?:str|int|float|bool|list|dict)")


def clauses(causes: list[ErrorDetails]) -> list[str]:
    return list(dict.fromkeys(map(_clause, _likeliest(causes))))


def requirement(cause: ErrorDetails) -> str:
    """To follow the value's name. It quotes no text that was typed, which may be a key."""
    kind, context = cause["type"], cause.get("ctx", {})
    if kind in ("missing", "union_tag_not_found"):
        return "is missing"
    if kind == "extra_forbidden":
        return "is not known here"
    if cause["input"] == "" or (context.get("min_length") == 1):
        return "cannot be empty"
    if kind == "string_unicode":
        return "has half of a unicode character"
    if "expected_tags" in context:
        return f"cannot be '{context['tag'][:80]}'; choose from " + str(context["expected_tags"]).replace("'", "")
    if choices := str(context.get("expected", "")):
        return "must be " + "one of " * ("," in choices) + choices.replace("'", "")
    if "pattern" in context:
        return PATTERNS.get(context["pattern"], "has characters that it cannot have")
    if length := context.get("min_length") or context.get("max_length"):
        bound = "needs at least" if "min_length" in context else "can have at most"
        return f"{bound} {count(length, 'character' if kind.startswith('string') else 'item')}"
    for key, words in _BOUNDS.items():
        if key in context:
            return f"must be {words} {context[key]:,}".removesuffix(".0")
    wanted = _TYPES.get(kind.partition("_")[0])
    return f"must be {wanted}" if wanted else "cannot be used"


def _clause(cause: ErrorDetails) -> str:
    if cause["type"] != "value_error":
        return f"{_subject(cause)} {requirement(cause)}"
    ours = str(cause["ctx"]["error"])
    return _subject(cause) + ours.removeprefix("it") if ours.startswith("it ") else ours


def _subject(cause: ErrorDetails) -> str:
    """The field as a form labels it, and the item that it is in."""
    place = [part for part in cause["loc"] if not _is_member(part)]
    if cause["type"] == "extra_forbidden":
        return f"'{str(cause['loc'][-1])[:80]}'"
    if place[-1:] == ["[key]"]:
        return f"the name '{str(cause['loc'][cause['loc'].index('[key]') - 1])[:80]}'"
    if tag := cause.get("ctx", {}).get("discriminator"):
        place.append(tag.strip("'"))
    names = [f"'{str(part)[:80].replace('_', ' ')}'" for part in place]
    items = [f"item {part + 1} of {names[at - 1]}" for at, part in enumerate(place) if at and isinstance(part, int)]
    field = names[-1:] if place and isinstance(place[-1], str) else []
    return " in ".join(field + items[-1:]) or "the value"


def _likeliest(causes: list[ErrorDetails], depth: int = 0) -> list[ErrorDetails]:
    """A union has causes for each of its members. Those of the member that the value is most like are kept."""
    groups: dict[str | int | None, list[ErrorDetails]] = defaultdict(list)
    for cause in causes:
        groups[cause["loc"][depth] if depth < len(cause["loc"]) else None].append(cause)

    def distance(member: str | int | None) -> tuple[bool, int]:
        own = [cause for cause in groups[member] if len(cause["loc"]) <= depth + 2]
        return any(len(cause["loc"]) == depth + 1 and cause["type"].endswith("_type") for cause in own), len(own)

    for member in sorted(filter(_is_member, groups), key=distance)[1:]:
        del groups[member]
    return [cause for part, some in groups.items() for cause in (some if part is None else _likeliest(some, depth + 1))]


def _is_member(part: str | int | None) -> bool:
    return isinstance(part, str) and bool(_UNION_MEMBER.fullmatch(part))
