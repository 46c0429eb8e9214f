"""Defines the filters on text."""

import html
import re
import textwrap
from urllib.parse import quote

from builder.engine.errors import StepError
from builder.engine.language import patterns
from builder.engine.language.filters.numbers import do_fixed
from builder.engine.language.filters.registry import FILTERS
from builder.engine.language.text_order import without_accents
from builder.engine.language.values import (
    check_text_size,
    need_list,
    need_number,
    need_object,
    need_text,
    need_whole,
    wrong_type,
)
from builder.files.values import as_text, read_json, write_json
from builder.files.writers.markdown_text import markdown_table
from contract.errors import BadInput
from contract.shape import Json

_PLACEHOLDER = re.compile(r"%[-+0 ]?[0-9]{0,3}(?:\.([0-9]{1,2}))?(.?)")


@FILTERS.add("string", "text")
def do_string(value: Json) -> str:
    """Any value as the text that a template would show."""
    return as_text(value)


@FILTERS.add("lower", keeps_null=True)
def do_lower(value: Json) -> str:
    """In lower case."""
    return need_text(value).lower()


@FILTERS.add("upper", keeps_null=True)
def do_upper(value: Json) -> str:
    """In upper case."""
    return need_text(value).upper()


@FILTERS.add("capitalize", keeps_null=True)
def do_capitalize(value: Json) -> str:
    """With only the first letter in upper case."""
    return need_text(value).capitalize()


@FILTERS.add("title", keeps_null=True)
def do_title(value: Json) -> str:
    """With each word capitalised."""
    return re.sub(r"\w[\w'’]*", lambda word: word[0].capitalize(), need_text(value))


@FILTERS.add("trim", "strip", keeps_null=True)
def do_trim(value: Json, characters: str | None = None) -> str:
    """Without the spaces, or the given characters, at either end."""
    return need_text(value).strip(characters)


@FILTERS.add("lstrip", keeps_null=True)
def do_lstrip(value: Json, characters: str | None = None) -> str:
    """As `trim`, at the start only."""
    return need_text(value).lstrip(characters)


@FILTERS.add("rstrip", keeps_null=True)
def do_rstrip(value: Json, characters: str | None = None) -> str:
    """As `trim`, at the end only."""
    return need_text(value).rstrip(characters)


@FILTERS.add("squeeze", keeps_null=True)
def do_squeeze(value: Json) -> str:
    """Trimmed, with each run of white space made one space."""
    return " ".join(do_words(value))


@FILTERS.add("split")
def do_split(value: Json, separator: str | None = None, limit: int = -1) -> list[str]:
    """The parts between a separator, or between white space; at most `limit` cuts are made."""
    text = need_text(value)
    return text.split(separator, need_whole(limit)) if text else []


@FILTERS.add("words")
def do_words(value: Json) -> list[str]:
    """Whatever stands between white space, as a list."""
    return need_text(value).split()


@FILTERS.add("wordcount")
def do_wordcount(value: Json) -> int:
    """The number of `words`."""
    return len(do_words(value))


@FILTERS.add("lines", "splitlines")
def do_lines(value: Json) -> list[str]:
    """The lines, as a list."""
    return need_text(value).splitlines()


@FILTERS.add("replace", keeps_null=True)
def do_replace(value: Json, old: Json, new: Json, count: int = -1) -> str:
    """With one text put in place of another."""
    text, old, new, count = need_text(value), need_text(old), need_text(new), need_whole(count)
    check_text_size(len(text) + (text.count(old) if count < 0 else min(count, len(text))) * (len(new) - len(old)))
    return text.replace(old, new, count)


@FILTERS.add("repeat", keeps_null=True)
def do_repeat(value: Json, times: int) -> str:
    """The text, several times over."""
    check_text_size(len(need_text(value)) * need_whole(times))
    return need_text(value) * need_whole(times)


@FILTERS.add("zfill", keeps_null=True)
def do_zfill(value: Json, width: int) -> str:
    """Padded with leading zeros to a width."""
    check_text_size(need_whole(width))
    return need_text(value).zfill(need_whole(width))


