"""Defines the filters and tests. Each is a function whose docstring is shown in the manual."""

from builder.engine.language.filters import dates, files, lists, numbers, printing, tests, text
from builder.engine.language.filters.registry import FILTERS, TESTS, TemplateFilter

__all__ = ["FILTERS", "TESTS", "TemplateFilter", "dates", "files", "lists", "numbers", "printing", "tests", "text"]
