"""Strict comparisons: nothing is converted, and a value of the wrong type is a failure."""

from collections.abc import Callable
from functools import partial

from builder.engine.language.comparing import ORDERINGS
from builder.engine.language.values import need_list, need_number, wrong_type
from contract.shape import Json

_TRUTHS: dict[object, bool] = {"true": True, "false": False, "1": True, "0": False, 1: True, 0: False}


def _truth(value: Json) -> bool:
    if not isinstance(value, str | int) or value not in _TRUTHS:
        raise wrong_type("true or false", value)
    return _TRUTHS[value]


def _text(value: Json) -> str:
    if not isinstance(value, str):
        raise wrong_type("text", value)
    return value


def _number(value: Json) -> int | float:
    if not isinstance(value, int | float):
        raise wrong_type("a number", value)
    return value


def _same(left: Json, right: Json) -> bool:
    if isinstance(left, bool):
        return left is _truth(right)
    return (_text(left) if isinstance(right, str | bool) else _number(left)) == right


def _in_order(op: str, left: Json, right: Json) -> bool:
    return left is not None and ORDERINGS[op](_number(left), need_number(right))


def _contains(whole: Json, part: Json) -> bool:
    if not whole:
        return False
    if isinstance(whole, list):
        return (_truth(part) if all(isinstance(item, bool) for item in whole) else part) in whole
    if not isinstance(whole, str):
        raise wrong_type("text or a list", whole)
    return str(part) in whole


def _among(item: Json, items: Json) -> bool:
    return bool(item) and _contains(need_list(items), item)


STRICT: dict[str, Callable[[Json, Json], bool]] = {
    "==": lambda left, right: left is not None and _same(left, right),
    "!=": lambda left, right: left is not None and not _same(left, right),
    **{op: partial(_in_order, op) for op in ORDERINGS},
    "contains": _contains,
    "not contains": lambda left, right: not _contains(left, right),
    "starts with": lambda left, right: bool(left) and _text(left).startswith(_text(right)),
    "ends with": lambda left, right: bool(left) and _text(left).endswith(_text(right)),
    "in": _among,
    "not in": lambda left, right: not _among(left, right),
    "empty": lambda left, _: not left,
    "not empty": lambda left, _: bool(left),
}
