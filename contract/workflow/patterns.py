"""Users' regular expressions: the one way to compile them, and the time that a search may take."""

import re
from functools import lru_cache
from typing import TYPE_CHECKING

from contract import limits

if TYPE_CHECKING:
    from regex import Pattern

_TOKEN = re.compile(r"\\.|\(\?#[^)]*\)|\[\^?\]?(?:\\.|[^\]\\])*+\]|\{\s*(\d{1,12})[\s\d,]*\}|.", re.DOTALL)


@lru_cache(maxsize=256)
def compile_pattern(pattern: str, ignore_case: bool = False) -> "Pattern[str]":
    import regex

    if _repeats(pattern) > limits.PATTERN_REPEATS:  # the library writes each one out, in memory
        raise regex.error(f"its counts demand more than {limits.PATTERN_REPEATS:,} repeats")
    return regex.compile(pattern, regex.IGNORECASE if ignore_case else 0)


def search_seconds(text: str) -> int:
    return limits.PATTERN_SECONDS + len(text) // limits.PATTERN_CHARACTERS_A_SECOND


def _repeats(pattern: str) -> int:
    """About how much longer it would be with each least count written out."""
    groups, last, added = [0], 0, 0
    for token in _TOKEN.finditer(pattern):
        if token[1]:
            more = last * max(int(token[1]) - 1, 0)
            groups[-1] += more
            added += more
        elif token[0] == "(":
            groups.append(0)
        else:
            last = groups.pop() if token[0] == ")" and len(groups) > 1 else 1
            groups[-1] += last
        if added > limits.PATTERN_REPEATS:
            break
    return added
