"""Describes which of `only_new`'s items a value was made from.

Within a run, an item is a number. A negative number means that the value may or may not hold that item.
"""

from collections import Counter, defaultdict, deque
from collections.abc import Hashable, Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple, TypeAlias

from contract.shape import Json

ItemIds: TypeAlias = frozenset[int]


class ValueOrigin(NamedTuple):
    """`parts` has the origin of each element or field. If it is None, each is made from all the items."""

    items: ItemIds = frozenset()
    parts: "list[ValueOrigin] | dict[str, ValueOrigin] | None" = None

    def field(self, name: str) -> "ValueOrigin":
        return self.parts.get(name, NONE) if isinstance(self.parts, dict) else ValueOrigin(self.items)

    def elements(self, count: int) -> list["ValueOrigin"]:
        is_known = isinstance(self.parts, list) and len(self.parts) == count
        return list(self.parts) if isinstance(self.parts, list) and is_known else [ValueOrigin(self.items)] * count


NONE = ValueOrigin()


def union(origins: Iterable[ValueOrigin]) -> ValueOrigin:
    sets = {origin.items for origin in origins if origin.items}
    return ValueOrigin(sets.pop() if len(sets) == 1 else frozenset().union(*sets))


def of_list(parts: list[ValueOrigin]) -> ValueOrigin:
    return ValueOrigin(items, parts) if (items := union(parts).items) else NONE


def of_object(parts: Mapping[str, ValueOrigin]) -> ValueOrigin:
    kept = {name: part for name, part in parts.items() if part.items}
    return ValueOrigin(union(kept.values()).items, kept) if kept else NONE


def _old_indexes(before: Sequence[Json], after: Sequence[Json]) -> list[int | None]:
    """Returns the index that each element had before the list was filtered or sorted."""
    indexes: dict[Hashable, deque[int]] = defaultdict(deque)
    for at, value in enumerate(before):
        indexes[_identity(value)].append(at)
    return [found.popleft() if (found := indexes.get(_identity(value))) else None for value in after]


def reordered(before: Sequence[Json], origins: Sequence[ValueOrigin], after: Sequence[Json]) -> list[ValueOrigin]:
    found = _old_indexes(before, after)
    unknown = union(origins) if None in found else NONE
    return [unknown if at is None else origins[at] for at in found]


def with_duplicates(keys: Sequence[Hashable], origins: Sequence[ValueOrigin]) -> list[ValueOrigin]:
    """Adds each row's duplicates to its origin. If they stayed new, the next run would send them."""
    alike: dict[Hashable, list[ValueOrigin]] = defaultdict(list)
    for key, origin in zip(keys, origins, strict=True):
        alike[key].append(origin)
    together = {key: union(each) for key, each in alike.items() if key is not None and len(each) > 1}
    return [together.get(key, origin) for key, origin in zip(keys, origins, strict=True)]


def uncertain(origin: ValueOrigin) -> ValueOrigin:
    return ValueOrigin(frozenset(-abs(item) for item in origin.items))


def possible_items(items: ItemIds) -> ItemIds:
    return frozenset(map(abs, items)) if min(items, default=0) < 0 else items


def after_cut(before: Sequence[ValueOrigin], kept: Sequence[ValueOrigin]) -> list[ValueOrigin]:
    """Marks as uncertain the elements that shared their items with an element that was dropped."""
    dropped = Counter(each.items for each in before if len(each.items) > 1)
    dropped.subtract(each.items for each in kept if len(each.items) > 1)
    unsure = {items: uncertain(ValueOrigin(items)) for items, times in dropped.items() if times > 0}
    return [unsure.get(each.items, each) for each in kept]


def _identity(value: Json) -> Hashable:
    return id(value) if isinstance(value, list | dict) else (value, isinstance(value, bool))


def to_json(origin: ValueOrigin) -> Json:
    if isinstance(origin.parts, dict):
        return {name: to_json(part) for name, part in origin.parts.items()}
    return _to_ranges(origin.items) if origin.parts is None else list(map(to_json, origin.parts))


def from_json(stored: Json) -> ValueOrigin:
    if isinstance(stored, dict):
        return of_object({name: from_json(part) for name, part in stored.items()})
    if isinstance(stored, list):
        return of_list(list(map(from_json, stored)))
    return ValueOrigin(frozenset((stored,)) if isinstance(stored, int) else _from_ranges(str(stored or "")))


def _to_ranges(items: ItemIds) -> Json:
    """Returns `4` or `"0:99 250:250"`."""
    return next(iter(items)) if len(items) == 1 else _ranges_text(items)


@lru_cache(maxsize=4)  # many steps in a row may be made from the same items
def _ranges_text(items: ItemIds) -> str:
    runs = ([item for _, item in run] for _, run in groupby(enumerate(sorted(items)), lambda pair: pair[1] - pair[0]))
    return " ".join(f"{run[0]}:{run[-1]}" for run in runs)


@lru_cache(maxsize=4)
def _from_ranges(text: str) -> ItemIds:
    bounds = (map(int, part.split(":")) for part in text.split())
    return frozenset(item for first, last in bounds for item in range(first, last + 1))
