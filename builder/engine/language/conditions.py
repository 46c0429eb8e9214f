"""Typed conditions, for filters, branches and loops."""

from collections.abc import Callable
from functools import partial
from typing import TypeAlias

from builder.engine.language import patterns
from builder.engine.language.comparing import ORDERINGS, composed, contains, equal, ordered
from builder.engine.language.expressions import Scope, prepare
from builder.engine.language.strictness import STRICT
from builder.engine.language.values import folded, is_empty, unpadded
from contract.shape import Json
from contract.workflow.conditions import AllOf, AnyOf, Comparison, Condition

Check: TypeAlias = Callable[[Scope], bool]


def _in_order(op: str, left: Json, right: Json) -> bool:
    if isinstance(left, str) and isinstance(right, str) and not (left.strip() and right.strip()):
        return False
    return left is not None and right is not None and ordered(left, op, right)


def _on_text(test: Callable[[str, str], bool]) -> Callable[[Json, Json], bool]:
    return lambda left, right: left is not None and right is not None and test(composed(left), composed(right))


_OPERATORS: dict[str, Callable[[Json, Json], bool]] = {
    "==": equal,
    "!=": lambda left, right: not equal(left, right),
    **{op: partial(_in_order, op) for op in ORDERINGS},
    "contains": contains,
    "not contains": lambda left, right: not contains(left, right),
    "starts with": _on_text(str.startswith),
    "ends with": _on_text(str.endswith),
    "in": lambda left, right: contains(right, left),
    "not in": lambda left, right: not contains(right, left),
    "empty": lambda left, _: is_empty(left),
    "not empty": lambda left, _: not is_empty(left),
}


def holds(condition: Condition, scope: Scope) -> bool:
    return prepare_condition(condition)(scope)


def prepare_condition(condition: Condition, of_cells: bool = False) -> Check:
    """`holds` in two halves, for a condition that is checked for many rows."""
    if isinstance(condition, AllOf):
        every = [prepare_condition(part, of_cells) for part in condition.all]
        return lambda scope: all(check(scope) for check in every)
    if isinstance(condition, AnyOf):
        some = [prepare_condition(part, of_cells) for part in condition.any]
        return lambda scope: any(check(scope) for check in some)
    left, test, right = prepare(condition.left), prepare_test(condition, of_cells), prepare(condition.right)
    return lambda scope: test(left(scope), right(scope))


def prepare_test(comparison: Comparison, of_cells: bool = False) -> Callable[[Json, Json], bool]:
    """Spaces around a table's cell mean nothing."""
    if of_cells and comparison.ignores_padding():
        exact = prepare_test(comparison)
        return lambda left, right: exact(unpadded(left), unpadded(right))
    if comparison.op == "matches":
        return _on_text(partial(patterns.matches, ignore_case=comparison.ignore_case))
    test = (STRICT if comparison.strict else _OPERATORS)[comparison.op]
    if not comparison.ignore_case or comparison.op in ORDERINGS:  # order ignores case anyway
        return test
    return lambda left, right: test(folded(left), folded(right))
