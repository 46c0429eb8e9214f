"""Evaluates the conditions of filters, branches and loops. A strict comparison converts nothing."""

from collections.abc import Callable
from functools import partial
from typing import TypeAlias

from builder.engine.language import patterns
from builder.engine.language.comparing import ORDERINGS, composed, contains, equal, ordered
from builder.engine.language.expressions import Scope, prepare
from builder.engine.language.values import folded, is_empty, need_list, need_number, unpadded, wrong_type
from contract.shape import Json
from contract.workflow.conditions import AllOf, AnyOf, Comparison, Condition

_STRICT_TRUTHS: dict[object, bool] = {"true": True, "false": False, "1": True, "0": False, 1: True, 0: False}
Check: TypeAlias = Callable[[Scope], bool]


def _truth(value: Json) -> bool:
    if not isinstance(value, str | int) or value not in _STRICT_TRUTHS:
        raise wrong_type("true or false", value)
    return _STRICT_TRUTHS[value]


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


def _strictly_in_order(op: str, left: Json, right: Json) -> bool:
    return left is not None and ORDERINGS[op](_number(left), need_number(right))


def _strictly_contains(whole: Json, part: Json) -> bool:
    if not whole:
        return False
    if isinstance(whole, list):
        return (_truth(part) if all(isinstance(item, bool) for item in whole) else part) in whole
    if not isinstance(whole, str):
        raise wrong_type("text or a list", whole)
    return str(part) in whole


def _among(item: Json, items: Json) -> bool:
    return bool(item) and _strictly_contains(need_list(items), item)


STRICT: dict[str, Callable[[Json, Json], bool]] = {
    "==": lambda left, right: left is not None and _same(left, right),
    "!=": lambda left, right: left is not None and not _same(left, right),
    **{op: partial(_strictly_in_order, op) for op in ORDERINGS},
    "contains": _strictly_contains,
    "not contains": lambda left, right: not _strictly_contains(left, right),
    "starts with": lambda left, right: bool(left) and _text(left).startswith(_text(right)),
    "ends with": lambda left, right: bool(left) and _text(left).endswith(_text(right)),
    "in": _among,
    "not in": lambda left, right: not _among(left, right),
    "empty": lambda left, _: not left,
    "not empty": lambda left, _: bool(left),
}


def is_in_order(op: str, left: Json, right: Json) -> bool:
    if isinstance(left, str) and isinstance(right, str) and not (left.strip() and right.strip()):
        return False
    return left is not None and right is not None and ordered(left, op, right)


def starts_with(left: Json, right: Json) -> bool:
    return left is not None and right is not None and composed(left).startswith(composed(right))


def ends_with(left: Json, right: Json) -> bool:
    return left is not None and right is not None and composed(left).endswith(composed(right))


def has_match(left: Json, right: Json, ignore_case: bool) -> bool:
    return left is not None and right is not None and patterns.matches(composed(left), composed(right), ignore_case)


OPERATORS: dict[str, Callable[[Json, Json], bool]] = {
    "==": equal,
    "!=": lambda left, right: not equal(left, right),
    **{op: partial(is_in_order, op) for op in ORDERINGS},
    "contains": contains,
    "not contains": lambda left, right: not contains(left, right),
    "starts with": starts_with,
    "ends with": ends_with,
    "in": lambda left, right: contains(right, left),
    "not in": lambda left, right: not contains(right, left),
    "empty": lambda left, _: is_empty(left),
    "not empty": lambda left, _: not is_empty(left),
}


def holds(condition: Condition, scope: Scope) -> bool:
    return prepare_condition(condition)(scope)


def prepare_condition(condition: Condition, of_cells: bool = False) -> Check:
    """Compiles a condition that will be checked many times."""
    if isinstance(condition, AllOf):
        every = [prepare_condition(part, of_cells) for part in condition.all]
        return lambda scope: all(check(scope) for check in every)
    if isinstance(condition, AnyOf):
        some = [prepare_condition(part, of_cells) for part in condition.any]
        return lambda scope: any(check(scope) for check in some)
    left, test, right = prepare(condition.left), prepare_test(condition, of_cells), prepare(condition.right)
    return lambda scope: test(left(scope), right(scope))


def prepare_test(comparison: Comparison, of_cells: bool = False) -> Callable[[Json, Json], bool]:
    """Returns the function for a comparison. With `of_cells`, it ignores the spaces around a value."""
    if of_cells and comparison.ignores_padding():
        exact = prepare_test(comparison)
        return lambda left, right: exact(unpadded(left), unpadded(right))
    if comparison.op == "matches":
        return partial(has_match, ignore_case=comparison.ignore_case)
    test = (STRICT if comparison.strict else OPERATORS)[comparison.op]
    if not comparison.ignore_case or comparison.op in ORDERINGS:  # order ignores case anyway
        return test
    return lambda left, right: test(folded(left), folded(right))
