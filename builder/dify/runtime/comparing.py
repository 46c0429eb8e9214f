"""Order and equality, and the conditions and tests that stand on them."""

import re
from typing import Any

from builder.dify.runtime.values import (
    Missing,
    as_number,
    as_text,
    calculate,
    fail,
    filled,
    need_list,
    need_number,
    need_text,
    need_whole,
    tidy,
    wrong_type,
)


def equal(left: Any, right: Any) -> bool:
    if isinstance(left, str):
        if isinstance(right, str):
            return left == right
        left, right = right, left
    if isinstance(left, bool):
        words = ("true", "yes") if left else ("false", "no")
        return right.strip().lower() in words if isinstance(right, str) else left is right
    if isinstance(left, (int, float)):
        return bool(tidy(left) == tidy(as_number(right)))
    if isinstance(left, list) and isinstance(right, list):
        return len(left) == len(right) and all(map(equal, left, right))
    if isinstance(left, dict) and isinstance(right, dict):
        return set(left) == set(right) and all(equal(left[key], right[key]) for key in left)
    return left is None and right is None


def identity(value: Any) -> Any:
    """What makes two keys the same key."""
    if isinstance(value, dict):
        return frozenset((key, identity(item)) for key, item in value.items())
    if isinstance(value, list):
        return tuple(map(identity, value))
    return value if value is None or isinstance(value, bool) else as_text(value)


def folded(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: folded(item) for key, item in value.items()}
    if isinstance(value, list):
        return [folded(item) for item in value]
    return value.casefold() if isinstance(value, str) else value


def ranks(values: list[Any], ignore_case: bool = True) -> list[Any]:
    """For each value, what it is ordered by."""
    numbers = [tidy(as_number(value)) for value in values]
    if None not in numbers:
        return numbers
    if all(isinstance(value, bool) for value in values):
        return values
    for value in values:
        if not isinstance(value, str) or re.match(r"[0-9]{1,2}([-./])[0-9]{1,2}\1(19|20)[0-9]{2}", value):
            fail(f"Cannot put {value!r} in order with the other values.")
    return [value.casefold() if ignore_case else value for value in values]


def sort_order(values: list[Any], descending: bool = False, ignore_case: bool = True) -> list[int]:
    """The places of the values, in order. Blanks go last."""
    places = [at for at, value in enumerate(values) if value not in (None, "")]
    rank = dict(zip(places, ranks(filled(values), ignore_case), strict=True))
    return sorted(places, key=lambda at: rank[at], reverse=descending) + sorted(set(range(len(values))) - set(places))


def extreme(values: list[Any], largest: bool) -> Any:
    return values[sort_order(values, largest)[0]] if filled(values) else None


def ordered(left: Any, op: str, right: Any) -> bool:
    a, b = wrong_type("a number or text", left) if isinstance(left, bool) else ranks([left, right], False)
    return bool(op.endswith("=") if a == b else a < b if op.startswith("<") else a > b)


def contains(whole: Any, part: Any) -> bool:
    if isinstance(whole, list):
        return any(equal(item, part) for item in whole)
    return None not in (whole, part) and need_text(part) in (whole if isinstance(whole, dict) else as_text(whole))


# Conditions, in which a null is neither less nor more, and neither starts nor ends


def in_order(left: Any, op: str, right: Any) -> bool:
    return None not in (left, right) and ordered(left, op, right)


def starts_with(left: Any, right: Any) -> bool:
    return None not in (left, right) and need_text(left).startswith(need_text(right))


def ends_with(left: Any, right: Any) -> bool:
    return None not in (left, right) and need_text(left).endswith(need_text(right))


def matches(text: Any, pattern: Any, ignore_case: bool = False) -> bool:
    flags = re.IGNORECASE if ignore_case else 0
    return None not in (text, pattern) and re.search(need_text(pattern), need_text(text), flags) is not None


def strictly(left: Any, op: str, right: Any) -> bool:
    """A comparison as Dify makes it: nothing is converted."""

    def typed(value: Any, *types: type) -> Any:
        return value if isinstance(value, types) else wrong_type("another type of value", value)

    def truth(value: Any) -> bool:
        is_truth = typed(value, str, int) in ("true", "1", 1, "false", "0", 0)
        return value in ("true", "1", 1) if is_truth else wrong_type("true or false", value)

    if op.startswith("not "):
        return not strictly(left, op[4:], right)
    if op == "empty":
        return not left
    if left is None or (not left and op[0] not in "=!<>"):
        return False
    if op in ("==", "!="):
        types = (str,) if isinstance(right, (str, bool)) else (int, float)
        return bool(left is truth(right) if isinstance(left, bool) else typed(left, *types) == right) == (op == "==")
    if op[0] in "<>":
        a, b = typed(left, int, float), need_number(right)
        return bool(op.endswith("=") if a == b else a < b if op[0] == "<" else a > b)
    if op == "in":
        return strictly(need_list(right), "contains", left)
    if op != "contains":
        return (starts_with if op == "starts with" else ends_with)(typed(left, str), typed(right, str))
    if isinstance(left, list):
        return (truth(right) if all(isinstance(item, bool) for item in left) else right) in left
    return str(right) in typed(left, str)


# Tests


def is_defined(value: Any) -> bool:
    return not isinstance(value, Missing)


def is_undefined(value: Any) -> bool:
    return isinstance(value, Missing)


def is_none(value: Any) -> bool:
    return value is None


def is_true(value: Any) -> bool:
    return value is True


def is_false(value: Any) -> bool:
    return value is False


def is_boolean(value: Any) -> bool:
    return isinstance(value, bool)


def is_number(value: Any) -> bool:
    return type(value) in (int, float)


def is_numeric(value: Any) -> bool:
    return as_number(value) is not None


def is_integer(value: Any) -> bool:
    return is_number(value) and value == int(value)


def is_string(value: Any) -> bool:
    return isinstance(value, str)


def is_list(value: Any) -> bool:
    return isinstance(value, list)


def is_mapping(value: Any) -> bool:
    return isinstance(value, dict)


def is_odd(value: Any) -> bool:
    return need_whole(value) % 2 == 1


def is_even(value: Any) -> bool:
    return need_whole(value) % 2 == 0


def is_divisibleby(value: Any, by: Any) -> bool:
    return not calculate(value, "%", by)


def is_eq(value: Any, other: Any) -> bool:
    return equal(value, other)


def is_ne(value: Any, other: Any) -> bool:
    return not equal(value, other)


def is_lt(value: Any, other: Any) -> bool:
    return ordered(value, "<", other)


def is_le(value: Any, other: Any) -> bool:
    return ordered(value, "<=", other)


def is_gt(value: Any, other: Any) -> bool:
    return ordered(value, ">", other)


def is_ge(value: Any, other: Any) -> bool:
    return ordered(value, ">=", other)


def is_in(value: Any, whole: Any) -> bool:
    return contains(whole, value)


def is_containing(value: Any, part: Any) -> bool:
    return contains(value, part)


def is_startingwith(value: Any, text: Any) -> bool:
    return need_text(value).startswith(tuple(map(need_text, text if isinstance(text, list) else [text])))


def is_endingwith(value: Any, text: Any) -> bool:
    return need_text(value).endswith(tuple(map(need_text, text if isinstance(text, list) else [text])))


def is_matching(value: Any, pattern: Any) -> bool:
    return matches(value, need_text(pattern))


def is_digits(value: Any) -> bool:
    return need_text(value).isdecimal()
