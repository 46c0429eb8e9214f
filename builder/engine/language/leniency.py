"""The scope of a lenient step. It travels with the names, so every way of evaluating a template honours it."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

from contract.shape import Json

_MARK = "<lenient>"  # no template can spell this name


@dataclass(frozen=True, slots=True, eq=False)
class Lenient(Mapping[str, Json]):
    """`hidden` are steps that are not upstream. Whether they have run yet is chance, so they never have."""

    names: Mapping[str, Json]
    hidden: Collection[str] = ()

    def __getitem__(self, name: str) -> Json:
        if name in self.hidden:
            raise KeyError(name)
        return True if name == _MARK else self.names[name]

    def __iter__(self) -> Iterator[str]:
        return (name for name in self.names if name not in self.hidden)

    def __len__(self) -> int:
        return sum(1 for _ in self)


def is_lenient(scope: Mapping[str, Json]) -> bool:
    return _MARK in scope
