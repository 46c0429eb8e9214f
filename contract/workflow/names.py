"""Suggests the nearest known name for one that was not found."""

import difflib
from collections.abc import Iterable

MOST_NAMES_SHOWN = 12
LONGEST_NAME = 200


def nearest(name: str, known: Iterable[str]) -> str | None:
    """The known name most like this one, whatever its case, if any is close."""
    by_folded = {candidate.casefold(): candidate for candidate in known}
    close = difflib.get_close_matches(name[:LONGEST_NAME].casefold(), by_folded, n=1)
    return by_folded[close[0]] if close else None


def listing(names: Iterable[str]) -> str:
    every = list(names)
    more = len(every) - MOST_NAMES_SHOWN
    return ", ".join(every[:MOST_NAMES_SHOWN]) + (f" and {more} more" if more > 0 else "")


def hint(name: str, known: Iterable[str]) -> str:
    """A sentence to append, with its leading space: the nearest name, or else the choice."""
    choices = list(known)
    if close := nearest(name, choices):
        return f" Did you mean '{close}'?"
    return f" Choose from: {listing(choices)}." if choices else ""
