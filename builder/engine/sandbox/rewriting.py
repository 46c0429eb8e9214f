"""Rewrites ordinary Python into code that Monty runs with the same meaning. Each pass acts only where it is needed."""

import ast
import builtins
import collections
import datetime
import decimal
import re
from collections import defaultdict
from functools import cached_property, lru_cache
from typing import NamedTuple

from builder.engine.sandbox import library
from builder.engine.sandbox.analysis import IGNORED_METHODS, ImportedNames, bindings
from contract.workflow.settings import parse_python

KINDS = (
    *(str, bytes, bool, int, float, list, tuple, dict, set, frozenset, range, re.Match, decimal.Decimal),
    *(collections.Counter, collections.defaultdict, collections.deque),
    *(datetime.date, datetime.datetime, datetime.time, datetime.timedelta, datetime.timezone),
)
EAGER = ("builtins.enumerate", "builtins.reversed", "builtins.zip")
READ_ALL = (
    *(f"builtins.{name}" for name in ("dict", "dict.fromkeys", "frozenset", "list", "set", "tuple")),
    *(f"builtins.{name}" for name in ("max", "min", "sorted", "sum")),
    *("collections.Counter", "collections.deque", "math.fsum", "math.prod", "statistics.mean", "statistics.median"),
)
SETTER = "if False: {0} = None\ndef _set_{0}(_value):\n    {1} {0}\n    {0} = _value\n    return _value"
METHODS = frozenset(name for kind in (str, list, dict, set) for name in dir(kind) if not name.startswith("_"))
EXCEPTIONS = frozenset(name for name in dir(builtins) if name.endswith(("Error", "Exception")))
TAKE_A_KEY = ("sorted", "sort", "min", "max", "groupby")
KEYED = ("builtins.sorted", "builtins.min", "builtins.max")
SHIMMED_METHODS = ("decode", "encode", "format_map", "isocalendar", "timetuple", "translate")
ERROR_DETAILS = ("msg", "pos", "lineno", "colno")


def expression(source: str) -> ast.expr:
    return ast.parse(source, mode="eval").body


class RewritePass(ast.NodeTransformer):
    def __init__(self, tree: ast.Module, imports: ImportedNames, shims: defaultdict[str, set[str]]) -> None:
        self.nodes = list(ast.walk(tree))
        self.imports = imports
        self.shims = shims  # the members that the rewritten code needs, by module

    @property
    def calls_host(self) -> bool:
        """True if the code may call a host function, which Monty cannot do from within a built-in such as `map`."""
        modules = {found[0] for path in self.imports.paths.values() if (found := library.split(path))}
        return not modules.isdisjoint(library.HOST_FUNCTIONS.keys() - {"json"})

    def from_shim(self, module: str, name: str) -> ast.expr:
        self.shims[module].add(name)
        return expression(f"{library.shim_name(module)}[{name!r}]")

    def call_shim(self, name: str, *arguments: ast.expr, shim: str = "methods") -> ast.Call:
        return ast.Call(self.from_shim(shim, name), list(arguments), [])


class DelStatements(RewritePass):
    """Replaces `del`, which Monty lacks. A deleted name holds a marker, which each read of that name checks for."""

    @cached_property
    def deleted(self) -> set[str]:
        return {node.id for node in self.nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Del)}

    def visit_Name(self, node: ast.Name) -> ast.expr:
        is_read = isinstance(node.ctx, ast.Load) and node.id in self.deleted
        return self.call_shim("unless_deleted", node, ast.Constant(node.id)) if is_read else node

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


