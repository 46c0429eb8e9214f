"""Implements lazy iterators for rewritten code. It uses loops, since a built-in function cannot call the host."""

import itertools
from typing import Any


class generator:
    def __init__(self, items: Any, values_of: Any) -> None:
        self.items, self.values_of = iter(items), values_of

    def __iter__(self) -> Any:
        return self

    def __next__(self) -> Any:
        for item in self.items:
            for value in self.values_of(item):
                return value
        raise StopIteration


class nested(generator):
    inner: Any = ()

    def __next__(self) -> Any:
        for value in self.inner:
            return value
        for item in self.items:
            for inner in self.values_of(item):
                self.inner = inner
                for value in inner:
                    return value
        raise StopIteration


class lazy_zip(generator):
    def __init__(self, *sources: Any, strict: bool = False) -> None:
        self.sources, self.strict = [iter(source) for source in sources], strict

    def __next__(self) -> Any:
        values: list[Any] = []
        for source in self.sources:
            value = next(source, self)
            if value is self:
                if self.strict and (values or [1 for other in self.sources if next(other, self) is not self]):
                    raise ValueError("zip() arguments differ in length")
                raise StopIteration
            values.append(value)
        if not values:
            raise StopIteration
        return tuple(values)


def lazy_enumerate(iterable: Any, start: int = 0) -> Any:
    if isinstance(iterable, generator):
        return lazy_zip(itertools.count(start), iterable)
    return map(lambda place, item: (place, item), itertools.count(start), iterable)


def lazy_reversed(items: Any) -> Any:
    if not isinstance(items, list):
        return iter(reversed(items))
    places = itertools.takewhile(lambda place: place < len(items), range(len(items) - 1, -1, -1))
    return map(lambda place: items[place], places)  # noqa: C417


def lazy_map(function: Any, *sources: Any) -> Any:
    if len(sources) == 1:
        return generator(sources[0], lambda item: [function(item)])
    return generator(lazy_zip(*sources), lambda items: [function(*items)])


def lazy_filter(function: Any, items: Any) -> Any:
    return generator(items, lambda item: [item] if (item if function is None else function(item)) else [])


def keyed(function: Any, items: Any, key: Any, **named: Any) -> Any:
    """Computes the keys first for `sorted`, `min` and `max`, which ask for each key once, in order."""
    items = list(listed(items))
    keys = iter([item if key is None else key(item) for item in items])
    return function(items, key=lambda _: next(keys), **named)


def sort(items: Any, **named: Any) -> Any:
    if not isinstance(items, list):
        return items.sort(**named)
    items[:] = keyed(sorted, items, **named)
    return None


def listed(items: Any) -> Any:
    return [item for item in items] if isinstance(items, generator) else items  # noqa: C416


def first_deciding(items: Any, truth: bool) -> list[Any]:
    """Returns a list of the first item with that truth value, without reading further."""
    for item in items:
        if bool(item) == truth:
            return [item]
    return []


def extend(subject: Any, items: Any) -> Any:
    """Appends items one at a time, since the generator may read what has been added so far."""
    if not isinstance(items, generator) or not isinstance(subject, list):
        return subject.extend(listed(items))
    for item in items:
        subject.append(item)
    return None


def update(subject: Any, items: Any) -> Any:
    if not isinstance(items, generator) or not isinstance(subject, (dict, set)):
        return subject.update(items)
    for item in items:
        subject.update([item])
    return None
