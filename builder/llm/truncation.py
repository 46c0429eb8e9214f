"""Noticing, by its count of tokens, that an endpoint silently dropped part of a prompt, as Ollama does."""

import re
from collections.abc import Callable
from dataclasses import replace
from math import log2
from secrets import token_hex

from builder.llm.port import Request

SMALLEST_WINDOW = 1_000
# Each takes at least about a token: a few digits, a few signs of Chinese, Japanese or Korean, or a word of any script.
PIECE = re.compile(r"\d{1,4}|[\u3040-\u9fff\uac00-\ud7af]{1,3}|\w[^\s!-@\[-`{-~]{0,15}")


def was_truncated(request: Request, read: int, count: Callable[[Request], int]) -> bool:
    """A count that is too low, or is a window's usual size, is checked by having a longer prompt counted.

    That one begins in a new way, since some endpoints do not count a start that they have cached.
    """
    if read < SMALLEST_WINDOW:
        return False
    least = 0.8 * sum(1 for _ in PIECE.finditer(request.text))
    fills_a_window = abs(read - 2 ** round(log2(read))) <= 8 and read < 4 * least
    if read >= least and not fills_a_window:
        return False
    again = count(replace(request, system=f"{token_hex(4)}\n{request.system}", max_tokens=16))
    return again == read or 0 < again < least
