"""Implements conditions, tests, and filters on text and lists. A filter that names another is given its function."""

import html
import json
import re
import textwrap
from typing import Any
from urllib.parse import quote

from builder.dify.runtime.comparing import (
    composed,
    contains,
    distinct_places,
    equal,
    folded,
    ordered,
    sort_order,
    without_accents,
)
from builder.dify.runtime.numbers import do_fixed
from builder.dify.runtime.values import (
    Missing,
    as_number,
    as_text,
    calculate,
    filled,
    find,
    is_empty,
    known,
    need_list,
    need_number,
    need_object,
    need_text,
    need_whole,
    or_null,
    read_json,
    tidy_all,
    total,
    wrong_type,
)


def do_string(value: Any) -> str:
    return as_text(value)


def do_lower(value: Any) -> str:
    return need_text(value).lower()


def do_upper(value: Any) -> str:
    return need_text(value).upper()


def do_capitalize(value: Any) -> str:
    return need_text(value).capitalize()


def do_title(value: Any) -> str:
    parts = re.findall(r"\w[\w'’]*|\W+", need_text(value))
    return "".join([part.capitalize() for part in parts])


def do_trim(value: Any, characters: str | None = None) -> str:
    return need_text(value).strip(characters)


def do_lstrip(value: Any, characters: str | None = None) -> str:
    return need_text(value).lstrip(characters)


def do_rstrip(value: Any, characters: str | None = None) -> str:
    return need_text(value).rstrip(characters)


def do_squeeze(value: Any) -> str:
    return " ".join(need_text(value).split())


def do_split(value: Any, separator: str | None = None, limit: int = -1) -> list[str]:
    return need_text(value).split(separator, need_whole(limit)) if need_text(value) else []


def do_words(value: Any) -> list[str]:
    return need_text(value).split()


def do_wordcount(value: Any) -> int:
    return len(need_text(value).split())


def do_lines(value: Any) -> list[str]:
    return need_text(value).splitlines()


def do_replace(value: Any, old: Any, new: Any, count: int = -1) -> str:
    return need_text(value).replace(need_text(old), need_text(new), need_whole(count))


def do_repeat(value: Any, times: int) -> str:
    return need_text(value) * need_whole(times)


def do_zfill(value: Any, width: int) -> str:
    return need_text(value).zfill(need_whole(width))


def do_truncate(value: Any, length: int = 255, end: str = "...") -> str:
    text, length = need_text(value), need_whole(length)
    return text if len(text) <= length else (text[: max(length - len(end), 0)] + end)[:length]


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


def do_strip_accents(value: Any) -> str:
    return without_accents(need_text(value))


def do_slug(value: Any) -> str:
    return re.sub(r"[\W_]+", "-", do_strip_accents(value).lower()).strip("-")


def do_regex_replace(value: Any, pattern: str, replacement: str = "", ignore_case: bool = False) -> str:
    flags = re.IGNORECASE if ignore_case else 0
    return re.sub(need_text(pattern), need_text(replacement), need_text(value), flags=flags)


def do_regex_find_all(value: Any, pattern: str, ignore_case: bool = False) -> list[Any]:
    return [
        match.groupdict() or (list(match.groups()) if len(match.groups()) > 1 else match[len(match.groups())])
        for match in re.finditer(need_text(pattern), need_text(value), re.IGNORECASE if ignore_case else 0)
    ]


def do_regex_find(value: Any, pattern: str, ignore_case: bool = False) -> Any:
    return next(iter(do_regex_find_all(value, pattern, ignore_case)), None)


def do_regex_test(value: Any, pattern: str, ignore_case: bool = False) -> bool:
    return value is not None and bool(
        re.search(need_text(pattern), need_text(value), re.IGNORECASE if ignore_case else 0)
    )


def do_urlencode(value: Any) -> str:
    if isinstance(value, dict):
        return "&".join([f"{do_urlencode(key)}={do_urlencode(as_text(item))}" for key, item in value.items()])
    return quote(need_text(value), safe="")


def do_escape(value: Any) -> str:
    return html.escape(as_text(value))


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
    return not isinstance(value, Missing)


def is_undefined(value: Any) -> bool:
    return isinstance(value, Missing)


def is_none(value: Any) -> bool:
    return value is None


def is_true(value: Any) -> bool:
    return value is True


def is_false(value: Any) -> bool:
    return value is False


def is_boolean(value: Any) -> bool:
    return isinstance(value, bool)


def is_number(value: Any) -> bool:
    return type(value) in (int, float)


def is_numeric(value: Any) -> bool:
    return as_number(value) is not None


def is_integer(value: Any) -> bool:
    return is_number(value) and value == int(value)


def is_string(value: Any) -> bool:
    return isinstance(value, str)


def is_list(value: Any) -> bool:
    return isinstance(value, list)


def is_mapping(value: Any) -> bool:
    return isinstance(value, dict)


def is_odd(value: Any) -> bool:
    return need_whole(value) % 2 == 1


def is_even(value: Any) -> bool:
    return need_whole(value) % 2 == 0


def is_divisibleby(value: Any, by: Any) -> bool:
    return not calculate(value, "%", by)


def is_eq(value: Any, other: Any) -> bool:
    return equal(value, other)


def is_ne(value: Any, other: Any) -> bool:
    return not equal(value, other)


def is_lt(value: Any, other: Any) -> bool:
    return ordered(value, "<", other)


def is_le(value: Any, other: Any) -> bool:
    return ordered(value, "<=", other)


def is_gt(value: Any, other: Any) -> bool:
    return ordered(value, ">", other)


def is_ge(value: Any, other: Any) -> bool:
    return ordered(value, ">=", other)


def is_in(value: Any, whole: Any) -> bool:
    return contains(whole, value)


def is_containing(value: Any, part: Any) -> bool:
    return contains(value, part)


def is_startingwith(value: Any, text: Any) -> bool:
    return composed(value).startswith(tuple(map(composed, text if isinstance(text, list) else [text])))


def is_endingwith(value: Any, text: Any) -> bool:
    return composed(value).endswith(tuple(map(composed, text if isinstance(text, list) else [text])))


def is_matching(value: Any, pattern: Any) -> bool:
    return do_regex_test(value, pattern)


def is_digits(value: Any) -> bool:
    return need_text(value).isdecimal()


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
    """Returns a file's details, which are all that Dify gives to code."""
    names = ("filename", "extension", "size", "mime_type", "type")
    return {"name": file["filename"], **{name: file[name] for name in names}}
