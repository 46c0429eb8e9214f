"""The comparisons of a condition, and the tests that follow `is`."""

from typing import Any

from builder.dify.runtime.comparing import composed, contains, equal, ordered
from builder.dify.runtime.text import do_regex_test
from builder.dify.runtime.values import (
    Missing,
    as_number,
    calculate,
    is_empty,
    need_list,
    need_number,
    need_text,
    need_whole,
    wrong_type,
)


def in_order(left: Any, op: str, right: Any) -> bool:
    if isinstance(left, str) and isinstance(right, str) and (is_empty(left) or is_empty(right)):
        return False
    return None not in (left, right) and ordered(left, op, right)


def starts_with(left: Any, right: Any) -> bool:
    return None not in (left, right) and composed(left).startswith(composed(right))


def ends_with(left: Any, right: Any) -> bool:
    return None not in (left, right) and composed(left).endswith(composed(right))


def matches(text: Any, pattern: Any, ignore_case: bool = False) -> bool:
    return None not in (text, pattern) and do_regex_test(composed(text), composed(pattern), ignore_case)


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
        text, part = typed(left, str), typed(right, str)
        return bool(text.startswith(part) if op == "starts with" else text.endswith(part))
    if isinstance(left, list):
        return (truth(right) if all(isinstance(item, bool) for item in left) else right) in left
    return str(right) in typed(left, str)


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
    return composed(value).startswith(tuple(map(composed, text if isinstance(text, list) else [text])))


def is_endingwith(value: Any, text: Any) -> bool:
    return composed(value).endswith(tuple(map(composed, text if isinstance(text, list) else [text])))


def is_matching(value: Any, pattern: Any) -> bool:
    return do_regex_test(value, pattern)


def is_digits(value: Any) -> bool:
    return need_text(value).isdecimal()