class TruthTests(RewritePass):
    """Calls `__bool__` and `__len__` explicitly, since Monty does not. XML elements rely on both."""

    def visit_Module(self, node: ast.Module) -> ast.AST:
        defined = {part.name for part in self.nodes if isinstance(part, ast.FunctionDef)}
        has_xml = any(path.startswith("xml") for path in self.imports.paths.values())
        return self.generic_visit(node) if has_xml or defined & {"__bool__", "__len__"} else node

    def generic_visit(self, node: ast.AST) -> ast.AST:
        super().generic_visit(node)
        match node:
            case ast.If() | ast.IfExp() | ast.While() | ast.Assert():
                node.test = self.call_shim("truth", node.test)
            case ast.comprehension():
                node.ifs = [self.call_shim("truth", test) for test in node.ifs]
            case ast.UnaryOp(op=ast.Not()):
                node.operand = self.call_shim("truth", node.operand)
            case ast.BoolOp(values=[*firsts, made]):
                for first in reversed(firsts):
                    test, kept = self.call_shim("truth", first), self.call_shim("last_tested")
                    made = ast.IfExp(test, *((kept, made) if isinstance(node.op, ast.Or) else (made, kept)))
                return made
            case ast.Call(args=[ast.Constant(None), _]) if self.imports.path(node.func) == "builtins.filter":
                node.args[0] = self.from_shim("methods", "truth")
            case ast.Call(args=[subject]):
                match self.imports.path(node.func):
                    case "builtins.bool":
                        return self.call_shim("truth", subject)
                    case "builtins.len":
                        return self.call_shim("length_of", subject)
                    case "builtins.any" | "builtins.all":
                        loop = ast.comprehension(expression("_each"), subject, [], 0)
                        node.args = [ast.GeneratorExp(self.call_shim("truth", expression("_each")), [loop])]
        return node


class OrderedDicts(RewritePass):
    """Makes whatever would tell an OrderedDict from a dict fail, since they are the same type here."""

    def visit_Module(self, node: ast.Module) -> ast.AST:
        return self.generic_visit(node) if any(map(self._is_ordered, self.nodes)) else node

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        self.generic_visit(node)
        match node:
            case ast.Compare(left=ast.Constant() | ast.Dict()) | ast.Compare(comparators=[ast.Constant() | ast.Dict()]):
                return node
            case ast.Compare(ops=[ast.Eq() | ast.NotEq() | ast.In() | ast.NotIn() as sign], comparators=[right]):
                asked = self.call_shim(
                    "equals" if isinstance(sign, ast.Eq | ast.NotEq) else "is_among", node.left, right
                )
                return asked if isinstance(sign, ast.Eq | ast.In) else ast.UnaryOp(ast.Not(), asked)
        return node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        match node:
            case ast.Call(func=ast.Attribute(subject, "move_to_end" | "popitem" as method)):
                return ast.Call(self.from_shim("methods", f"ordered_{method}"), [subject, *node.args], node.keywords)
            case ast.Call(func=ast.Name("isinstance"), args=[subject, kind]) if self._is_ordered(kind):
                return self.call_shim("is_ordered", subject)
        return node

    def _is_ordered(self, node: ast.AST) -> bool:
        return self.imports.path(node) == "collections.OrderedDict"


class MissingFeatures(RewritePass):
    """Keeps code from catching an error that comes from a feature which Monty lacks, so that the step fails."""

    @cached_property
    def members(self) -> ast.expr:
        """Lists the built-in members, such as `str.upper`, whose names appear in the code."""
        names = {node.attr for node in self.nodes if isinstance(node, ast.Attribute)}
        names |= {node.value for node in self.nodes if isinstance(node, ast.Constant) and isinstance(node.value, str)}
        found = [f"{kind.__name__}.{name}" for kind in KINDS for name in sorted(names & _members(kind))]
        return ast.Constant(f" {' '.join(found)} ")

    def visit_ExceptHandler(self, node: ast.ExceptHandler) -> ast.AST:
        self.generic_visit(node)
        node.type, node.name = node.type or expression("BaseException"), node.name or "_error"
        node.body.insert(0, ast.If(self.call_shim("is_gap", expression(node.name), self.members), [ast.Raise()], []))
        return node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        match self.imports.path(node.func), len(node.args):
            case "builtins.hasattr", 2:
                return self.call_shim("has_attribute", *node.args, self.members)
            case "builtins.getattr", 3:
                return self.call_shim("attribute_or", *node.args, self.members)
        return node

    def visit_ClassDef(self, node: ast.ClassDef) -> ast.AST:
        for part in node.body:
            if isinstance(part, ast.FunctionDef) and part.name in IGNORED_METHODS:
                error = expression(f"NotImplementedError('The sandbox has no `{part.name}`.')")
                return ast.copy_location(ast.Raise(error), part)
        return self.generic_visit(node)


