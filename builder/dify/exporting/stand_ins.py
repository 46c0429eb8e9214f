"""What code nodes call in place of the parts of the engine that cannot travel, and what only they need.

This is read as source by `embedding`. It keeps to the standard library, and to the Python that our sandbox runs.
"""

import json
import re
from collections import namedtuple
from collections.abc import Callable
from datetime import datetime, timezone
from typing import Any
from urllib.parse import unquote

from builder.engine.language.values import need_list, need_object, need_text
from builder.engine.steps.http import MARK, _escaped
from builder.engine.steps.knowledge_search import NOTHING
from builder.files.cells import as_text, quoted, tidy

_REPLACED = {
    "builder.engine.language.values": "Missing ORDERINGS text_of",
    "builder.engine.language.filters.registry": "FILTERS TESTS",
    "builder.engine.language.filters.files": "file_info",
    "builder.engine.language.patterns": "matches find_all replace",
    "builder.engine.language.expressions": "evaluate prepare",
    "builder.engine.language.conditions": "prepare_condition",
    "builder.engine.steps.table": "_for_each",
    "builder.files.cells": "read_json",
    "builder.files.dates": "Moment",
    "builder.files.tables": "MissingColumn",
    "contract.files": "is_file file_label labelled",
    "datetime": "UTC",
    "urllib.parse": "urlencode",
    "operator": "itemgetter",
    "io": "StringIO",
}
INSTEAD_OF = {f"{module}.{name}": name for module, names in _REPLACED.items() for name in names.split()} | {
    "dataclasses.replace": "with_fields"
}

ORDERINGS: dict[str, Callable[[Any, Any], Any]] = {
    "<": lambda a, b: a < b,
    "<=": lambda a, b: a <= b,
    ">": lambda a, b: a > b,
    ">=": lambda a, b: a >= b,
}
UTC = timezone.utc  # noqa: UP017  Dify's Python may be 3.10
Moment = namedtuple("Moment", ["at", "has_time"])


FILTERS: dict[str, "Entry"] = {}  # `main` puts in those that it names, as in map('round')
TESTS: dict[str, "Entry"] = {}


class Entry:
    def __init__(self, function: Callable[..., Any], keeps_null: bool) -> None:
        self.function, self.keeps_null = function, keeps_null

    def apply(self, value: Any, /, *arguments: Any, **named: Any) -> Any:
        function = self.function
        return None if value is None and self.keeps_null else function(value, *arguments, **named)


class Missing:
    """What a look-up gives in place of a value."""

    def __init__(self, key: Any, holder: Any = None) -> None:
        self.key = key

    def error(self) -> Exception:
        return ValueError(f"There is no field or item {quoted(self.key)}.")


def MissingColumn(name: str, names: list[str]) -> Exception:
    return ValueError(f"The table has no column {quoted(name)}. It has: {', '.join(names)}.")


# A code node is never given a file's content.


def is_file(value: Any) -> bool:
    return False


def file_label(value: Any) -> str:
    return ""


def file_info(file: dict[str, Any]) -> dict[str, Any]:
    return {
        "name": file["filename"],
        **{key: file[key] for key in ("filename", "extension", "size", "mime_type", "type")},
    }


def labelled(value: Any) -> Any:
    return value


def text_of(value: Any) -> str:
    return as_text(value)


# A table's operations come with their templates as functions of the row.


def evaluate(value: Any, scope: None) -> Any:
    return value


def prepare(function: Any) -> Any:
    return function


def prepare_condition(function: Any) -> Any:
    return function


def _for_each(rows: list[Any], scope: None, work_out: Callable[[Any], Any]) -> list[Any]:
    return [work_out(row) for row in rows]


# Patterns, with `re` in place of `regex`.


def matches(text: str, pattern: str, ignore_case: bool = False) -> bool:
    return re.search(pattern, text, re.IGNORECASE if ignore_case else 0) is not None


def text_matches(text: Any, pattern: Any, ignore_case: bool) -> bool:
    return text is not None and pattern is not None and matches(need_text(text), need_text(pattern), ignore_case)


def find_all(text: str, pattern: str, ignore_case: bool = False) -> list[Any]:
    """Each match: its text, its one group, an object of its named groups, or a list of its several groups."""
    return [
        match.groupdict() or (list(match.groups()) if len(match.groups()) > 1 else match[len(match.groups())])
        for match in re.finditer(pattern, text, re.IGNORECASE if ignore_case else 0)
    ]


def replace(text: str, pattern: str, replacement: str, ignore_case: bool = False) -> str:
    return re.sub(pattern, replacement, text, flags=re.IGNORECASE if ignore_case else 0)


