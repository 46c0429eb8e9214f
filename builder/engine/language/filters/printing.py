"""Defines the filters that print a value as Dify does."""

import json

from builder.engine.language.filters.registry import FILTERS
from contract.files import NAME, is_file
from contract.shape import Json


@FILTERS.add("as_prompt")
def do_as_prompt(value: Json) -> str:
    """As Dify prints it in a prompt: True, one-line JSON, and nothing for a file or an empty list."""
    if value is None or is_file(value) or (isinstance(value, list) and all(map(is_file, value))):
        return ""
    if isinstance(value, dict) or (isinstance(value, list) and all(isinstance(item, str) for item in value)):
        return json.dumps(value, ensure_ascii=False)
    return str(value)


@FILTERS.add("as_markdown")
def do_as_markdown(value: Json) -> str:
    """As Dify prints it in an answer: indented JSON, a line for each item of a list, and a file by its name."""
    if is_file(value):
        return str(value[NAME])
    if isinstance(value, list):
        return "\n".join(item[NAME] if is_file(item) else f"- {item}" for item in value)
    return json.dumps(value, ensure_ascii=False, indent=2) if isinstance(value, dict) else do_as_prompt(value)