def _members(kind: type) -> set[str]:
    return {name for name in dir(kind) if getattr(kind, name) is not None}


class LazyIterators(RewritePass):
    """Makes generators, `zip`, `enumerate` and `reversed` lazy, which in Monty they are not, unless read at once."""

    assigned: set[str] | None = None  # names set by `:=` in the current function's generators; None in a lambda
    in_generator = False

    @cached_property
    def has_generators(self) -> bool:
        return self.calls_host or any(isinstance(node, ast.GeneratorExp) for node in self.nodes)

    def visit_GeneratorExp(self, node: ast.GeneratorExp) -> ast.expr:
        """Turns each `for` into an iterator over the results for one item."""
        outer, self.in_generator = self.in_generator, True
        self.generic_visit(node)
        self.in_generator = outer
        made = node.elt
        for loop in reversed(node.generators):
            of_one = ast.ListComp(made, [ast.comprehension(loop.target, expression("[_item]"), loop.ifs, 0)])
            function = ast.Lambda(ast.arguments([], [ast.arg("_item")], None, [], [], None, []), of_one)
            made = self.call_shim("generator" if made is node.elt else "nested", loop.iter, function, shim="iterators")
        return made

    def visit_Name(self, node: ast.Name) -> ast.expr:
        return self.from_shim("iterators", f"lazy_{node.id}") if self.imports.path(node) in EAGER else node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        path, method = self.imports.path(node.func), getattr(node.func, "attr", "")
        if len(node.args) == 1 and not isinstance(node.args[0], ast.Starred):
            if path in READ_ALL or (method in ("join", "writerows") and not path):
                items = self._read_all(node.args.pop())
                self.generic_visit(node)
                node.args = [items]
                return node
            if self.has_generators and not node.keywords:
                if path in ("builtins.any", "builtins.all"):
                    truth = ast.Constant(path == "builtins.any")
                    node.args = [self.call_shim("first_deciding", self.visit(node.args[0]), truth, shim="iterators")]
                    return node
                if isinstance(node.func, ast.Attribute) and method in ("extend", "update") and not path:
                    return self.call_shim(
                        method, self.visit(node.func.value), self.visit(node.args[0]), shim="iterators"
                    )
        return self.generic_visit(node)

    def visit_Starred(self, node: ast.Starred) -> ast.AST:
        return ast.Starred(self._read_all(node.value), node.ctx) if isinstance(node.ctx, ast.Load) else node

    def visit_Assign(self, node: ast.Assign) -> ast.AST:
        if isinstance(node.value, ast.GeneratorExp) and isinstance(node.targets[0], ast.Tuple):
            node.value = ast.ListComp(node.value.elt, node.value.generators)
        return self.generic_visit(node)

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.AST:
        if isinstance(node.value, ast.GeneratorExp) and isinstance(node.op, ast.Add):
            extended = self.call_shim(
                "extend", self.visit(expression(ast.unparse(node.target))), self.visit(node.value), shim="iterators"
            )
            return ast.copy_location(ast.Expr(extended), node)
        return self.generic_visit(node)

    def visit_NamedExpr(self, node: ast.NamedExpr) -> ast.AST:
        """Turns `:=` into a call to a setter, since inside a generator's lambda it could not reach the function."""
        self.generic_visit(node)
        if not self.in_generator or self.assigned is None:
            return node
        self.assigned.add(node.target.id)
        return ast.Call(expression(f"_set_{node.target.id}"), [node.value], [])

    def visit_Module(self, node: ast.Module | ast.FunctionDef | ast.Lambda) -> ast.AST:
        outer, self.assigned = self.assigned, None if isinstance(node, ast.Lambda) else set()
        self.generic_visit(node)
        if not isinstance(node, ast.Lambda):
            for name in sorted(self.assigned or ()):
                reach = "global" if isinstance(node, ast.Module) else "nonlocal"
                node.body[:0] = ast.parse(SETTER.format(name, reach)).body
        self.assigned = outer
        return node

    visit_FunctionDef = visit_Lambda = visit_Module

    def _read_all(self, node: ast.expr) -> ast.expr:
        match node:
            case ast.GeneratorExp():
                self.generic_visit(node)
                return ast.ListComp(node.elt, node.generators)
            case ast.Call() if self.imports.path(node.func) in EAGER and not self.has_generators:
                node.args = [self.visit(argument) for argument in node.args]
                return node
        visited: ast.expr = self.visit(node)
        return self.call_shim("listed", visited, shim="iterators") if self.has_generators else visited


