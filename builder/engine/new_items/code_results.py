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
    given = list(_parts(inputs, of_object(origins)))
    found = {name: recognised(value, given, everything) for name, value in outputs.items()}
    unknown = [name for name in outputs if found[name] is everything]
    if not unknown or len(everything.items) == 1:
        return of_object(found)

    lists = [(rows, of.parts) for rows, of in given if isinstance(rows, list) and isinstance(of.parts, list)]
    quotes = _Quotes([pair for rows, parts in lists for pair in zip(rows, parts, strict=False)])
    numbers = {name: value for name in unknown if type(value := outputs[name]) is int and len(outputs) > 1}
    used = quotes.items_in([outputs[name] for name in unknown if name not in numbers])
    used |= mixed(origin for origin in found.values() if origin is not everything).items
    used |= mixed(origin for _, origin in given if origin.parts is None).items
    if used and used != everything.items:
        with suppress(StepError):
            again = call({name: _only(used, value, origins[name]) for name, value in inputs.items()})
            same = [name for name in outputs if again[name] == outputs[name]]
            left_out = len(everything.items - used)
            counts = [name for name, number in numbers.items() if same and again[name] == number - left_out]
            found |= {name: Origin(used) for name in unknown if name in same or name in counts}
    return of_object(found | {name: quotes.divided(outputs[name], found[name].items) for name in unknown})


def _parts(value: Json, origin: Origin) -> Iterator[tuple[Json, Origin]]:
    """Objects are opened, down to their lists."""
    if isinstance(value, dict) and isinstance(origin.parts, dict):
        for name, part in origin.parts.items():
            yield from _parts(value.get(name), part)
    else:
        yield value, origin


def _only(items: Items, value: Json, origin: Origin) -> Json:
    if isinstance(value, dict) and isinstance(origin.parts, dict):
        return {name: _only(items, part, origin.field(name)) for name, part in value.items()}
    if isinstance(value, list) and isinstance(origin.parts, list):
        return [row for row, of in zip(value, origin.elements(len(value)), strict=True) if of.items <= items]
    return value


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

    def divided(self, value: Json, items: Items) -> Origin:
        """Row by row, where a list quotes each of the items once."""
        if isinstance(value, dict):
            return of_object({name: self.divided(part, items) for name, part in value.items()})
        if isinstance(value, list):
            parts = [Origin(self.items_in(row)) for row in value]
            sizes = [len(part.items) for part in parts]
            if all(sizes) and sum(sizes) == len(items) and mixed(parts).items == items:
                return of_list(parts)
        return Origin(items)


def _cells(value: Json) -> Iterator[Phrase]:
    """The words of each, at any depth."""
    if isinstance(value, list | dict):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _cells(part)
    elif not isinstance(value, bool | None):
        yield tuple(WORD.findall(str(value).casefold()))
