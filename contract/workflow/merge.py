"""The three-way merge of workflows: a change that was made from an earlier revision, put onto the present one."""

import json
from collections import Counter
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any

from contract.errors import BadInput
from contract.shape import Shape, jsonable
from contract.wording import listing
from contract.workflow.definition import Workflow
from contract.workflow.examples import Example
from contract.workflow.renaming import renamed, renames
from contract.workflow.validate import new_problems

ABSENT: Any = object()


class MergeConflict(BadInput):
    """Two changes that cannot both hold."""


def merge(base: Workflow, mine: Workflow, theirs: Workflow, *, overwrite: bool = False) -> Workflow:
    """Both changes to `base`. Where they cannot both hold it raises `MergeConflict`, or with `overwrite` takes mine."""
    if _same(base, mine) or _same(base, theirs):
        return theirs if _same(base, mine) else mine
    my_renames, their_renames = renames(base, mine), renames(base, theirs)
    rivals = [r for r in their_renames if any(r != one and r._replace(new=one.new) == one for one in my_renames)]
    if rivals and not overwrite:
        raise MergeConflict(f"Both rename “{rivals[0].old}”.")
    theirs = renamed(theirs, [rival._replace(old=rival.new, new=rival.old) for rival in rivals])
    their_renames = [one for one in their_renames if one not in rivals]
    # So what one side adds follows a name that the other has changed.
    base = renamed(base, [*my_renames, *their_renames])
    mine, theirs = renamed(mine, their_renames), renamed(theirs, my_renames)

    merger = _Merger()
    merged: Workflow = merger.value(base, mine, theirs, what="")
    if overwrite:
        return merged
    if merger.clashes:
        raise MergeConflict(f"Both change {listing(dict.fromkeys(merger.clashes))}.")
    not_mine = new_problems(mine, merged) if merged.steps else []
    if not_mine and (problems := [fault for fault in new_problems(theirs, merged) if fault in not_mine]):
        raise MergeConflict(f"Together they would not be sound. {problems[0].describe()}")
    return merged


class _Merger:
    def __init__(self) -> None:
        self.clashes: list[str] = []

    def value(self, base: Any, mine: Any, theirs: Any, *, what: str, field: str = "") -> Any:
        if _same(base, mine):
            return theirs
        if _same(base, theirs) or _same(mine, theirs):
            return mine
        sides = (base, mine, theirs)
        if type(base) is type(mine) is type(theirs):
            if isinstance(base, Shape):
                fields = {
                    name: self.value(*(getattr(side, name) for side in sides), what=_field_of(what, name), field=name)
                    for name in type(base).model_fields
                }
                return base.model_copy(update=fields)
            if isinstance(base, dict):
                name_of = (lambda key: f"the input “{key}”") if what == _field_of("", "inputs") else lambda key: what
                return self._items(base, mine, theirs, name_of)
            if field == "after":
                return [edge for edge in theirs if edge in mine or edge not in base] + [
                    edge for edge in mine if edge not in base and edge not in theirs
                ]
            if field in ("steps", "notes", "examples"):
                old, new, other = (_keyed(field, base, side) for side in sides)
                known = {**new, **other, **old}
                return list(self._items(old, new, other, lambda key: _name(field, key, known[key])).values())
        self.clashes.append(what)
        return mine

    def _items(
        self, base: Mapping[Any, Any], mine: Mapping[Any, Any], theirs: Mapping[Any, Any], name_of: Callable[[Any], str]
    ) -> dict[Any, Any]:
        """In their order with my additions in their places; the other way round if I changed the order."""
        moved = [key for key in mine if key in base] != [key for key in base if key in mine]
        leading, other = (mine, theirs) if moved else (theirs, mine)
        order = list(leading)
        for place, key in enumerate(other):
            if key not in leading:
                order.insert(place, key)
        merged = {
            key: self.value(*(side.get(key, ABSENT) for side in (base, mine, theirs)), what=name_of(key))
            for key in order
        }
        return {key: item for key, item in merged.items() if item is not ABSENT}


def _same(a: object, b: object) -> bool:
    """Stricter than `==`, as the hash is: 1, 1.0 and true differ, and so does the order of keys."""
    return a is b or (a == b and json.dumps(jsonable(a)) == json.dumps(jsonable(b)))


def _keyed(field: str, base: Sequence[Any], side: Sequence[Any]) -> dict[tuple[Hashable, int], Any]:
    """The items by their key and which use of it this is, since a broken file may use an id twice."""
    uses: Counter[Hashable] = Counter()
    keyed = {}
    keys = _example_keys(base, side) if field == "examples" else [item.id for item in side]
    for key, item in zip(keys, side, strict=True):
        uses[key] += 1
        keyed[key, uses[key]] = item
    return keyed


def _example_keys(base: Sequence[Example], side: Sequence[Example]) -> list[Hashable]:
    """An example has no id. One that `base` has is keyed by its place there, and a new one by its content."""
    alike: list[Callable[[Example, Example], bool]] = [
        Example.__eq__,
        lambda a, b: a.same_inputs(b) and a.name == b.name,
        lambda a, b: bool(a.name) and a.name == b.name,
        Example.same_inputs,
    ]
    places: dict[int, int] = {}
    free = list(range(len(base)))
    for is_alike in alike:
        for place, example in enumerate(side):
            matching = (n for n in free if is_alike(base[n], example))
            if place not in places and (found := next(matching, None)) is not None:
                places[place] = found
                free.remove(found)
    return [places[place] if place in places else json.dumps(jsonable(example)) for place, example in enumerate(side)]


def _name(field: str, key: tuple[Hashable, int], item: Any) -> str:
    if field == "examples":
        return f"example {key[0] + 1}" if isinstance(key[0], int) and not item.name else f"the example “{item.name}”"
    return "the same note" if field == "notes" else f"“{item.title or item.id}”"


def _field_of(owner: str, field: str) -> str:
    return f"the {field.replace('_', ' ')} of {owner or 'the workflow'}"
