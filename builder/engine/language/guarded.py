"""Rewrites a template so that MiniJinja runs its control flow while every value passes through our rules.

MiniJinja alone finds '42' > 100 true and a misspelt field false, and it exposes no tree to rewrite. So Jinja2 parses
the template, and each look-up, operator and filter is written back as a call to a Python function.
"""

import json
import math
from collections.abc import Callable, Iterable
from typing import Any

from jinja2 import nodes

from builder.engine.faults import StepError
from builder.engine.language import operations
from builder.engine.language.filters import FILTERS, TESTS, Filter
from builder.files.cells import quoted
from contract.workflow.names import hint

_COMPARISONS = {"eq": "eq", "ne": "ne", "lt": "lt", "lteq": "le", "gt": "gt", "gteq": "ge", "in": "in", "notin": "in"}
_FUNCTIONS = ("range", "dict", "namespace")
_TAGS = {"AssignBlock": "set ... endset", "FilterBlock": "filter", "CallBlock": "call", "FromImport": "import"}


class Guarded:
    """MiniJinja source that reads the variable `run` (an operations.Run), and the functions that it calls."""

    def __init__(self, template: nodes.Template, keep_value: bool, lenient: bool = False) -> None:
        self.functions: dict[str, Callable[..., Any]] = {}
        self._set_names = {name.name for name in template.find_all(nodes.Name) if name.ctx != "load"}
        self._loops = 0
        self._output = operations.Run.keep if keep_value else operations.Run.write
        self._found = operations.or_null if lenient else operations.known
        self.source = self._block(template.body)

    def _call(self, function: Callable[..., Any], subject: str, *arguments: str) -> str:
        name = f"f{len(self.functions)}"
        self.functions[name] = lambda *given, **named: operations.unrounded(function(*given, **named))
        return f"({subject})|{name}({', '.join(arguments)})"

    def _block(self, body: Iterable[nodes.Node]) -> str:
        return "".join(map(self._statement, body))

    def _statement(self, node: nodes.Node) -> str:
        match node:
            case nodes.Output():
                return "".join(f"{{{{ {self._written(part)} }}}}" for part in node.nodes)
            case nodes.If():
                ways = [f"{self._value(way.test)} %}}{self._block(way.body)}" for way in (node, *node.elif_)]
                return f"{{% if {'{% elif '.join(ways)}{{% else %}}{self._block(node.else_)}{{% endif %}}"
            case nodes.For(recursive=False):
                head = f"{self._target(node.target)} in {self._call(operations.each, self._value(node.iter))}"
                if node.test is not None:
                    head += f" if {self._call(operations.Run.check_time, 'run')} or {self._value(node.test)}"
                self._loops += 1
                body = self._time_check() + self._block(node.body)
                self._loops -= 1
                return f"{{% for {head} %}}{body}{{% else %}}{self._block(node.else_)}{{% endfor %}}"
            case nodes.Assign():
                value = self._value(node.node)
                if isinstance(node.target, nodes.NSRef):
                    value = self._call(operations.Run.remember, "run", value)
                return f"{{% set {self._target(node.target)} = {value} %}}"
            case nodes.With():
                pairs = zip(node.targets, node.values, strict=True)
                head = ", ".join(f"{self._target(target)} = {self._value(value)}" for target, value in pairs)
                return f"{{% with {head} %}}{self._block(node.body)}{{% endwith %}}"
            case nodes.Scope():
                return self._block(node.body)
        kind = type(node).__name__
        raise _unusable(f"The tag {_TAGS.get(kind, kind.lower())} is not available; if, for, set and with are.")

    def _written(self, part: nodes.Expr) -> str:
        if isinstance(part, nodes.TemplateData):
            return self._call(operations.Run.write_literal, "run", _literal(part.data))
        return self._call(self._output, "run", self._value(part))

    def _time_check(self) -> str:
        return f"{{{{ {self._call(operations.Run.check_time, 'run')} }}}}"

    def _target(self, node: nodes.Node) -> str:
        match node:
            case nodes.Name():
                return _local(node.name)
            case nodes.NSRef():
                return f"{_local(node.name)}.{node.attr}"
            case nodes.Tuple():
                return f"({', '.join(map(self._target, node.items))})"
        raise _unusable("Only a name can be set.")

    def _value(self, node: nodes.Node | None) -> str:
        match node:
            case None:
                return "none"
            case nodes.Const():
                return _literal(node.value)
            case nodes.Name() | nodes.Getattr() | nodes.Getitem() | nodes.Filter(name="default" | "d"):
                return self._call(self._found, self._maybe(node))
            case nodes.List() | nodes.Tuple():
                return f"[{', '.join(map(self._value, node.items))}]"
            case nodes.Dict():
                return self._call(operations.make_object, "none", *map(self._value, _flat(node.items)))
            case nodes.And() | nodes.Or():
                return f"({self._value(node.left)} {node.operator} {self._value(node.right)})"
            case nodes.BinExpr():
                right = self._value(node.right)
                return self._call(operations.calculate, self._value(node.left), _literal(node.operator), right)
            case nodes.Not():
                return f"(not {self._value(node.node)})"
            case nodes.UnaryExpr():
                return self._call(operations.calculate, "0", _literal(node.operator), self._value(node.node))
            case nodes.Concat():
                return self._call(operations.concatenate, *map(self._value, node.nodes))
            case nodes.CondExpr():
                return f"({self._value(node.expr1)} if {self._value(node.test)} else {self._value(node.expr2)})"
            case nodes.Compare():
                return self._comparison(node)
            case nodes.Filter():
                return self._filter(FILTERS[node.name], self._value(node.node), node)
            case nodes.Test():
                look = self._maybe if node.name in ("defined", "undefined") else self._value
                return self._filter(TESTS[node.name], look(node.node), node)
            case nodes.Call():
                return self._function(node)
        raise _unusable("This kind of expression is not available.")

    def _maybe(self, node: nodes.Node | None) -> str:
        """As `_value`, but a look-up that finds nothing gives Missing."""
        match node:
            case nodes.Getattr(node=nodes.Name(name="loop")) if self._loops:
                if node.attr not in operations.LOOP_FIELDS:
                    raise _unusable(f"A loop has no {quoted(node.attr)}.{hint(node.attr, operations.LOOP_FIELDS)}")
                return f"loop.{node.attr}"
            case nodes.Name():
                outside = self._call(operations.Run.find, "run", _literal(node.name))
                local = _local(node.name)
                return f"({local} if {local} is defined else {outside})" if node.name in self._set_names else outside
            case nodes.Getattr():
                return self._call(operations.find, self._maybe(node.node), _literal(node.attr))
            case nodes.Getitem(arg=nodes.Slice() as part):
                bounds = map(self._value, (part.start, part.stop, part.step))
                return self._call(operations.cut, self._value(node.node), *bounds)
            case nodes.Getitem():
                return self._call(operations.find, self._maybe(node.node), self._value(node.arg))
            case nodes.Filter(name="default" | "d"):
                return self._filter(FILTERS["default"], self._maybe(node.node), node, self._maybe)
        return self._value(node)

    def _comparison(self, node: nodes.Compare) -> str:
        sides = [self._value(node.expr), *(self._value(operand.expr) for operand in node.ops)]
        parts = [
            ("not " if operand.op == "notin" else "") + self._call(TESTS[_COMPARISONS[operand.op]].apply, left, right)
            for left, operand, right in zip(sides, node.ops, sides[1:], strict=False)
        ]
        return f"({' and '.join(parts)})"

    def _filter(
        self,
        entry: Filter,
        subject: str,
        call: nodes.Filter | nodes.Test | nodes.Call,
        look: Callable[[nodes.Node], str] | None = None,
    ) -> str:
        entry.check_arguments(len(call.args), [str(keyword.key) for keyword in _keywords(call)])
        return self._call(entry.apply, subject, *self._arguments(call, look or self._value))

    def _arguments(self, call: nodes.Filter | nodes.Test | nodes.Call, look: Callable[[nodes.Node], str]) -> list[str]:
        if call.dyn_args or call.dyn_kwargs:
            raise _unusable("Arguments cannot be spread with * or **.")
        return [*map(look, call.args), *(f"{keyword.key}={look(keyword.value)}" for keyword in _keywords(call))]

    def _function(self, call: nodes.Call) -> str:
        match call.node:
            case nodes.Getattr(attr="join") if len(call.args) == 1:  # ', '.join(names)
                return self._call(FILTERS["join"].apply, self._value(call.args[0]), self._value(call.node.node))
            case nodes.Getattr(attr=name):  # a method is the filter or the test of its name
                if name in ("count", "format"):
                    raise _unusable(f"There is no method {name}().")
                return self._filter(TESTS.get(name) or FILTERS[name], self._value(call.node.node), call)
            case nodes.Name(name="range") if not call.kwargs:
                return self._call(operations.numbers, "none", *self._arguments(call, self._value))
            case nodes.Name(name="dict" | "namespace" as name):
                return f"{name}({', '.join(self._arguments(call, self._value))})"
            case nodes.Name(name=name) if name in FILTERS:
                raise _unusable(f"{name} is a filter. Write it as value | {FILTERS[name].usage}.")
            case nodes.Name(name=name):
                raise _unusable(f"There is no function {quoted(name)}.{hint(name, _FUNCTIONS)}")
        raise _unusable("A value cannot be called.")


def _keywords(call: nodes.Filter | nodes.Test | nodes.Call) -> list[nodes.Keyword]:
    return [keyword for keyword in call.iter_child_nodes(only=("kwargs",)) if isinstance(keyword, nodes.Keyword)]


def _flat(pairs: list[nodes.Pair]) -> list[nodes.Expr]:
    return [side for pair in pairs for side in (pair.key, pair.value)]


def _local(name: str) -> str:
    return f"v_{name.encode().hex()}"  # clear of `run`, and of letters that MiniJinja does not take


def _literal(value: object) -> str:
    if value == math.inf:
        raise _unusable("A number in the expression is too large.")
    return "none" if value is None else json.dumps(value, ensure_ascii=False)


def _unusable(message: str) -> StepError:
    return StepError("bad_expression", message)
