"""The filters on text."""

import html
import json
import re
import textwrap
from typing import Any
from urllib.parse import quote

from builder.dify.runtime.comparing import without_accents
from builder.dify.runtime.numbers import do_fixed
from builder.dify.runtime.values import as_text, need_number, need_text, need_whole, read_json, tidy_all, wrong_type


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
