"""Defines the filters on lists and objects."""

from contextlib import suppress
from operator import itemgetter
from typing import Any

from builder.engine.language import comparing, values
from builder.engine.language.filters.registry import FILTERS, TESTS
from builder.engine.language.values import (
    Missing,
    find,
    known,
    need_list,
    need_object,
    need_text,
    need_whole,
    wrong_type,
)
from builder.files.values import as_text
from contract.shape import Json, JsonObject


def field_of(item: Json, name: Json) -> Any:
    """Looks up a field by its name, or else by a dotted path. Returns Missing if it is not there."""
    found = find(item, name)
    if isinstance(found, Missing) and isinstance(name, str):
        return find(item, *(int(key) if key.isdecimal() else key for key in name.split(".")))
    return found


def _keys(items: Json, attribute: Json) -> list[Json]:
    return need_list(items) if attribute is None else do_column(items, attribute)


@FILTERS.add("default", "d")
def do_default(value: Json | Missing, fallback: Json = "", boolean: bool = False) -> Json:
    """The fallback for what is missing or null; with `boolean`, also for "", 0, false and an empty list."""
    return fallback if value is None or isinstance(value, Missing) or (boolean and not value) else value


@FILTERS.add("length", "count")
def do_length(value: Json) -> int:
    """The number of items, fields or characters; 0 for null."""
    return len(value) if isinstance(value, (list, tuple, dict)) else len(as_text(value))


@FILTERS.add("list")
def do_list(value: Json) -> list[Json]:
    """A list's items, an object's keys or a text's characters; none for null."""
    if value is None:
        return []
    if isinstance(value, str):
        values.check_list_size(len(value))
    return list(value) if isinstance(value, str | dict) else need_list(value)


@FILTERS.add("first")
def do_first(value: Json) -> Json:
    """The first item or character, or null."""
    return next(iter(value if isinstance(value, str) else do_list(value)), None)


@FILTERS.add("last")
def do_last(value: Json) -> Json:
    """The last item or character, or null."""
    return next(reversed(value if isinstance(value, str) else do_list(value)), None)


@FILTERS.add("reverse", keeps_null=True)
def do_reverse(value: Json) -> Json:
    """A list or a text, backwards."""
    return value[::-1] if isinstance(value, str) else need_list(value)[::-1]


@FILTERS.add("column")
def do_column(rows: Json, name: Json) -> list[Json]:
    """One field of each row, as a list."""
    if isinstance(name, str):
        with suppress(KeyError, TypeError):
            return list(map(itemgetter(name), need_list(rows)))
    return [known(field_of(row, name)) for row in need_list(rows)]


@FILTERS.add("to_object")
def do_to_object(rows: Json, key: Json = 0, value: Json = 1) -> JsonObject:
    """An object from a key column and a value column, or from pairs; the last of equal keys wins."""
    return dict(zip(map(need_text, do_column(rows, key)), do_column(rows, value), strict=True))


@FILTERS.add("unique")
def do_unique(items: Json, ignore_case: bool = False, attribute: Json = None) -> list[Json]:
    """The first of each, in order, and every row whose `attribute` is blank. Case counts unless `ignore_case`."""
    listed, found = need_list(items), comparing.keys(_keys(items, attribute), bool(ignore_case))
    return [listed[at] for at in comparing.distinct_places(found, keep_blanks=attribute is not None)]


@FILTERS.add("sort")
def do_sort(items: Json, reverse: bool = False, case_sensitive: bool = False, attribute: Json = None) -> list[Json]:
    """In order, by value; ties keep their order and nulls go last."""
    listed, rank = need_list(items), comparing.ranks(_keys(items, attribute), not case_sensitive)
    return [listed[at] for at in comparing.in_order(range(len(listed)), rank, bool(reverse))]


@FILTERS.add("join")
def do_join(items: Json, separator: Json = "", attribute: Json = None) -> str:
    """The items as one text."""
    texts, separator = list(map(as_text, _keys(items, attribute))), as_text(separator)
    values.check_text_size(sum(map(len, texts)) + len(separator) * len(texts))
    return separator.join(texts)


@FILTERS.add("sum")
def do_sum(items: Json, attribute: Json = None) -> Json:
    """The total, skipping nulls; 0 for no items."""
    return values.total(_keys(items, attribute))


@FILTERS.add("average")
def do_average(items: Json, attribute: Json = None) -> Json:
    """The mean, skipping nulls; null for no items."""
    return values.average(_keys(items, attribute))


