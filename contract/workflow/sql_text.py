"""Finds the tables that a SQL statement names, for messages. No safeguard depends on it."""

import re

_NOISE = re.compile(r"'(?:[^']|'')*'|--[^\n]*|/\*.*?\*/", re.DOTALL)
_NAME = r"""(?:\w+|"[^"]+"|`[^`]+`|\[[^\]]+\])"""
_NO_TABLE = re.compile(
    r"\b(?:(?:extract|trim|substring|overlay)\s*\([^()]*|distinct\s+from|(?:do|for|key)\s+update)", re.I
)
_TABLE = re.compile(
    rf"\b(?:(?:from|join)\s+(?!lateral\b|only\b)(?>({_NAME}(?:\.{_NAME})*))(?!\s*\()"
    rf"|(?:insert\s+(?:or\s+\w+\s+)?into|update(?:\s+or\s+\w+)?)\s+({_NAME}(?:\.{_NAME})*))",
    re.IGNORECASE,
)
_DEFINED = re.compile(rf"({_NAME})\s*(?:\([^()]*\))?\s+as\s*(?:(?:not\s+)?materialized\s*)?\(", re.IGNORECASE)


def tables(statement: str) -> tuple[str, ...]:
    """In lower case, without those that its WITH defines."""
    text = _NO_TABLE.sub(" ", _NOISE.sub(" ", statement))
    defined = {"dual", *map(_bare, _DEFINED.findall(text))}
    named = (_bare(read or written) for read, written in _TABLE.findall(text))
    return tuple(dict.fromkeys(name for name in named if name not in defined))


def _bare(name: str) -> str:
    return re.sub(r'["`\[\]]', "", name).lower()
