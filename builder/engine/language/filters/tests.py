"""Defines the tests that follow `is`, and that filters such as `select` take by name."""

from collections.abc import Callable

from builder.engine.language.comparing import composed, contains, equal, ordered
from builder.engine.language.filters.registry import TESTS
from builder.engine.language.filters.text import do_regex_test
from builder.engine.language.values import Missing, as_number, calculate, is_empty, need_text, need_whole
from contract.shape import Json


def _add(names: str, description: str, test: Callable[..., bool]) -> None:
    test.__doc__ = description
    TESTS.add(*names.split())(test)


def _is_number(value: Json) -> bool:
    return isinstance(value, (int, float)) and not isinstance(value, bool)


def _affixes(text: Json) -> tuple[str, ...]:
    return tuple(map(composed, text if isinstance(text, (list, tuple)) else [text]))


_add("defined", "There, even if null.", lambda value: not isinstance(value, Missing))
_add("undefined", "Not there.", lambda value: isinstance(value, Missing))
_add("none null", "Null.", lambda value: value is None)
_add("empty", "Null, blank text, or an empty list or object.", lambda value: is_empty(value))
_add("true", "The value true.", lambda value: value is True)
_add("false", "The value false.", lambda value: value is False)
_add("boolean", "True or false.", lambda value: isinstance(value, bool))
_add("number", "A number.", lambda value: _is_number(value))
_add("numeric", "A number, or text that spells one.", lambda value: as_number(value) is not None)
_add("integer", "A whole number.", lambda value: _is_number(value) and value == int(value))
_add("string", "Text.", lambda value: isinstance(value, str))
_add("list sequence", "A list.", lambda value: isinstance(value, (list, tuple)))
_add("mapping object", "An object.", lambda value: isinstance(value, dict))
_add("odd", "An odd number.", lambda value: need_whole(value) % 2 == 1)
_add("even", "An even number.", lambda value: need_whole(value) % 2 == 0)
_add("divisibleby", "A multiple of a number.", lambda value, by: calculate(value, "%", by) == 0)
_add("eq == equalto", "Equal, by value.", lambda value, other: equal(value, other))
_add("ne !=", "Not equal.", lambda value, other: not equal(value, other))
_add("lt < lessthan", "Less.", lambda value, other: ordered(value, "<", other))
_add("le <=", "Less or equal.", lambda value, other: ordered(value, "<=", other))
_add("gt > greaterthan", "Greater.", lambda value, other: ordered(value, ">", other))
_add("ge >=", "Greater or equal.", lambda value, other: ordered(value, ">=", other))
_add("in", "In a list, a text or an object's keys.", lambda value, whole: contains(whole, value))
_add("containing contains", "Holding an item or a text.", lambda value, part: contains(value, part))
_add("startingwith startswith", "Starting so.", lambda value, text: composed(value).startswith(_affixes(text)))
_add("endingwith endswith", "Ending so.", lambda value, text: composed(value).endswith(_affixes(text)))
_add("matching", "Matching a pattern anywhere.", lambda value, pattern: do_regex_test(value, pattern))
_add("digits isdigit", "Made of digits only.", lambda value: need_text(value).isdecimal())
