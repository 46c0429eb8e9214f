"""docs/filters.md, from the registry of filters and tests."""

from collections.abc import Iterable

from builder.engine.language.filters import FILTERS, TESTS, Filter
from tools.markdown import codes, table

INTRODUCTION = """\
# Filters and tests

Generated from `builder/engine/language/filters` by `make generate`. Write a filter as `value | name(arguments)` and a
test as `value is name`. [Expressions](expressions.md) has the rules that they share."""


def page() -> str:
    filters = FILTERS.listed().values()
    sections = [
        _section(family, (entry for entry in filters if entry.family == family))
        for family in ("numbers", "text", "lists", "dates", "files", "printing")
    ]
    return "\n\n".join([INTRODUCTION, *sections, _section("tests", TESTS.listed().values())]) + "\n"


def _section(title: str, entries: Iterable[Filter]) -> str:
    rows = [(codes([entry.usage, *entry.aliases]), entry.description) for entry in entries]
    return f"## {title.capitalize()}\n\n{table(('name', 'meaning'), rows)}"
