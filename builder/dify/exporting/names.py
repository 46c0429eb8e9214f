"""Identifiers for nodes and variables."""

import re
from collections.abc import Iterable


class Names:
    """Hands out identifiers, each once."""

    def __init__(self, taken: Iterable[str] = (), longest: int = 26) -> None:
        self._taken, self._longest = set(taken), longest

    def fresh(self, wish: str) -> str:
        word = re.sub(r"^(?=\d|$)", "v", re.sub(r"\W+", "_", wish, flags=re.ASCII))[: self._longest]
        name, number = word, 1
        while name in self._taken:
            number += 1
            name = f"{word}_{number}"
        self._taken.add(name)
        return name
