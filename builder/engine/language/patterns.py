"""Regular expressions under a time limit, so that a bad one fails its step and holds up nothing else."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import TYPE_CHECKING

from builder.engine.faults import StepError
from builder.engine.language.values import check_list_size, check_text_size
from builder.files.cells import quoted
from contract.limits import PATTERN_SECONDS
from contract.shape import Json

if TYPE_CHECKING:
    from regex import Match, Pattern


def matches(text: str, pattern: str, ignore_case: bool = False) -> bool:
    with _limited(pattern, ignore_case) as compiled:
        return compiled.search(text, timeout=PATTERN_SECONDS, concurrent=True) is not None


def find_all(text: str, pattern: str, ignore_case: bool = False) -> list[Json]:
    """Each match: its text, its one group, an object of its named groups, or a list of its several groups."""
    found: list[Json] = []
    with _limited(pattern, ignore_case) as compiled:
        for match in compiled.finditer(text, timeout=PATTERN_SECONDS, concurrent=True):
            found.append(_captured(match))
            check_list_size(len(found))
    return found


def replace(text: str, pattern: str, replacement: str, ignore_case: bool = False) -> str:
    size = len(text)

    def expand(match: "Match[str]") -> str:
        nonlocal size
        piece = match.expand(replacement)
        size += len(piece) - len(match[0])
        check_text_size(size)
        return piece

    with _limited(pattern, ignore_case) as compiled:
        return compiled.sub(expand, text, timeout=PATTERN_SECONDS, concurrent=True)


def _captured(match: "Match[str]") -> Json:
    if match.re.groupindex:
        return dict(match.groupdict())
    return list(match.groups()) if match.re.groups > 1 else match[match.re.groups]


@contextmanager
def _limited(pattern: str, ignore_case: bool) -> Iterator["Pattern[str]"]:
    import regex

    try:
        yield _compiled(pattern, ignore_case)
    except TimeoutError:
        message = f"The pattern {quoted(pattern)} took more than {PATTERN_SECONDS} seconds. Make it simpler."
        raise StepError("timeout", message) from None
    except (regex.error, IndexError, RecursionError) as error:
        raise StepError("bad_expression", f"The pattern {quoted(pattern)} cannot be used: {error}.") from None


@lru_cache(maxsize=256)
def _compiled(pattern: str, ignore_case: bool) -> "Pattern[str]":
    import regex

    return regex.compile(pattern, regex.IGNORECASE if ignore_case else 0)
