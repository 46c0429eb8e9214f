"""Recognises rows in the output of a model, a parser, code or a person, by the cells that no other row has."""

import re
from collections.abc import Iterable, Iterator
from typing import TypeAlias

from builder.engine.origins import NONE, ItemIds, ValueOrigin, of_list, of_object, union
from contract.shape import Json

Phrase: TypeAlias = tuple[str, ...]

WORD = re.compile(r"[^\W_]+")
PHRASE_WORDS = 6  # a longer cell is known by its start or its end
SHORTEST_PHRASE = 4  # a shorter phrase, such as `2`, may be there by chance, unless it is under the same name


class RowMatcher:
    def __init__(self, rows: Iterable[tuple[Json, ValueOrigin]]) -> None:
        self._owners: dict[Phrase, ItemIds] = {}
        for row, origin in rows:
            for name, words in _cells(row):
                for phrase in (words[:PHRASE_WORDS], words[-PHRASE_WORDS:], (f"{name}:", *words[:PHRASE_WORDS])):
                    is_own = self._owners.get(phrase, origin.items) == origin.items
                    self._owners[phrase] = origin.items if is_own and words else NONE.items
        self._lengths = set(map(len, self._owners)) - {0}

    def items_in(self, value: Json, *, reliably: bool = False) -> ItemIds:
        """Returns the items whose rows the value quotes. Short phrases count only if no longer one is found."""
        cells = list(_cells(value))
        phrases = {
            phrase
            for _, words in cells
            for length in self._lengths
            for at in range(len(words) - length + 1)
            if self._owners.get(phrase := words[at : at + length])
        }
        reliable = [phrase for phrase in phrases if sum(map(len, phrase)) >= SHORTEST_PHRASE]
        reliable += [phrase for name, words in cells if self._owners.get(phrase := (f"{name}:", *words))]
        return NONE.items.union(*(self._owners[phrase] for phrase in (reliable if reliable or reliably else phrases)))

    def by_element(self, value: Json, otherwise: ValueOrigin) -> ValueOrigin:
        """Gives each element of a list its own origin, if each quotes one row or no row is quoted twice."""
        if isinstance(value, dict):
            return of_object({name: self.by_element(part, otherwise) for name, part in value.items()})
        if isinstance(value, list) and value:
            parts = [ValueOrigin(self.items_in(row) & otherwise.items) for row in value]
            sizes = [len(part.items) for part in parts]
            if all(sizes) and sum(sizes) in (len(parts), len(union(parts).items)):
                return of_list(parts)
        return otherwise


def _cells(value: Json, name: str = "") -> Iterator[tuple[str, Phrase]]:
    """Yields the field name and the words of each cell, at any depth."""
    if isinstance(value, list | dict):
        for key, part in value.items() if isinstance(value, dict) else ((name, part) for part in value):
            yield from _cells(part, key)
    elif not isinstance(value, bool | None):
        yield name, tuple(WORD.findall(str(value).casefold()))