# What our sandbox lacks.


def substituted(pattern: re.Pattern[str], new: Callable[[re.Match[str]], str], text: str) -> str:
    done, at = "", 0
    for match in pattern.finditer(text):
        done, at = done + text[at : match.start()] + new(match), match.end()
    return done + text[at:]


def translated(text: str, table: dict[str, str]) -> str:
    return "".join([table.get(character, character) for character in text])


def moment_text(moment: Any) -> Any:
    return moment.at.isoformat() if moment.has_time else moment.at.date().isoformat()


def urlencode(pairs: list[tuple[str, str]], quote_via: Callable[..., str]) -> str:
    return "&".join([quote_via(name, safe="") + "=" + quote_via(value, safe="") for name, value in pairs])


def itemgetter(key: Any) -> Callable[[Any], Any]:
    return lambda holder: holder[key]


def with_fields(record: Any, **fields: Any) -> Any:
    return record._replace(**fields)


class StringIO:
    def __init__(self, text: str, newline: str) -> None:
        self.lines = re.findall(r"[^\n]*\n|[^\n]+", text)

    def readlines(self) -> list[str]:
        return self.lines


def read_json(text: str) -> Any:
    value = json.loads(text.removeprefix("\ufeff"))
    json.dumps(value, allow_nan=False)
    return value


# What generated code calls.


def unless_null(function: Callable[..., Any], value: Any, /, *arguments: Any, **named: Any) -> Any:
    return None if value is None else function(value, *arguments, **named)


def or_null(value: Any) -> Any:
    return None if isinstance(value, Missing) else value


def tidied(value: Any) -> Any:
    return tidy(value) if isinstance(value, float) else value


def fail(message: str) -> Any:
    raise ValueError(message)


def or_false(test: Callable[[], bool]) -> bool:
    try:
        return test()
    except ValueError:
        return False


def time_now() -> str:
    return datetime.now(UTC).replace(microsecond=0).isoformat()


def loop_at(items: list[Any], at: int) -> dict[str, Any]:
    """What a template reads as `loop`."""
    left = len(items) - at
    fields = {"index": at + 1, "index0": at, "revindex": left, "revindex0": left - 1, "length": len(items)}
    near = {"previtem": items[at - 1] if at else None, "nextitem": items[at + 1] if left > 1 else None}
    return {**fields, **near, "first": at == 0, "last": left == 1}


def json_or(text: Any, otherwise: Any) -> Any:
    """The value that a text spells as JSON, if it does."""
    try:
        return read_json(text) if isinstance(text, str) else otherwise
    except ValueError:
        return otherwise


def list_input(given: Any, default: Any) -> Any:
    """Dify has no input for a list, so it arrives as JSON text."""
    return default if given is None or given == "" else need_list(json_or(given, given))


def any_input(given: Any, default: Any) -> Any:
    if given is None:
        return default
    return json_or(given, given) if isinstance(given, str) and given.lstrip()[:1] in ("[", "{") else given


def settings(**fields: Any) -> Any:
    return namedtuple("Settings", list(fields))(**fields)


def as_rows(data: Any) -> list[Any]:
    return [data] if isinstance(data, dict) else [need_object(row) for row in need_list(data)]


def marked(text: str) -> str:
    """A value that is put into an address, encoded, between two marks."""
    return MARK + _escaped(text) + MARK


def address(text: str, query: str, is_path: bool) -> str:
    """A value that begins an address is taken as it is."""
    text = text.strip()
    if text.startswith(MARK) and not is_path:
        start, _, rest = text[1:].partition(MARK)
        text = unquote(start).strip() + rest
    text = text.replace(MARK, "").partition("#")[0]
    text = "/" + text.lstrip("/") if is_path else text
    return text + ("&" if "?" in text else "?") + query if query else text


def one_line(text: str) -> str:
    if "".join(text.splitlines()) != text:
        raise ValueError("A header cannot hold a line break.")
    return text


def json_text(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def accepted(status: int, others: list[int]) -> int:
    if not (200 <= status < 300 or status in others):
        raise ValueError(f"The request was answered with {status}.")
    return status


def passages(found: list[Any] | None) -> list[dict[str, Any]]:
    return [
        {"text": each["content"], "document": each["title"], "headings": [], "page": None, "source": each["title"]}
        for each in found or []
    ]


def sources(found: list[Any] | None) -> list[str]:
    return [f"[{at + 1}] {each['source']}" for at, each in enumerate(passages(found))]


def passages_text(found: list[Any] | None) -> str:
    texts = [head + "\n" + each["text"] for head, each in zip(sources(found), passages(found), strict=True)]
    return "\n\n".join(texts) or NOTHING