class RewrittenCode(NamedTuple):
    source: str
    lines: dict[int, int]  # maps the lines of `source` to the user's lines


@lru_cache(maxsize=512)
def rewritten(code: str) -> RewrittenCode:
    try:
        tree = parse_python(code)
        before = ast.dump(tree)
        imports, shims = ImportedNames(tree), defaultdict[str, set[str]](set)
        for rewriter in (MissingFeatures, OrderedDicts, TruthTests, LazyIterators, LibraryCalls, DelStatements):
            tree = ast.fix_missing_locations(rewriter(tree, imports, shims).visit(tree))
        if ast.dump(tree) != before:
            head = library.HOST_BRIDGE + "".join(library.loader(*used) for used in shims.items())
            source = ast.unparse(tree)
            return RewrittenCode(head + source, _lines(tree, parse_python(source), head.count("\n")))
    except (SyntaxError, ValueError, RecursionError):
        pass  # Monty reports the error
    return RewrittenCode(code, {line: line for line in range(1, code.count("\n") + 2)})


def _lines(tree: ast.Module, written: ast.Module, offset: int) -> dict[int, int]:
    old, new = ([node for node in ast.walk(each) if isinstance(node, ast.stmt)] for each in (tree, written))
    return {after.lineno + offset: before.lineno for before, after in zip(old, new, strict=True)}


def _may_only_pad(spec: ast.expr) -> bool:
    """Returns whether a format spec only pads, as `>8` or `<{width}` does."""
    parts = spec.values if isinstance(spec, ast.JoinedStr) else [spec]
    written = "".join(str(part.value) for part in parts if isinstance(part, ast.Constant))
    return bool(written and re.fullmatch(r"(.?[<>^])?\d*", written))


