"""Gives Monty's regex engine Python's `$`, VERBOSE and replacements, and calls the host where they would differ."""

import re
from collections.abc import Callable
from re import findall as _findall
from re import finditer as _finditer
from re import fullmatch as _fullmatch
from re import match as _match
from re import search as _search
from re import split as _split
from re import subn as _subn
from typing import Any

X = VERBOSE = 64
U = UNICODE = 32

_PARTS = r"(?s)\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|[$^]|\(\?<?[=!]"
_ESCAPES = r"(?s)\\(?:g<([^>]*)>|(0[0-7]{0,2}|[0-7]{3})|([0-9]{1,2})|(.))"
_CHARACTERS = {"a": "\a", "b": "\b", "f": "\f", "n": "\n", "r": "\r", "t": "\t", "v": "\v", "\\": "\\"}
_compiled: dict[tuple[str, int], "Pattern"] = {}
_agreed: set[str] = set()
_ASSERTIONS = {"^": "", "$": "", r"\A": "", r"\Z": "", r"\b": "", r"\B": ""}


def _replaced(text: str, matches: list[Any], replacement: Callable[[Any], str]) -> str:
    pieces, done = [], 0
    for found in matches:
        pieces += [text[done : found.start()], replacement(found) or ""]
        done = found.end()
    return "".join(pieces) + text[done:]


def _expander(template: str) -> Callable[[Any], str]:
    escapes = list(re.finditer(_ESCAPES, template))

    def meaning(escape: Any, found: Any) -> str:
        name, octal, number, other = escape.groups()
        if octal:
            return chr(int(octal, 8))
        if other is None:
            group = name or number
            return found.group(int(group) if group.isdigit() else group) or ""
        if other not in _CHARACTERS and other.isascii() and other.isalpha():
            raise re.error(f"bad escape \\{other} at position {escape.start()}")
        return _CHARACTERS.get(other, "\\" + other)

    return lambda found: _replaced(template, escapes, lambda escape: meaning(escape, found))


def _can_be_empty(pattern: str, flags: int) -> bool:
    """Returns whether a pattern can match an empty text, supposing that all its assertions hold."""
    parts = list(re.finditer(_PARTS, pattern))
    relaxed = _replaced(pattern, parts, lambda part: "(?:|" if part[0][0] == "(" else _ASSERTIONS.get(part[0], part[0]))
    return bool(re.compile(relaxed, flags).match(""))


def _has_disputed_letters(string: str) -> bool:
    """Returns whether the text has characters such as `²`, which only one engine counts as part of a word."""
    for character in set(string) - _agreed:
        if bool(re.match(r"\w", character)) != (character.isalnum() or character == "_"):
            return True
        _agreed.add(character)
    return False


class _Match:
    def __init__(self, string: str, spans: Any, names: dict[str, int]) -> None:
        self.string, self.spans, self.names = string, spans, names

    def span(self, group: Any = 0) -> Any:
        return self.spans[self.names.get(group, group)]

    def start(self, group: Any = 0) -> Any:
        return self.span(group)[0]

    def end(self, group: Any = 0) -> Any:
        return self.span(group)[1]

    def __getitem__(self, group: Any, default: Any = None) -> Any:
        start, end = self.span(group)
        return default if start < 0 else self.string[start:end]

    def group(self, *groups: Any) -> Any:
        return tuple([self[group] for group in groups]) if len(groups) > 1 else self[groups[0] if groups else 0]

    def groups(self, default: Any = None) -> Any:
        return tuple([self.__getitem__(group, default) for group in range(1, len(self.spans))])

    def groupdict(self, default: Any = None) -> Any:
        return {name: self.__getitem__(name, default) for name in self.names}


