"""Compiles the tree that Jinja2 parses into Python closures.

Jinja2 itself would compare '42' with 100 by Python's rules and let a template reach Python objects. Here every look-up,
operator and filter calls our own rules, and only data can be read.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeAlias

from jinja2 import nodes

from builder.engine.errors import StepError
from builder.engine.language import leniency, operations
from builder.engine.language.filters import FILTERS, TESTS, TemplateFilter
from builder.engine.language.operations import Namespace, TemplateOutput, normalized
from builder.engine.language.values import Missing, Scope, calculate, concatenate, find, find_name
from builder.files.values import quoted
from contract.shape import Json
from contract.wording import hint

Locals: TypeAlias = dict[str, Any]  # the names that the template itself has set
Expression: TypeAlias = Callable[[Scope, Locals], Any]
Statement: TypeAlias = Callable[[Scope, Locals, TemplateOutput], None]
FilterCall: TypeAlias = nodes.Filter | nodes.Test | nodes.Call

COMPARISONS = {"eq": "eq", "ne": "ne", "lt": "lt", "lteq": "le", "gt": "gt", "gteq": "ge", "in": "in", "notin": "in"}
_FUNCTIONS = ("range", "dict", "namespace")
_TAGS = {"AssignBlock": "set ... endset", "FilterBlock": "filter", "CallBlock": "call", "FromImport": "import"}
_LOOP = "<loop>"  # holds the items and index of the innermost loop; no template can spell this name
_FUEL_PER_ROUND = 5  # and one more for each statement in the body


class TemplateCompiler:
    """Raises StepError for what a template cannot use. `source` is only for error messages."""

    def __init__(self, source: str) -> None:
        self._source = source
        self._loops = 0

    def block(self, body: Iterable[nodes.Node]) -> Statement:
        parts = (part for node in body for part in (node.nodes if isinstance(node, nodes.Output) else [node]))
        statements = list(map(self._statement, parts))

        def run_all(scope: Scope, local: Locals, out: TemplateOutput) -> None:
            for statement in statements:
                statement(scope, local, out)

        return run_all

    def result(self, node: nodes.Node) -> Expression:
        """Compiles an expression whose value leaves the template."""
        if passed_on := self._passed_on(node):
            return passed_on
        value = self._value(node)
        return lambda scope, local: leniency.final(value(scope, local), scope)

    # Statements

    def _statement(self, node: nodes.Node) -> Statement:
        match node:
            case nodes.TemplateData(data=text):
                return lambda scope, local, out: out.write_literal(text)
            case nodes.Expr():
                value = self._passed_on(node) or self._value(node)
                return lambda scope, local, out: out.write(value(scope, local))
            case nodes.If():
                return self._if(node)
            case nodes.For(recursive=False):
                return self._for(node)
            case nodes.Assign():
                value, assign = self._value(node.node), self._target(node.target)
                return lambda scope, local, out: assign(local, value(scope, local))
            case nodes.With():
                body = self.block([*map(nodes.Assign, node.targets, node.values), *node.body])
                return lambda scope, local, out: body(scope, dict(local), out)
            case nodes.Scope():
                return self.block(node.body)
        kind = type(node).__name__
        raise _unusable(f"The tag {_TAGS.get(kind, kind.lower())} is not available; if, for, set and with are.")

    def _if(self, node: nodes.If) -> Statement:
        branches = [(self._value(branch.test), self.block(branch.body)) for branch in (node, *node.elif_)]
        otherwise = self.block(node.else_)

        def choose(scope: Scope, local: Locals, out: TemplateOutput) -> None:
            for test, body in branches:
                if test(scope, local):
                    return body(scope, local, out)
            return otherwise(scope, local, out)

        return choose

    def _for(self, node: nodes.For) -> Statement:
        assign, iterable = self._target(node.target), self._value(node.iter)
        test = self._value(node.test) if node.test else None
        self._loops += 1
        body, fuel = self.block(node.body), _FUEL_PER_ROUND + len(node.body)
        self._loops -= 1
        otherwise = self.block(node.else_)

        def begin_round(item: Json, local: Locals, out: TemplateOutput) -> Locals:
            out.spend(fuel)
            assign(inner := dict(local), item)
            return inner

        def loop(scope: Scope, local: Locals, out: TemplateOutput) -> None:
            items = operations.each(iterable(scope, local))
            if test:
                items = [item for item in items if test(scope, begin_round(item, local, out))]
            for index, item in enumerate(items):
                inner = begin_round(item, local, out)
                inner[_LOOP] = items, index
                body(scope, inner, out)
            if not items:
                otherwise(scope, local, out)

        return loop

    def _target(self, node: nodes.Node) -> Callable[[Locals, Any], None]:
        def set_attribute(local: Locals, value: Any) -> None:
            if not isinstance(namespace := local.get(name), Namespace):
                raise self._failed("can only assign to namespaces")
            namespace[attribute] = operations.check_nesting(value)

        def unpack(local: Locals, value: Any) -> None:
            if not isinstance(value, list | tuple | dict):
                raise self._failed("value is not iterable")
            if len(value) != len(targets):
                raise self._failed(f"sequence of wrong length (expected {len(targets)}, got {len(value)})")
            for assign, item in zip(targets, value, strict=True):
                assign(local, item)

        match node:
            case nodes.Name(name=name):
                return lambda local, value: local.__setitem__(name, value)
            case nodes.NSRef(name=name, attr=attribute):
                return set_attribute
            case nodes.Tuple():
                targets = list(map(self._target, node.items))
                return unpack
        raise _unusable("Only a name can be set.")

    # Expressions

    def _passed_on(self, node: nodes.Node | None) -> Expression | None:
        """Compiles a reference, or one of the forms in which imported steps pass one on, so that 2.0 can stay 2.0."""
        match node:
            case nodes.Const(value=str() | None):
                return self._value(node)
            case nodes.Filter(name="as_prompt" | "as_markdown", args=[], kwargs=[]):
                subject = self._passed_on(node.node)
                return subject and _call(FILTERS[node.name].apply, subject)
            case nodes.CondExpr(test=nodes.Test(name="defined" | "none")):
                then, otherwise = self._passed_on(node.expr1), self._passed_on(node.expr2)
                return then and otherwise and _conditional(self._value(node.test), then, otherwise)
            case nodes.BinExpr(operator="+" | "-" | "*" | "/" as op, right=nodes.Const(value=int() | float() as by)):
                if (path := path_of(node.left)) and path[0] == "vars" and (old := self._passed_on(node.left)):
                    return lambda scope, local: leniency.change_variable(old(scope, local), op, by, scope)
            case nodes.Node() if path_of(node):
                look_up = self._optional(node)
                return lambda scope, local: leniency.final(look_up(scope, local), scope)
        return None

    def _value(self, node: nodes.Node | None) -> Expression:
        match node:
            case None:
                return _constant(None)
            case nodes.Const():
                return _constant(node.value)
            case nodes.Name() | nodes.Getattr() | nodes.Getitem() | nodes.Filter(name="default" | "d"):
                look_up = self._optional(node)
                return lambda scope, local: (
                    leniency.final(found, scope)
                    if type(found := look_up(scope, local)) is Missing
                    else normalized(found)
                )
            case nodes.List() | nodes.Tuple():
                return _call(lambda *items: list(items), *map(self._value, node.items))
            case nodes.Dict():
                sides = (side for pair in node.items for side in (pair.key, pair.value))
                return _call(operations.make_object, *map(self._value, sides))
            case nodes.And() | nodes.Or():
                left, right = self._value(node.left), self._value(node.right)
                if isinstance(node, nodes.And):
                    return lambda scope, local: left(scope, local) and right(scope, local)
                return lambda scope, local: left(scope, local) or right(scope, local)
            case nodes.Not():
                return _call(lambda value: not value, self._value(node.node))
            case nodes.UnaryExpr():
                return _call(calculate, _constant(0), _constant(node.operator), self._value(node.node))
            case nodes.Concat():
                return _call(concatenate, *map(self._value, node.nodes))
            case nodes.CondExpr():
                return _conditional(self._value(node.test), self._value(node.expr1), self._value(node.expr2))
            case nodes.Compare():
                return self._comparison(node)
            case _ if found := as_function(node):
                return _call(found[0], *map(self._value, found[1]))
            case nodes.Filter():
                return self._filter(FILTERS[node.name], self._value(node.node), node, self._value)
            case nodes.Test():
                subject = self._optional if node.name in ("defined", "undefined") else self._value
                return self._filter(TESTS[node.name], subject(node.node), node, self._value)
            case nodes.Call():
                return self._function(node)
        raise _unusable("This kind of expression is not available.")

    def _optional(self, node: nodes.Node | None) -> Expression:
        """Compiles an expression in which a look-up that finds nothing gives Missing."""
        match node:
            case nodes.Getattr(node=nodes.Name(name="loop"), attr=name) if self._loops:
                if name not in operations.LOOP_FIELDS:
                    raise _unusable(f"A loop has no {quoted(name)}.{hint(name, operations.LOOP_FIELDS)}")
                field = operations.LOOP_FIELDS[name]
                return lambda scope, local: field(*local[_LOOP])
            case nodes.Node() if (path := path_of(node)) and not (self._loops and path[0] == "loop" and path[1]):
                root, keys = path[0], list(map(normalized, path[1]))
                return lambda scope, local: find(local[root], *keys) if root in local else find_name(scope, root, *keys)
            case nodes.Getitem(arg=nodes.Slice() as part):
                return _call(operations.cut, *map(self._value, (node.node, part.start, part.stop, part.step)))
            case nodes.Getattr() | nodes.Getitem():
                holder = self._optional(node.node)
                key = _constant(node.attr) if isinstance(node, nodes.Getattr) else self._value(node.arg)
                return lambda scope, local: find(holder(scope, local), key(scope, local))
            case nodes.Filter(name="default" | "d"):
                return self._filter(FILTERS["default"], self._optional(node.node), node, self._optional)
        return self._value(node)

    def _comparison(self, node: nodes.Compare) -> Expression:
        first = self._value(node.expr)
        links = [(TESTS[COMPARISONS[each.op]].apply, each.op != "notin", self._value(each.expr)) for each in node.ops]

        def compare(scope: Scope, local: Locals) -> bool:
            left = first(scope, local)
            for test, wanted, operand in links:
                if test(left, right := operand(scope, local)) != wanted:
                    return False
                left = right
            return True

        return compare

    def _filter(
        self, entry: TemplateFilter, subject: Expression, call: FilterCall, argument: Callable[[nodes.Node], Expression]
    ) -> Expression:
        entry.check_arguments(len(call.args), [str(keyword.key) for keyword in keywords(call)])
        return _call_with_arguments(entry.apply, [subject], call, argument)

    def _function(self, call: nodes.Call) -> Expression:
        match call.node:
            case nodes.Getattr(attr="join") if len(call.args) == 1:  # ', '.join(names)
                return _call(FILTERS["join"].apply, self._value(call.args[0]), self._value(call.node.node))
            case nodes.Getattr(attr=name):  # a method is the filter or the test of its name
                if name in ("count", "format"):
                    raise _unusable(f"There is no method {name}().")
                return self._filter(TESTS.get(name) or FILTERS[name], self._value(call.node.node), call, self._value)
            case nodes.Name(name="range") if not call.kwargs:
                return _call_with_arguments(operations.make_range, [], call, self._value)
            case nodes.Name(name="dict"):
                return _call_with_arguments(operations.make_dict, [], call, self._value)
            case nodes.Name(name="namespace"):
                fields = _call_with_arguments(operations.make_dict, [], call, self._value)
                return lambda scope, local: Namespace(fields(scope, local))
            case nodes.Name(name=name) if name in FILTERS:
                raise _unusable(f"{name} is a filter. Write it as value | {FILTERS[name].usage}.")
            case nodes.Name(name=name):
                raise _unusable(f"There is no function {quoted(name)}.{hint(name, _FUNCTIONS)}")
        raise _unusable("A value cannot be called.")

    def _failed(self, cause: str) -> StepError:
        return _unusable(f"{quoted(self._source)} failed: {cause}.")


def as_function(node: nodes.Node | None) -> tuple[Callable[..., Json], Sequence[nodes.Node | None]] | None:
    """Returns arithmetic, or a filter with constant arguments, as a function and its operands."""
    match node:
        case nodes.BinExpr(operator=op) if op not in ("and", "or"):
            return (lambda left, right: calculate(left, op, right)), (node.left, node.right)
        case nodes.Filter(kwargs=[], dyn_args=None, dyn_kwargs=None):
            constants = [_literal(each.value) for each in node.args if isinstance(each, nodes.Const)]
            if len(constants) == len(node.args):
                entry = FILTERS[node.name]
                entry.check_arguments(len(constants), [])
                return (lambda value: entry.apply(value, *constants)), (node.node,)
    return None


def path_of(node: nodes.Node | None) -> tuple[str, list[Json]] | None:
    """Returns the name and keys of a plain reference such as row['Unit Price']."""
    match node:
        case nodes.Name():
            return node.name, []
        case nodes.Getattr(attr=key) | nodes.Getitem(arg=nodes.Const(value=key)) if start := path_of(node.node):
            return start[0], [*start[1], key]
    return None


def keywords(call: FilterCall) -> list[nodes.Keyword]:
    return [keyword for keyword in call.iter_child_nodes(only=("kwargs",)) if isinstance(keyword, nodes.Keyword)]


def _call(function: Callable[..., Any], *operands: Expression) -> Expression:
    if len(operands) == 1:
        only = operands[0]
        return lambda scope, local: normalized(function(only(scope, local)))
    return lambda scope, local: normalized(function(*[operand(scope, local) for operand in operands]))


def _call_with_arguments(
    function: Callable[..., Any],
    first: list[Expression],
    call: FilterCall,
    argument: Callable[[nodes.Node], Expression],
) -> Expression:
    if call.dyn_args or call.dyn_kwargs:
        raise _unusable("Arguments cannot be spread with * or **.")
    positional = [*first, *map(argument, call.args)]
    named = {str(keyword.key): argument(keyword.value) for keyword in keywords(call)}
    count = len(positional)

    def apply(*values: Any) -> Any:
        return function(*values[:count], **dict(zip(named, values[count:], strict=True)))

    return _call(apply if named else function, *positional, *named.values())


def _conditional(test: Expression, then: Expression, otherwise: Expression) -> Expression:
    return lambda scope, local: then(scope, local) if test(scope, local) else otherwise(scope, local)


def _constant(value: Json) -> Expression:
    value = _literal(value)
    return lambda scope, local: value


def _literal(value: Json) -> Any:
    if value == math.inf:
        raise _unusable("A number in the expression is too large.")
    return normalized(value)


def _unusable(message: str) -> StepError:
    return StepError("bad_expression", message)
