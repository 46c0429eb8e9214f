"""Runs patterns with `re`, and implements the filters that are given the function of a filter or test."""

import re
from typing import Any

from builder.engine.language.filters.lists import do_default, field_of
from builder.engine.language.values import Missing, known, need_list


def matches(text: str, pattern: str, ignore_case: bool = False) -> bool:
    return bool(re.search(pattern, text, re.IGNORECASE if ignore_case else 0))


def find_all(text: str, pattern: str, ignore_case: bool = False) -> list[Any]:
    return [
        match.groupdict() or (list(match.groups()) if len(match.groups()) > 1 else match[len(match.groups())])
        for match in re.finditer(pattern, text, re.IGNORECASE if ignore_case else 0)
    ]


def replace(text: str, pattern: str, replacement: str, ignore_case: bool = False) -> str:
    return re.sub(pattern, replacement, text, flags=re.IGNORECASE if ignore_case else 0)


def is_defined(value: Any) -> bool:
    return not isinstance(value, Missing)


def is_undefined(value: Any) -> bool:
    return isinstance(value, Missing)


def do_column(rows: Any, name: Any) -> list[Any]:
    return [known(field_of(row, name)) for row in need_list(rows)]


def do_map(items: Any, *filter_and_arguments: Any, **named: Any) -> list[Any]:
    if filter_and_arguments:
        function = filter_and_arguments[0]
        return [function(item, *filter_and_arguments[1:], **named) for item in need_list(items)]
    if "default" in named:
        return [do_default(field_of(item, named["attribute"]), named["default"]) for item in need_list(items)]
    return do_column(items, named["attribute"])


def passes(value: Any, test: Any = bool, *arguments: Any) -> bool:
    return bool(test(value if test is is_defined or test is is_undefined else known(value), *arguments))


def do_file_info(file: Any) -> dict[str, Any]:
    """Returns a file's details, which are all that Dify gives to code."""
    names = ("filename", "extension", "size", "mime_type", "type")
    return {"name": file["filename"], **{name: file[name] for name in names}}