class Pattern:
    def __init__(self, pattern: str, flags: int) -> None:
        self.pattern, self.flags = pattern, flags
        pattern, own_flags = "(?x)" + pattern if flags & X else pattern, flags & ~(X | U)
        self.reads_words = bool(re.search(r"\\[wWbB]", pattern))
        self.is_ascii = bool(flags & re.ASCII or re.match(r"\(\?[a-z]*a", self.pattern))
        ended = pattern
        if "$" in pattern and not flags & re.MULTILINE and not re.search(r"\(\?[a-z]*m", pattern):
            parts = list(re.finditer(_PARTS, pattern))
            ended = _replaced(pattern, parts, lambda part: r"(?=\n?\Z)" if part[0] == "$" else part[0])
        self.native = re.compile(ended, own_flags)
        self.can_be_empty = _can_be_empty(pattern, own_flags)  # Monty skips an empty match that touches another

    def _differs(self, string: Any) -> bool:
        if not (self.is_ascii or self.reads_words) or not isinstance(string, str) or string.isascii():
            return False
        return self.is_ascii or _has_disputed_letters(string)

    def _host_match(self, find: Any, string: str) -> Any:
        found: Any = find(self.pattern, string, self.flags)
        return found and _Match(string, *found)

    def search(self, string: str) -> Any:
        return self._host_match(_search, string) if self._differs(string) else self.native.search(string)

    def match(self, string: str) -> Any:
        return self._host_match(_match, string) if self._differs(string) else self.native.match(string)

    def fullmatch(self, string: str) -> Any:
        return self._host_match(_fullmatch, string) if self._differs(string) else self.native.fullmatch(string)

    def findall(self, string: str) -> Any:
        if self.can_be_empty or self._differs(string):
            return _findall(self.pattern, string, self.flags)
        return self.native.findall(string)

    def finditer(self, string: str) -> Any:
        if self.can_be_empty or self._differs(string):
            every: Any = _finditer(self.pattern, string, self.flags)
            return iter([_Match(string, *found) for found in every])
        return iter(self.native.finditer(string))

    def split(self, string: str, maxsplit: int = 0) -> Any:
        if self.can_be_empty or self._differs(string):
            return _split(self.pattern, string, maxsplit=maxsplit, flags=self.flags)
        return self.native.split(string, maxsplit)

    def sub(self, repl: Any, string: str, count: int = 0) -> str:
        # Without alternatives in the pattern, an empty match hides no longer one, so removing it changes nothing.
        empties_show = self.can_be_empty and (repl or count or "?" in self.pattern or "|" in self.pattern)
        if isinstance(repl, str) and "\\" not in repl and not empties_show and not self._differs(string):
            return self.native.sub(repl, string, count)
        return self.subn(repl, string, count)[0]

    def subn(self, repl: Any, string: str, count: int = 0) -> tuple[str, int]:
        if isinstance(repl, str) and (self.can_be_empty or self._differs(string)):
            return _subn(self.pattern, repl, string, count=count, flags=self.flags)
        matches = list(self.finditer(string))[: count or None]
        return _replaced(string, matches, _expander(repl) if isinstance(repl, str) else repl), len(matches)


def compile(pattern: Any, flags: int = 0) -> Pattern:
    if isinstance(pattern, Pattern):
        return pattern
    if (pattern, flags) not in _compiled:
        if len(_compiled) > 200:
            _compiled.clear()
        _compiled[pattern, flags] = Pattern(pattern, flags)
    return _compiled[pattern, flags]


def search(pattern: Any, string: str, flags: int = 0) -> Any:
    return compile(pattern, flags).search(string)


def match(pattern: Any, string: str, flags: int = 0) -> Any:
    return compile(pattern, flags).match(string)


def fullmatch(pattern: Any, string: str, flags: int = 0) -> Any:
    return compile(pattern, flags).fullmatch(string)


def findall(pattern: Any, string: str, flags: int = 0) -> Any:
    return compile(pattern, flags).findall(string)


def finditer(pattern: Any, string: str, flags: int = 0) -> Any:
    return compile(pattern, flags).finditer(string)


def split(pattern: Any, string: str, maxsplit: int = 0, flags: int = 0) -> Any:
    return compile(pattern, flags).split(string, maxsplit)


def sub(pattern: Any, repl: Any, string: str, count: int = 0, flags: int = 0) -> str:
    return compile(pattern, flags).sub(repl, string, count)


def subn(pattern: Any, repl: Any, string: str, count: int = 0, flags: int = 0) -> tuple[str, int]:
    return compile(pattern, flags).subn(repl, string, count)
