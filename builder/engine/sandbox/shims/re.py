"""Monty's engine, with Python's meaning of `$`, VERBOSE and replacements, in which it differs."""

import re
from collections.abc import Callable
from typing import Any

X = VERBOSE = 64
U = UNICODE = 32

_PARTS = r"(?s)\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|\$"
_ESCAPES = r"(?s)\\(?:g<([^>]*)>|(0[0-7]{0,2}|[0-7]{3})|([0-9]{1,2})|(.))"
_CHARACTERS = {"a": "\a", "b": "\b", "f": "\f", "n": "\n", "r": "\r", "t": "\t", "v": "\v", "\\": "\\"}
_compiled: dict[tuple[str, int], "Pattern"] = {}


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


class Pattern:
    def __init__(self, pattern: str, flags: int) -> None:
        self.pattern, self.flags = pattern, flags
        if "$" in pattern and not flags & re.MULTILINE and not re.search(r"\(\?[a-z]*m", pattern):
            parts = list(re.finditer(_PARTS, pattern))
            pattern = _replaced(pattern, parts, lambda part: r"(?=\n?\Z)" if part[0] == "$" else part[0])
        self.native = re.compile("(?x)" + pattern if flags & X else pattern, flags & ~(X | U))

    def search(self, string: str) -> Any:
        return self.native.search(string)

    def match(self, string: str) -> Any:
        return self.native.match(string)

    def fullmatch(self, string: str) -> Any:
        return self.native.fullmatch(string)

    def findall(self, string: str) -> Any:
        return self.native.findall(string)

    def finditer(self, string: str) -> Any:
        return iter(self.native.finditer(string))

    def split(self, string: str, maxsplit: int = 0) -> Any:
        return self.native.split(string, maxsplit)

    def sub(self, repl: Any, string: str, count: int = 0) -> str:
        if isinstance(repl, str) and "\\" not in repl:
            return self.native.sub(repl, string, count)
        return self.subn(repl, string, count)[0]

    def subn(self, repl: Any, string: str, count: int = 0) -> tuple[str, int]:
        matches = list(self.native.finditer(string))[: count or None]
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
