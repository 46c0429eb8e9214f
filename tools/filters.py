"""The end of docs/expressions.md, from the registry of filters and tests."""

from collections.abc import Iterable

from builder.engine.language.filters import FILTERS, TESTS, TemplateFilter
from tools.markdown import bullets, codes

INTRODUCTION = """\
## Filters and tests

Generated from `builder/engine/language/filters` by `make generate`. Write a filter as `value | name(arguments)` and a
test as `value is name`."""


def section() -> str:
    filters = FILTERS.listed().values()
    sections = [
        _family(family, (entry for entry in filters if entry.family == family))
        for family in ("numbers", "text", "lists", "dates", "files", "printing")
    ]
    return "\n\n".join([INTRODUCTION, *sections, _family("tests", TESTS.listed().values())]) + "\n"


def _family(title: str, entries: Iterable[TemplateFilter]) -> str:
    lines = (f"{codes([entry.usage, *entry.aliases])}: {entry.description}" for entry in entries)
    return f"### {title.capitalize()}\n\n{bullets(lines)}"
