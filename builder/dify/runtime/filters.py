"""Implements conditions, tests, and filters on text and lists. A filter that names another is given its function."""

import json
import re
import textwrap
from typing import Any

from builder.dify.runtime.comparing import (
    composed,
    contains,
    distinct_places,
    equal,
    folded,
    ordered,
    sort_order,
)
from builder.dify.runtime.values import (
    Undefined,
    as_text,
    calculate,
    do_fixed,
    filled,
    find,
    is_empty,
    known,
    need_list,
    need_number,
    need_text,
    need_whole,
    or_null,
    read_json,
    tidy_all,
    total,
    wrong_type,
)


def do_title(value: Any) -> str:
    parts = re.findall(r"\w[\w'’]*|\W+", need_text(value))
    return "".join([part.capitalize() for part in parts])


def do_replace(value: Any, old: Any, new: Any, count: int = -1) -> str:
    return need_text(value).replace(need_text(old), need_text(new), need_whole(count))


def do_repeat(value: Any, times: int) -> str:
    return need_text(value) * need_whole(times)


def do_zfill(value: Any, width: int) -> str:
    return need_text(value).zfill(need_whole(width))


def do_indent(value: Any, width: int = 4, first: bool = False) -> str:
    head, newline, rest = ("", "", need_text(value)) if first else need_text(value).partition("\n")
    return head + newline + textwrap.indent(rest, " " * need_whole(width))


def do_format(value: Any, *values: Any) -> str:
    text, left = "", list(values)
    for piece, places, kind in re.findall(r"([^%]+|%[-+0 ]?[0-9]{0,3}(?:\.([0-9]{1,2}))?(.?))", need_text(value)):
        if not piece.startswith("%") or kind == "%":
            text += kind or piece
        elif kind not in ("s", "d", "f") or not left:
            wrong_type("one value for each %s, %d or %f", value)
        else:
            item = do_fixed(left.pop(0), int(places or 6)) if kind == "f" else left.pop(0)
            text += piece % (as_text(item) if kind == "s" else need_number(item))
    return text


def do_regex_replace(value: Any, pattern: str, replacement: str = "", ignore_case: bool = False) -> str:
    flags = re.IGNORECASE if ignore_case else 0
    return re.sub(need_text(pattern), need_text(replacement), need_text(value), flags=flags)


def do_regex_find_all(value: Any, pattern: str, ignore_case: bool = False) -> list[Any]:
    return [
        match.groupdict() or (list(match.groups()) if len(match.groups()) > 1 else match[len(match.groups())])
        for match in re.finditer(need_text(pattern), need_text(value), re.IGNORECASE if ignore_case else 0)
    ]


def do_regex_test(value: Any, pattern: str, ignore_case: bool = False) -> bool:
    return value is not None and bool(
        re.search(need_text(pattern), need_text(value), re.IGNORECASE if ignore_case else 0)
    )


def do_to_json(value: Any, indent: int | None = None) -> str:
    width = None if indent is None else min(need_whole(indent), 16)
    return json.dumps(tidy_all(value), ensure_ascii=False, indent=width)


def do_from_json(value: Any) -> Any:
    return read_json(need_text(value))


def do_as_prompt(value: Any) -> str:
    if value is None or value == []:
        return ""
    is_json = isinstance(value, dict) or (isinstance(value, list) and all(isinstance(item, str) for item in value))
    return json.dumps(value, ensure_ascii=False) if is_json else str(value)


def do_as_markdown(value: Any) -> str:
    if isinstance(value, list):
        return "\n".join([f"- {item}" for item in value])
    return json.dumps(value, ensure_ascii=False, indent=2) if isinstance(value, dict) else do_as_prompt(value)


def in_order(left: Any, op: str, right: Any) -> bool:
    if isinstance(left, str) and isinstance(right, str) and (is_empty(left) or is_empty(right)):
        return False
    return None not in (left, right) and ordered(left, op, right)


def starts_with(left: Any, right: Any) -> bool:
    return None not in (left, right) and composed(left).startswith(composed(right))


def ends_with(left: Any, right: Any) -> bool:
    return None not in (left, right) and composed(left).endswith(composed(right))


def matches(text: Any, pattern: Any, ignore_case: bool = False) -> bool:
    return None not in (text, pattern) and do_regex_test(composed(text), composed(pattern), ignore_case)


def strictly(left: Any, op: str, right: Any) -> bool:
    """Compares as Dify does, without converting either side."""

    def typed(value: Any, *types: type) -> Any:
        return value if isinstance(value, types) else wrong_type("another type of value", value)

    def truth(value: Any) -> bool:
        is_truth = typed(value, str, int) in ("true", "1", 1, "false", "0", 0)
        return value in ("true", "1", 1) if is_truth else wrong_type("true or false", value)

    if op.startswith("not "):
        return not strictly(left, op[4:], right)
    if op == "empty":
        return not left
    if left is None or (not left and op[0] not in "=!<>"):
        return False
    if op in ("==", "!="):
        types = (str,) if isinstance(right, (str, bool)) else (int, float)
        return bool(left is truth(right) if isinstance(left, bool) else typed(left, *types) == right) == (op == "==")
    if op[0] in "<>":
        a, b = typed(left, int, float), need_number(right)
        return bool(op.endswith("=") if a == b else a < b if op[0] == "<" else a > b)
    if op == "in":
        return strictly(need_list(right), "contains", left)
    if op != "contains":
        text, part = typed(left, str), typed(right, str)
        return bool(text.startswith(part) if op == "starts with" else text.endswith(part))
    if isinstance(left, list):
        return (truth(right) if all(isinstance(item, bool) for item in left) else right) in left
    return str(right) in typed(left, str)


def is_defined(value: Any) -> bool:
    return not isinstance(value, Undefined)


def is_undefined(value: Any) -> bool:
    return isinstance(value, Undefined)


def is_in(value: Any, whole: Any) -> bool:
    return contains(whole, value)


def field_of(item: Any, name: Any) -> Any:
    found = find(item, name)
    if isinstance(found, Undefined) and isinstance(name, str):
        return find(item, *[int(key) if key.isdecimal() else key for key in name.split(".")])
    return found


def attributes(items: Any, attribute: Any) -> list[Any]:
    return need_list(items) if attribute is None else do_column(items, attribute)


def do_default(value: Any, fallback: Any = "", boolean: bool = False) -> Any:
    return fallback if or_null(value) is None or (boolean and not value) else value


def do_list(value: Any) -> list[Any]:
    return [] if value is None else list(value) if isinstance(value, (str, dict)) else need_list(value)


def do_first(value: Any) -> Any:
    return (do_list(value) or [None])[0]


def do_column(rows: Any, name: Any) -> list[Any]:
    return [known(field_of(row, name)) for row in need_list(rows)]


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


def do_get(value: Any, key: Any, default: Any = None) -> Any:
    found = find(value, key)
    return default if isinstance(found, Undefined) else found


def do_index(items: Any, item: Any) -> int | None:
    return next((at for at, held in enumerate(need_list(items)) if equal(held, item)), None)


def do_file_info(file: Any) -> dict[str, Any]:
    """Returns a file's details, which are all that Dify gives to code."""
    names = ("filename", "extension", "size", "mime_type", "type")
    return {"name": file["filename"], **{name: file[name] for name in names}}
