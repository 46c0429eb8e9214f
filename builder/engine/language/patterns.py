"""Runs regular expressions under a time limit, so that a slow one fails its step and blocks nothing else."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from builder.engine.errors import StepError
from builder.engine.language.values import check_list_size, check_text_size
from builder.files.values import quoted
from contract.shape import Json
from contract.workflow.patterns import compile_pattern, search_seconds

if TYPE_CHECKING:
    from regex import Match, Pattern


def matches(text: str, pattern: str, ignore_case: bool = False) -> bool:
    with _limited(text, pattern, ignore_case) as compiled:
        return compiled.search(text, timeout=search_seconds(text), concurrent=True) is not None


def find_all(text: str, pattern: str, ignore_case: bool = False) -> list[Json]:
    """Returns each match as its text, its only group, an object of its named groups, or a list of its groups."""
    found: list[Json] = []
    beyond = 0  # characters that groups captured outside their match, as a lookahead can
    with _limited(text, pattern, ignore_case) as compiled:
        for match in compiled.finditer(text, timeout=search_seconds(text), concurrent=True):
            found.append(_captured(match))
            check_list_size(len(found))
            if compiled.groups:
                beyond += max(0, max(map(len, match.groups(""))) - len(match[0]))
                check_text_size(beyond)
    return found


def replace(text: str, pattern: str, replacement: str, ignore_case: bool = False) -> str:
    size = len(text)

    def expand(match: "Match[str]") -> str:
        nonlocal size
        piece = match.expand(replacement)
        size += len(piece) - len(match[0])
        check_text_size(size)
        return piece

    with _limited(text, pattern, ignore_case) as compiled:
        return compiled.sub(expand, text, timeout=search_seconds(text), concurrent=True)


def _captured(match: "Match[str]") -> Json:
    if match.re.groupindex:
        return dict(match.groupdict())
    return list(match.groups()) if match.re.groups > 1 else match[match.re.groups]


@contextmanager
def _limited(text: str, pattern: str, ignore_case: bool) -> Iterator["Pattern[str]"]:
    import regex

    try:
        yield compile_pattern(pattern, ignore_case)
    except TimeoutError:
        message = f"The pattern {quoted(pattern)} took more than {search_seconds(text)} seconds. Make it simpler."
        raise StepError("timeout", message) from None
    except (regex.error, IndexError, RecursionError) as error:
        raise StepError("bad_expression", f"The pattern {quoted(pattern)} cannot be used: {error}.") from None
