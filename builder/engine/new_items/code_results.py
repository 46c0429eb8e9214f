"""Follows new items through code that reshapes its rows.

The rows that its result quotes are a guess at those that it used. The guess stands if those alone give the same result.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from typing import TypeAlias

from builder.engine.faults import StepError
from builder.engine.new_items.origins import NONE, Items, Origin, mixed, of_list, of_object, recognised
from contract.shape import Json, JsonObject

Phrase: TypeAlias = tuple[str, ...]

WORD = re.compile(r"[^\W_]+")
PHRASE_WORDS = 6  # a longer cell is known by its start or its end
TELLING_CHARACTERS = 4  # a shorter phrase, such as `2`, may be there by chance


def origin_of(
    outputs: JsonObject, inputs: JsonObject, origins: Mapping[str, Origin], call: Callable[[JsonObject], JsonObject]
) -> Origin:
    """`call` runs the code again, which changes nothing."""
    everything = mixed(origins.values())
    given = [(inputs[name], origins[name]) for name in inputs]
    found = {name: recognised(value, given, everything) for name, value in outputs.items()}
    lists = {
        name: list(zip(rows, origins[name].elements(len(rows)), strict=True))
        for name, rows in inputs.items()
        if isinstance(rows, list) and isinstance(origins[name].parts, list)
    }
    unknown = [name for name in outputs if found[name] is everything]
    if not (unknown and lists) or len(everything.items) == 1:
        return of_object(found)

    quotes = _Quotes([pair for pairs in lists.values() for pair in pairs])
    numbers = {name: value for name in unknown if type(value := outputs[name]) is int and len(outputs) > 1}
    used = quotes.items_in([outputs[name] for name in unknown if name not in numbers])
    used |= mixed(origin for origin in found.values() if origin is not everything).items
    used |= mixed(origin for name, origin in origins.items() if name not in lists).items
    if used and used != everything.items:
        fewer: JsonObject = {name: [row for row, of in pairs if of.items <= used] for name, pairs in lists.items()}
        with suppress(StepError):
            again, left_out = call(inputs | fewer), len(everything.items - used)
            same = [name for name in outputs if again[name] == outputs[name]]
            counts = [name for name, number in numbers.items() if same and again[name] == number - left_out]
            found |= {name: Origin(used) for name in unknown if name in same or name in counts}
    for name in unknown:
        if isinstance(rows := outputs[name], list):
            parts = [Origin(quotes.items_in(row)) for row in rows]
            is_divided = all(part.items for part in parts) and sum(len(p.items) for p in parts) == len(
                found[name].items
            )
            if is_divided and mixed(parts).items == found[name].items:
                found[name] = of_list(parts)
    return of_object(found)


class _Quotes:
    """Knows each row by the cells that no other row has."""

    def __init__(self, rows: list[tuple[Json, Origin]]) -> None:
        self._owners: dict[Phrase, Items] = {}
        for row, origin in rows:
            for words in _cells(row):
                for phrase in (words[:PHRASE_WORDS], words[-PHRASE_WORDS:]):
                    is_own = self._owners.get(phrase, origin.items) == origin.items
                    self._owners[phrase] = origin.items if is_own else NONE.items
        self._lengths = set(map(len, self._owners)) - {0}

    def items_in(self, value: Json) -> Items:
        phrases = {
            phrase
            for words in _cells(value)
            for length in self._lengths
            for at in range(len(words) - length + 1)
            if self._owners.get(phrase := words[at : at + length])
        }
        telling = [phrase for phrase in phrases if sum(map(len, phrase)) >= TELLING_CHARACTERS]
        return NONE.items.union(*(self._owners[phrase] for phrase in telling or phrases))


def _cells(value: Json) -> Iterator[Phrase]:
    """The words of each, at any depth."""
    if isinstance(value, list | dict):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _cells(part)
    elif not isinstance(value, bool | None):
        yield tuple(WORD.findall(str(value).casefold()))
