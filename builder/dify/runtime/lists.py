"""The filters on lists and objects. Where a template names a filter or a test, these are given its function."""

from typing import Any

from builder.dify.runtime.comparing import distinct_places, equal, folded, sort_order
from builder.dify.runtime.conditions import is_defined, is_undefined
from builder.dify.runtime.values import (
    Missing,
    as_text,
    calculate,
    filled,
    find,
    known,
    need_list,
    need_object,
    need_text,
    need_whole,
    or_null,
    total,
    wrong_type,
)


def field_of(item: Any, name: Any) -> Any:
    found = find(item, name)
    if isinstance(found, Missing) and isinstance(name, str):
        return find(item, *[int(key) if key.isdecimal() else key for key in name.split(".")])
    return found


def attributes(items: Any, attribute: Any) -> list[Any]:
    return need_list(items) if attribute is None else do_column(items, attribute)


def do_default(value: Any, fallback: Any = "", boolean: bool = False) -> Any:
    return fallback if or_null(value) is None or (boolean and not value) else value


def do_length(value: Any) -> int:
    return len(value if isinstance(value, (list, dict)) else as_text(value))


def do_list(value: Any) -> list[Any]:
    return [] if value is None else list(value) if isinstance(value, (str, dict)) else need_list(value)


def do_first(value: Any) -> Any:
    return (do_list(value) or [None])[0]


def do_last(value: Any) -> Any:
    return (do_list(value) or [None])[-1]


def do_reverse(value: Any) -> Any:
    return (value if isinstance(value, str) else need_list(value))[::-1]


def do_column(rows: Any, name: Any) -> list[Any]:
    return [known(field_of(row, name)) for row in need_list(rows)]


def do_to_object(rows: Any, key: Any = 0, value: Any = 1) -> dict[str, Any]:
    return dict(zip(map(need_text, do_column(rows, key)), do_column(rows, value), strict=True))


def do_unique(items: Any, ignore_case: bool = False, attribute: Any = None) -> list[Any]:
    values = attributes(items, attribute)
    return [items[at] for at in distinct_places(folded(values) if ignore_case else values, attribute is not None)]


def do_sort(items: Any, reverse: bool = False, case_sensitive: bool = False, attribute: Any = None) -> list[Any]:
    return [items[at] for at in sort_order(attributes(items, attribute), bool(reverse), not case_sensitive)]


def do_join(items: Any, separator: Any = "", attribute: Any = None) -> str:
    return as_text(separator).join(map(as_text, attributes(items, attribute)))


def do_sum(items: Any, attribute: Any = None) -> Any:
    return total(attributes(items, attribute))


def do_average(items: Any, attribute: Any = None) -> Any:
    values = filled(attributes(items, attribute))
    return calculate(total(values), "/", len(values)) if values else None


def do_min(items: Any, attribute: Any = None) -> Any:
    values = attributes(items, attribute)
    return items[sort_order(values)[0]] if filled(values) else None


def do_max(items: Any, attribute: Any = None) -> Any:
    values = attributes(items, attribute)
    return items[sort_order(values, True)[0]] if filled(values) else None


def do_map(items: Any, *filter_and_arguments: Any, **named: Any) -> list[Any]:
    if filter_and_arguments:
        function = filter_and_arguments[0]
        return [function(item, *filter_and_arguments[1:], **named) for item in need_list(items)]
    if "default" in named:
        return [do_default(field_of(item, named["attribute"]), named["default"]) for item in need_list(items)]
    return do_column(items, named["attribute"])


def passes(value: Any, test: Any = bool, *arguments: Any) -> bool:
    return bool(test(value if test is is_defined or test is is_undefined else known(value), *arguments))


def do_select(items: Any, *test: Any) -> list[Any]:
    return [item for item in need_list(items) if passes(item, *test)]


def do_reject(items: Any, *test: Any) -> list[Any]:
    return [item for item in need_list(items) if not passes(item, *test)]


def do_selectattr(rows: Any, name: Any, *test: Any) -> list[Any]:
    return [row for row in need_list(rows) if passes(field_of(row, name), *test)]


def do_rejectattr(rows: Any, name: Any, *test: Any) -> list[Any]:
    return [row for row in need_list(rows) if not passes(field_of(row, name), *test)]


def do_flatten(items: Any) -> list[Any]:
    return [item for part in need_list(items) for item in (part if isinstance(part, list) else [part])]


def do_batch(items: Any, size: int) -> list[Any]:
    size = need_whole(size) if need_whole(size) > 0 else wrong_type("a size of at least 1", size)
    return [items[start : start + size] for start in range(0, len(need_list(items)), size)]


def do_keys(value: Any) -> list[Any]:
    return list(need_object(value))


def do_values(value: Any) -> list[Any]:
    return list(need_object(value).values())


def do_items(value: Any) -> list[Any]:
    return [[key, item] for key, item in need_object(value).items()]


def do_get(value: Any, key: Any, default: Any = None) -> Any:
    found = find(value, key)
    return default if isinstance(found, Missing) else found


def do_merge(value: Any, other: Any) -> dict[str, Any]:
    return {**need_object(value), **need_object(other)}


def do_index(items: Any, item: Any) -> int | None:
    return next((at for at, held in enumerate(need_list(items)) if equal(held, item)), None)


def do_file_info(file: Any) -> dict[str, Any]:
    """Dify describes a file to code, and does not give its content."""
    names = ("filename", "extension", "size", "mime_type", "type")
    return {"name": file["filename"], **{name: file[name] for name in names}}