class LibraryCalls(RewritePass):
    """Points imports and calls at the shims and host functions."""

    @cached_property
    def errors(self) -> set[str | None]:
        return {node.name for node in self.nodes if isinstance(node, ast.ExceptHandler)}

    @cached_property
    def reads_args(self) -> bool:
        return any(isinstance(node, ast.Attribute) and node.attr == "args" for node in self.nodes)

    def visit_Import(self, node: ast.Import | ast.ImportFrom) -> list[ast.stmt]:
        statements: list[ast.stmt] = []
        for alias, name, path in bindings(node):
            found = library.split(path)
            if member := self._member(path):
                statements.append(ast.Assign([ast.Name(name, ast.Store())], member))
            elif self.imports.is_unused(node, name):
                continue
            elif not library.has(path) or (found and found[0] in (*library.NATIVE, *library.PARTIAL)) or path == "os":
                is_from = isinstance(node, ast.ImportFrom)
                statements.append(
                    ast.ImportFrom(path.rpartition(".")[0], [alias], 0) if is_from else ast.Import([alias])
                )
        return [ast.copy_location(statement, node) for statement in statements or [ast.Pass()]]

    visit_ImportFrom = visit_Import

    def visit_ExceptHandler(self, node: ast.ExceptHandler) -> ast.AST:
        if isinstance(node.type, ast.Tuple):  # UnicodeError is itself a tuple here
            kinds = node.type.elts
            node.type.elts = [
                ast.Starred(k, ast.Load()) if self.imports.path(k) == "builtins.UnicodeError" else k for k in kinds
            ]
        return self.generic_visit(node)

    def visit_Name(self, node: ast.Name) -> ast.AST:
        path = self.imports.path(node)
        return (path and path.removeprefix("builtins.") in library.members("builtins") and self._member(path)) or node

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        if member := self._member(self.imports.path(node)):
            return member
        if isinstance(node.ctx, ast.Load):
            if node.attr == "__class__":
                return ast.Call(expression("type"), [self.visit(node.value)], [])
            if node.attr == "args":
                return self.call_shim("arguments_of", self.visit(node.value))
            if node.attr in ERROR_DETAILS and isinstance(node.value, ast.Name) and node.value.id in self.errors:
                return self.call_shim("error_detail", node.value, ast.Constant(node.attr))
        return self.generic_visit(node)

    def visit_FormattedValue(self, node: ast.FormattedValue) -> ast.AST:
        self.generic_visit(node)
        if node.conversion < 0 and node.format_spec and _may_only_pad(node.format_spec):
            node.value = self.call_shim("paddable", node.value)
        return node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        path = self.imports.path(node.func) or ""
        if path in ("builtins.map", "builtins.filter") and node.args:
            node.args[0] = self._as_function(node.args[0])
        called = node.func.attr if isinstance(node.func, ast.Attribute) else path.rpartition(".")[2]
        for keyword in node.keywords:
            if keyword.arg == "key" and called in TAKE_A_KEY:
                keyword.value = self._as_function(keyword.value)
        self.generic_visit(node)
        if self.calls_host and path in ("builtins.map", "builtins.filter") and not node.keywords:
            node.func = self.from_shim("iterators", f"lazy_{called}")
        if self.calls_host and any(keyword.arg == "key" for keyword in node.keywords):
            match node:
                case ast.Call(args=[items]) if path in KEYED and not isinstance(items, ast.Starred):
                    return ast.Call(self.from_shim("iterators", "keyed"), [node.func, items], node.keywords)
                case ast.Call(func=ast.Attribute(items, "sort"), args=[]):
                    return ast.Call(self.from_shim("iterators", "sort"), [items], node.keywords)
        if path in ("builtins.int", "builtins.float") and node.args and not isinstance(node.args[0], ast.Starred):
            node.args[0] = self.call_shim("in_ascii_digits", node.args[0])
        match node:
            case _ if path.removeprefix("builtins.") in EXCEPTIONS and self.reads_args:
                return self.call_shim("error_of", node.func, *node.args)
            case ast.Call(args=[ast.Constant(str()) | ast.JoinedStr()] | []):
                pass
            case _ if path.removeprefix("builtins.") in EXCEPTIONS:  # Monty's exceptions take one string
                said = node.args[0] if len(node.args) == 1 else ast.Tuple(node.args)
                node.args = [ast.Call(expression("str"), [said], [])]
            case _ if path.endswith(".JSONDecodeError"):
                node.args = [self.call_shim("error_text", *node.args)]
        match node:
            case ast.Call(args=[value, spec]) if path == "builtins.format" and _may_only_pad(spec):
                node.args[0] = self.call_shim("paddable", value)
            case ast.Call(func=ast.Attribute(subject, "format")) if not path:
                return ast.Call(self.from_shim("methods", "formatted"), [subject, *node.args], node.keywords)
        if path == "datetime.timedelta":
            node.func = self.from_shim("methods", "duration_of")
        if isinstance(node.func, ast.Attribute) and node.func.attr in SHIMMED_METHODS and not path:
            return ast.Call(self.from_shim("methods", node.func.attr), [node.func.value, *node.args], node.keywords)
        return node

    def _as_function(self, node: ast.expr) -> ast.expr:
        """Wraps a built-in method in a lambda, since Monty cannot pass one as a value, as in `key=scores.get`."""
        if not isinstance(node, ast.Attribute) or node.attr not in METHODS:
            return node
        path = self.imports.path(node)
        if path and not path.startswith("builtins."):
            return node
        if path:
            return expression(f"lambda _subject, *_rest: _subject.{node.attr}(*_rest)")
        return expression(f"(lambda _subject: lambda *_rest: _subject.{node.attr}(*_rest))({ast.unparse(node.value)})")

    def _member(self, path: str | None) -> ast.expr | None:
        """Returns the shim or host function for a library name, or None if Monty has its own."""
        module, names = library.split(path or "") or ("", [])
        name = "_".join(names)
        if name in library.members(module):
            return self.from_shim(module, name)
        return (
            expression(f"_host_function({module!r}, {name!r})")
            if name in library.HOST_FUNCTIONS.get(module, ())
            else None
        )
