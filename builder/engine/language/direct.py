"""Expressions that need no template engine. That is quicker, and MiniJinja would turn a lenient step's 2.0 into 2."""

import math
import operator
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, TypeAlias

from builder.engine.language.filters import FILTERS
from builder.engine.language.leniency import is_lenient
from builder.engine.language.values import Missing, Scope, calculate, find_name
from builder.files.cells import tidy
from contract.shape import Json

if TYPE_CHECKING:
    from jinja2 import nodes

Evaluator: TypeAlias = Callable[[Scope], Json]

PRINTERS = ("as_prompt", "as_markdown")
_IN_BINARY: dict[str, Callable[[float, float], float]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
}


def direct(node: "nodes.Node | None") -> Evaluator | None:
    """A reference such as row['Unit Price'], or one of the few forms in which imported steps pass one on."""
    from jinja2 import nodes

    match node:
        case nodes.Const(value=str() | None as constant):
            return lambda scope: constant
        case nodes.Filter(args=[], kwargs=[]) if node.name in PRINTERS and (subject := direct(node.node)):
            printer = FILTERS[node.name].apply
            return lambda scope: printer(subject(scope))
        case nodes.CondExpr() if (test := _test(node.test)) and (then := direct(node.expr1)):
            otherwise = direct(node.expr2)
            return otherwise and (lambda scope: then(scope) if test(scope) else otherwise(scope))
        case nodes.BinExpr(right=nodes.Const(value=int() | float() as number)) if node.operator in _IN_BINARY:
            path, sign = path_of(node.left), node.operator
            return _changed(_reference(*path), sign, number) if path and path[0] == "vars" else None
    return _reference(*path) if (path := path_of(node)) else None


def shown(number: float, scope: Scope) -> Json:
    """A lenient step hands a number on untouched, so that 2.0 stays 2.0 for the code or template that gets it."""
    tidied = tidy(number)
    return number if (tidied != number or isinstance(tidied, int)) and is_lenient(scope) else tidied


def path_of(node: "nodes.Node | None") -> tuple[str, list[Json]] | None:
    from jinja2 import nodes

    keys: list[Json] = []
    while not isinstance(node, nodes.Name):
        if isinstance(node, nodes.Getattr):
            keys.insert(0, node.attr)
        elif isinstance(node, nodes.Getitem) and isinstance(node.arg, nodes.Const):
            keys.insert(0, node.arg.value)
        else:
            return None
        node = node.node
    return node.name, keys


def _reference(name: str, keys: list[Json]) -> Evaluator:
    def look_up(scope: Scope) -> Json:
        value: Json | Missing = find_name(scope, name, *keys)
        if isinstance(value, Missing):
            if is_lenient(scope):
                return None
            raise value.error()
        return shown(value, scope) if isinstance(value, float) else value

    return look_up


def _test(node: "nodes.Node") -> Evaluator | None:
    from jinja2 import nodes

    if not (isinstance(node, nodes.Test) and not node.args and (path := path_of(node.node))):
        return None
    (name, keys), read = path, _reference(*path)
    if node.name == "defined":
        return lambda scope: not isinstance(find_name(scope, name, *keys), Missing)
    return (lambda scope: read(scope) is None) if node.name == "none" else None


def _changed(read: Evaluator, sign: str, number: float) -> Evaluator:
    """A lenient step changes a variable by a number in Python's arithmetic, where 6 / 2 is 3.0."""

    def change(scope: Scope) -> Json:
        value = read(scope)
        with suppress(ArithmeticError):  # our own arithmetic says what is wrong
            if isinstance(value, int | float) and is_lenient(scope):
                result = _IN_BINARY[sign](value, number)
                if math.isfinite(result):
                    return result
        return shown(exact, scope) if isinstance(exact := calculate(value, sign, number), float) else exact

    return change
