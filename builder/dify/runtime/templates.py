"""What the code for a template's tags and literals calls, and what reads the values that Dify hands to code."""

from collections.abc import Callable
from typing import Any

from builder.dify.runtime.values import need_list, need_text, need_whole, read_json


def null_kept(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda value, *given, **named: None if value is None else function(value, *given, **named)


def or_false(test: Callable[[], bool]) -> bool:
    try:
        return test()
    except ValueError:
        return False


def make_object(*pairs: tuple[Any, Any]) -> dict[str, Any]:
    return {need_text(key): value for key, value in pairs}


def make_range(*bounds: Any) -> list[int]:
    return list(range(*[need_whole(bound) for bound in bounds]))


def loop_items(value: Any) -> list[Any]:
    return [] if value is None else list(value) if isinstance(value, dict) else need_list(value)


def loop_at(items: list[Any], at: int) -> dict[str, Any]:
    """What a template reads as `loop`."""
    left = len(items) - at
    fields = {"index": at + 1, "index0": at, "revindex": left, "revindex0": left - 1, "length": len(items)}
    near = {"previtem": items[at - 1] if at else None, "nextitem": items[at + 1] if left > 1 else None}
    return {**fields, **near, "first": at == 0, "last": left == 1}


def json_or(text: Any, otherwise: Any) -> Any:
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