@FILTERS.add("truncate", keeps_null=True)
def do_truncate(value: Json, length: int = 255, end: str = "...") -> str:
    """Cut to at most `length` characters, the ending included."""
    text, length = need_text(value), need_whole(length)
    return text if len(text) <= length else (text[: max(length - len(end), 0)] + end)[:length]


@FILTERS.add("indent", keeps_null=True)
def do_indent(value: Json, width: int = 4, first: bool = False) -> str:
    """With each line but the first indented."""
    text, width = need_text(value), need_whole(width)
    check_text_size(len(text) + width * (text.count("\n") + 1))
    head, newline, rest = ("", "", text) if first else text.partition("\n")
    return head + newline + textwrap.indent(rest, " " * width)


@FILTERS.add("format")
def do_format(value: Json, *values: Json) -> str:
    """Fill in %s, %d and %.2f, as in `'%02d:%02d' | format(hours, minutes)`."""
    text = need_text(value)
    left = list(reversed(values))

    def filled(match: re.Match[str]) -> str:
        places, kind = match.groups()
        if kind == "%":
            return "%"
        if kind not in ("s", "d", "f") or not left:
            raise wrong_type("one value for each %s, %d or %f", text)
        if kind == "s":
            return match[0] % as_text(left.pop())
        return match[0] % need_number(do_fixed(left.pop(), int(places or 6)) if kind == "f" else left.pop())

    return _PLACEHOLDER.sub(filled, text)


@FILTERS.add("strip_accents", keeps_null=True)
def do_strip_accents(value: Json) -> str:
    """With accented letters made plain: é is e."""
    return without_accents(need_text(value))


@FILTERS.add("slug", keeps_null=True)
def do_slug(value: Json) -> str:
    """Plain lower-case letters and digits, with one hyphen for each run of anything else."""
    return re.sub(r"[\W_]+", "-", do_strip_accents(value).lower()).strip("-")


@FILTERS.add("regex_replace", keeps_null=True)
def do_regex_replace(value: Json, pattern: str, replacement: str = "", ignore_case: bool = False) -> str:
    r"""With each match of a pattern replaced; `\1` is the first group."""
    return patterns.replace(need_text(value), need_text(pattern), need_text(replacement), ignore_case)


@FILTERS.add("regex_find_all")
def do_regex_find_all(value: Json, pattern: str, ignore_case: bool = False) -> list[Json]:
    """Every match of a pattern: its group if it has one, an object for named groups."""
    return patterns.find_all(need_text(value), need_text(pattern), ignore_case)


@FILTERS.add("regex_find")
def do_regex_find(value: Json, pattern: str, ignore_case: bool = False) -> Json:
    """The first match of a pattern, or null."""
    return next(iter(do_regex_find_all(value, pattern, ignore_case)), None)


@FILTERS.add("regex_test")
def do_regex_test(value: Json, pattern: str, ignore_case: bool = False) -> bool:
    """Whether a pattern matches anywhere."""
    return value is not None and patterns.matches(need_text(value), need_text(pattern), ignore_case)


@FILTERS.add("urlencode")
def do_urlencode(value: Json) -> str:
    """Made safe for one part of a URL; an object becomes a query string."""
    if isinstance(value, dict):
        return "&".join(f"{do_urlencode(key)}={do_urlencode(as_text(item))}" for key, item in value.items())
    return quote(need_text(value), safe="")


@FILTERS.add("escape", "e")
def do_escape(value: Json) -> str:
    """Made safe to show in HTML."""
    return html.escape(as_text(value))


@FILTERS.add("markdown_table")
def do_markdown_table(rows: Json, columns: Json = None) -> str:
    """Rows as a Markdown table, whose cells stay plain text."""
    return markdown_table(list(map(need_object, need_list(rows))), list(map(as_text, need_list(columns or []))))


@FILTERS.add("to_json", "tojson")
def do_to_json(value: Json, indent: int | None = None) -> str:
    """Any value as JSON text."""
    return write_json(value, None if indent is None else min(need_whole(indent), 16))


@FILTERS.add("from_json", "fromjson", keeps_null=True)
def do_from_json(value: Json) -> Json:
    """The value that a JSON text holds."""
    try:
        return read_json(need_text(value))
    except BadInput as error:
        raise StepError("bad_input", str(error)) from None
