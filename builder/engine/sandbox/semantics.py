"""Passes for forms that Monty would run with another meaning than Python's. Each acts only on code that needs it."""

import ast
import collections
import datetime
import decimal
import re
from functools import cached_property

from builder.engine.sandbox.rewriter import Rewriter, expression

KINDS = (
    *(str, bytes, bool, int, float, list, tuple, dict, set, frozenset, range, re.Match, decimal.Decimal),
    *(collections.Counter, collections.defaultdict, collections.deque),
    *(datetime.date, datetime.datetime, datetime.time, datetime.timedelta, datetime.timezone),
)
IGNORED_METHODS = ("__format__", "__setattr__", "__iadd__", "__isub__", "__imul__", "__itruediv__", "__ior__")


class Deletion(Rewriter):
    """Monty has no `del`. A deleted name holds a mark, which each read of that name looks for."""

    @cached_property
    def deleted(self) -> set[str]:
        return {node.id for node in self.nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Del)}

    def visit_Name(self, node: ast.Name) -> ast.expr:
        is_read = isinstance(node.ctx, ast.Load) and node.id in self.deleted
        return self.helped("unless_deleted", node, ast.Constant(node.id)) if is_read else node

    def visit_AugAssign(self, node: ast.AugAssign) -> list[ast.stmt]:
        self.generic_visit(node)
        is_deleted = isinstance(node.target, ast.Name) and node.target.id in self.deleted
        return [self._reading(node.target, node), node] if is_deleted else [node]

    def _reading(self, name: ast.expr, place: ast.stmt) -> ast.stmt:
        return ast.copy_location(ast.Expr(self.visit(expression(ast.unparse(name)))), place)

    def visit_Delete(self, node: ast.Delete) -> list[ast.stmt]:
        self.generic_visit(node)
        statements: list[ast.stmt] = []
        for target in node.targets:
            match target:
                case ast.Subscript(slice=ast.Slice(step=None)):
                    statements.append(ast.Assign([target], ast.List([])))
                case ast.Subscript(slice=key) if not isinstance(key, ast.Slice):
                    statements.append(ast.Expr(ast.Call(ast.Attribute(target.value, "pop"), [key], [])))
                case ast.Name():
                    statements.append(self._reading(target, node))
                    statements.append(ast.Assign([target], self.from_shim("methods", "DELETED")))
                case _:
                    return [node]
        return [ast.copy_location(statement, node) for statement in statements]


class Truth(Rewriter):
    """Monty does not ask a class for its truth or length. XML elements have both."""

    def visit_Module(self, node: ast.Module) -> ast.AST:
        defined = {part.name for part in self.nodes if isinstance(part, ast.FunctionDef)}
        has_xml = any(path.startswith("xml") for path in self.imports.paths.values())
        return self.generic_visit(node) if has_xml or defined & {"__bool__", "__len__"} else node

    def generic_visit(self, node: ast.AST) -> ast.AST:
        super().generic_visit(node)
        match node:
            case ast.If() | ast.IfExp() | ast.While() | ast.Assert():
                node.test = self.helped("truth", node.test)
            case ast.comprehension():
                node.ifs = [self.helped("truth", test) for test in node.ifs]
            case ast.UnaryOp(op=ast.Not()):
                node.operand = self.helped("truth", node.operand)
            case ast.BoolOp(values=[*firsts, made]):
                for first in reversed(firsts):
                    test, kept = self.helped("truth", first), self.helped("last_tested")
                    made = ast.IfExp(test, *((kept, made) if isinstance(node.op, ast.Or) else (made, kept)))
                return made
            case ast.Call(args=[ast.Constant(None), _]) if self.imports.path(node.func) == "builtins.filter":
                node.args[0] = self.from_shim("methods", "truth")
            case ast.Call(args=[subject]):
                match self.imports.path(node.func):
                    case "builtins.bool":
                        return self.helped("truth", subject)
                    case "builtins.len":
                        return self.helped("length_of", subject)
                    case "builtins.any" | "builtins.all":
                        loop = ast.comprehension(expression("_each"), subject, [], 0)
                        node.args = [ast.GeneratorExp(self.helped("truth", expression("_each")), [loop])]
        return node


class Order(Rewriter):
    """An OrderedDict is a plain dict here, so what would tell the two apart fails."""

    def visit_Module(self, node: ast.Module) -> ast.AST:
        return self.generic_visit(node) if any(map(self._is_ordered, self.nodes)) else node

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        self.generic_visit(node)
        match node:
            case ast.Compare(left=ast.Constant() | ast.Dict()) | ast.Compare(comparators=[ast.Constant() | ast.Dict()]):
                return node
            case ast.Compare(ops=[ast.Eq() | ast.NotEq() | ast.In() | ast.NotIn() as sign], comparators=[right]):
                asked = self.helped("equals" if isinstance(sign, ast.Eq | ast.NotEq) else "is_among", node.left, right)
                return asked if isinstance(sign, ast.Eq | ast.In) else ast.UnaryOp(ast.Not(), asked)
        return node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        match node:
            case ast.Call(func=ast.Attribute(subject, "move_to_end" | "popitem" as method)):
                return ast.Call(self.from_shim("methods", f"ordered_{method}"), [subject, *node.args], node.keywords)
            case ast.Call(func=ast.Name("isinstance"), args=[subject, kind]) if self._is_ordered(kind):
                return self.helped("is_ordered", subject)
        return node

    def _is_ordered(self, node: ast.AST) -> bool:
        return self.imports.path(node) == "collections.OrderedDict"


class Gaps(Rewriter):
    """What Monty lacks must fail the step, and not be taken for a fact about the user's values."""

    @cached_property
    def members(self) -> ast.expr:
        """As `str.upper`, each built-in member that has the name of one which the code reads or asks for."""
        names = {node.attr for node in self.nodes if isinstance(node, ast.Attribute)}
        names |= {node.value for node in self.nodes if isinstance(node, ast.Constant) and isinstance(node.value, str)}
        found = [f"{kind.__name__}.{name}" for kind in KINDS for name in sorted(names & _members(kind))]
        return ast.Constant(f" {' '.join(found)} ")

    def visit_ExceptHandler(self, node: ast.ExceptHandler) -> ast.AST:
        self.generic_visit(node)
        node.type, node.name = node.type or expression("BaseException"), node.name or "_error"
        node.body.insert(0, ast.If(self.helped("is_gap", expression(node.name), self.members), [ast.Raise()], []))
        return node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        match self.imports.path(node.func), len(node.args):
            case "builtins.hasattr", 2:
                return self.helped("has_attribute", *node.args, self.members)
            case "builtins.getattr", 3:
                return self.helped("attribute_or", *node.args, self.members)
        return node

    def visit_ClassDef(self, node: ast.ClassDef) -> ast.AST:
        for part in node.body:
            if isinstance(part, ast.FunctionDef) and part.name in IGNORED_METHODS:
                error = expression(f"NotImplementedError('The sandbox has no `{part.name}`.')")
                return ast.copy_location(ast.Raise(error), part)
        return self.generic_visit(node)


def _members(kind: type) -> set[str]:
    return {name for name in dir(kind) if getattr(kind, name) is not None}
