"""Helpers for wording messages: counts, lists, and suggestions for a name that was not found."""

import difflib
from collections.abc import Container, Iterable

OPERATOR_LABELS = {
    "==": "is", "!=": "is not", ">": "is over", ">=": "is at least", "<": "is under", "<=": "is at most",
    "not contains": "does not contain", "in": "is one of", "not in": "is none of",
    "empty": "is empty", "not empty": "is not empty",
}  # fmt: skip
"""An operator that is not listed reads as it is written."""
TRIGGER_LABELS = {
    "form": "the form", "webhook": "the webhook", "schedule": "the schedule", "api_key": "an API key",
    "chat": "a chat message", "person": "a person", "command_line": "the command line", "rerun": "a rerun",
    "notification": "a notification rule",
}  # fmt: skip
SAMPLES_REQUEST = "Make up sample inputs"
MOST_NAMES_SHOWN = 12
LONGEST_NAME = 200


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"


def nearest(name: str, known: Iterable[str]) -> str | None:
    """The known name most like this one, whatever its case, if any is close."""
    by_folded = {candidate.casefold(): candidate for candidate in known}
    close = difflib.get_close_matches(name[:LONGEST_NAME].casefold(), by_folded, n=1)
    return by_folded[close[0]] if close else None


def unused_name(stem: str, taken: Container[str]) -> str:
    """The first of `stem`, `stem_2`, `stem_3` and so on that is not taken."""
    name, number = stem, 1
    while name in taken:
        number += 1
        name = f"{stem}_{number}"
    return name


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