def _extreme(items: Json, attribute: Json, largest: bool) -> Json:
    best = comparing.extreme_place(_keys(items, attribute), largest)
    return None if best is None else need_list(items)[best]


@FILTERS.add("min")
def do_min(items: Json, attribute: Json = None) -> Json:
    """The smallest item, or the row with the smallest `attribute`, skipping nulls."""
    return _extreme(items, attribute, largest=False)


@FILTERS.add("max")
def do_max(items: Json, attribute: Json = None) -> Json:
    """The largest item, or the row with the largest `attribute`, skipping nulls."""
    return _extreme(items, attribute, largest=True)


@FILTERS.add("map")
def do_map(items: Json, *filter_and_arguments: Any, **named: Any) -> list[Json]:
    """Each item through a filter, as in `map('round', 2)`, or its field, as in `map(attribute='id', default=0)`."""
    if not filter_and_arguments:
        if "attribute" not in named:
            raise wrong_type("a filter's name or attribute= for map", None)
        if "default" in named:
            return [do_default(field_of(item, named["attribute"]), named["default"]) for item in need_list(items)]
        return do_column(items, named["attribute"])
    name, *arguments = filter_and_arguments
    results, size = [], 0
    for item in need_list(items):
        results.append(result := FILTERS[name].apply(item, *arguments, **named))
        size += len(result) if isinstance(result, str | list) else 0
        values.check_text_size(size)
    return results


def passes(value: Any, *test: Any) -> bool:
    if not test:
        return bool(known(value))
    return bool(TESTS[test[0]].apply(value if test[0] in ("defined", "undefined") else known(value), *test[1:]))


def _chosen(items: Json, name: Json, test: tuple[Any, ...], wanted: bool) -> list[Json]:
    return [
        item for item in need_list(items) if passes(item if name is None else field_of(item, name), *test) is wanted
    ]


@FILTERS.add("select")
def do_select(items: Json, *test: Any) -> list[Json]:
    """The items that pass a test, as in `select('>', 0)`; with no test, those that are not empty, 0 or false."""
    return _chosen(items, None, test, wanted=True)


@FILTERS.add("reject")
def do_reject(items: Json, *test: Any) -> list[Json]:
    """The items that `select` leaves out."""
    return _chosen(items, None, test, wanted=False)


@FILTERS.add("selectattr")
def do_selectattr(rows: Json, name: Json, *test: Any) -> list[Json]:
    """The rows whose field passes a test, as in `selectattr('state', '==', 'open')`."""
    return _chosen(rows, name, test, wanted=True)


@FILTERS.add("rejectattr")
def do_rejectattr(rows: Json, name: Json, *test: Any) -> list[Json]:
    """The rows that `selectattr` leaves out."""
    return _chosen(rows, name, test, wanted=False)


@FILTERS.add("flatten")
def do_flatten(items: Json) -> list[Json]:
    """A list of lists as one list."""
    parts = [item if isinstance(item, list) else [item] for item in need_list(items)]
    values.check_list_size(sum(map(len, parts)))
    return [item for part in parts for item in part]


@FILTERS.add("batch")
def do_batch(items: Json, size: int) -> list[Json]:
    """A list cut into lists of at most `size` items."""
    listed, size = need_list(items), need_whole(size)
    if size < 1:
        raise wrong_type("a size of at least 1", size)
    return [listed[start : start + size] for start in range(0, len(listed), size)]


@FILTERS.add("keys")
def do_keys(value: Json) -> list[Json]:
    """An object's keys."""
    return list(need_object(value))


@FILTERS.add("values")
def do_values(value: Json) -> list[Json]:
    """An object's values."""
    return list(need_object(value).values())


@FILTERS.add("items")
def do_items(value: Json) -> list[Json]:
    """An object's [key, value] pairs."""
    return [[key, item] for key, item in need_object(value).items()]


@FILTERS.add("get")
def do_get(value: Json, key: Json, default: Json = None) -> Json:
    """A field or an item that may be missing."""
    found = find(value, key)
    return default if isinstance(found, Missing) else found


@FILTERS.add("merge")
def do_merge(value: Json, other: Json) -> JsonObject:
    """An object with another's fields added."""
    return need_object(value) | need_object(other)


@FILTERS.add("index")
def do_index(items: Json, item: Json) -> int | None:
    """An item's place in a list, counted from 0, or null."""
    return next((at for at, held in enumerate(need_list(items)) if comparing.equal(held, item)), None)
