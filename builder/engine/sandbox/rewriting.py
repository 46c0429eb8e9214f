"""Rewrites ordinary Python into what Monty runs: imports find the library, and missing forms get an equal one."""

import ast
import builtins
import re
from collections import defaultdict
from functools import cached_property, lru_cache
from typing import NamedTuple

from builder.engine.sandbox import library
from builder.engine.sandbox.imports import Imports, bindings
from builder.engine.sandbox.laziness import Laziness
from builder.engine.sandbox.rewriter import Rewriter, expression
from builder.engine.sandbox.semantics import Deletion, Gaps, Order, Truth
from contract.workflow.settings import parse_python

METHODS = frozenset(name for kind in (str, list, dict, set) for name in dir(kind) if not name.startswith("_"))
EXCEPTIONS = frozenset(name for name in dir(builtins) if name.endswith(("Error", "Exception")))
TAKE_A_KEY = ("sorted", "sort", "min", "max", "groupby")
KEYED = ("builtins.sorted", "builtins.min", "builtins.max")
SHIMMED_METHODS = ("decode", "encode", "format_map", "isocalendar", "timetuple", "translate")
ERROR_DETAILS = ("msg", "pos", "lineno", "colno")


class Rewritten(NamedTuple):
    source: str
    lines: dict[int, int]  # the user's line, for each line of `source` that stands for one


@lru_cache(maxsize=512)
def rewritten(code: str) -> Rewritten:
    try:
        tree = parse_python(code)
        before = ast.dump(tree)
        imports, shims = Imports(tree), defaultdict[str, set[str]](set)
        for rewriter in (Gaps, Order, Truth, Laziness, _Library, Deletion):
            tree = ast.fix_missing_locations(rewriter(tree, imports, shims).visit(tree))
        if ast.dump(tree) != before:
            head = library.LENDING + "".join(library.loader(*used) for used in shims.items())
            source = ast.unparse(tree)
            return Rewritten(head + source, _lines(tree, parse_python(source), head.count("\n")))
    except (SyntaxError, ValueError, RecursionError):
        pass  # Monty names the mistake
    return Rewritten(code, {line: line for line in range(1, code.count("\n") + 2)})


def _lines(tree: ast.Module, written: ast.Module, offset: int) -> dict[int, int]:
    old, new = ([node for node in ast.walk(each) if isinstance(node, ast.stmt)] for each in (tree, written))
    return {after.lineno + offset: before.lineno for before, after in zip(old, new, strict=True)}


def _may_only_pad(spec: ast.expr) -> bool:
    """Whether a format is such as `>8` or `<{width}`, with no type."""
    parts = spec.values if isinstance(spec, ast.JoinedStr) else [spec]
    written = "".join(str(part.value) for part in parts if isinstance(part, ast.Constant))
    return bool(written and re.fullmatch(r"(.?[<>^])?\d*", written))


class _Library(Rewriter):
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
            elif self.imports.is_idle(node, name):
                continue
            elif not library.has(path) or (found and found[0] in (*library.NATIVE, *library.PARTLY)) or path == "os":
                is_from = isinstance(node, ast.ImportFrom)
                statements.append(
                    ast.ImportFrom(path.rpartition(".")[0], [alias], 0) if is_from else ast.Import([alias])
                )
        return [ast.copy_location(statement, node) for statement in statements or [ast.Pass()]]

    def visit_ImportFrom(self, node: ast.ImportFrom) -> list[ast.stmt]:
        return self.visit_Import(node)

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
                return self.helped("arguments_of", self.visit(node.value))
            if node.attr in ERROR_DETAILS and isinstance(node.value, ast.Name) and node.value.id in self.errors:
                return self.helped("error_detail", node.value, ast.Constant(node.attr))
        return self.generic_visit(node)

    def visit_FormattedValue(self, node: ast.FormattedValue) -> ast.AST:
        self.generic_visit(node)
        if node.conversion < 0 and node.format_spec and _may_only_pad(node.format_spec):
            node.value = self.helped("paddable", node.value)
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
        if self.borrows and path in ("builtins.map", "builtins.filter") and not node.keywords:
            node.func = self.from_shim("iterators", f"lazy_{called}")
        if self.borrows and any(keyword.arg == "key" for keyword in node.keywords):
            match node:
                case ast.Call(args=[items]) if path in KEYED and not isinstance(items, ast.Starred):
                    return ast.Call(self.from_shim("iterators", "keyed"), [node.func, items], node.keywords)
                case ast.Call(func=ast.Attribute(items, "sort"), args=[]):
                    return ast.Call(self.from_shim("iterators", "sort"), [items], node.keywords)
        if path in ("builtins.int", "builtins.float") and node.args and not isinstance(node.args[0], ast.Starred):
            node.args[0] = self.helped("in_ascii_digits", node.args[0])
        match node:
            case _ if path.removeprefix("builtins.") in EXCEPTIONS and self.reads_args:
                return self.helped("error_of", node.func, *node.args)
            case ast.Call(args=[ast.Constant(str()) | ast.JoinedStr()] | []):
                pass
            case _ if path.removeprefix("builtins.") in EXCEPTIONS:  # Monty's take one text
                said = node.args[0] if len(node.args) == 1 else ast.Tuple(node.args)
                node.args = [ast.Call(expression("str"), [said], [])]
            case _ if path.endswith(".JSONDecodeError"):
                node.args = [self.helped("error_text", *node.args)]
        match node:
            case ast.Call(args=[value, spec]) if path == "builtins.format" and _may_only_pad(spec):
                node.args[0] = self.helped("paddable", value)
            case ast.Call(func=ast.Attribute(subject, "format")) if not path:
                return ast.Call(self.from_shim("methods", "formatted"), [subject, *node.args], node.keywords)
        if path == "datetime.timedelta":
            node.func = self.from_shim("methods", "duration_of")
        if isinstance(node.func, ast.Attribute) and node.func.attr in SHIMMED_METHODS and not path:
            return ast.Call(self.from_shim("methods", node.func.attr), [node.func.value, *node.args], node.keywords)
        return node

    def _as_function(self, node: ast.expr) -> ast.expr:
        """In Monty, a method of a built-in value can be called but not handed on, as in `key=scores.get`."""
        if not isinstance(node, ast.Attribute) or node.attr not in METHODS:
            return node
        path = self.imports.path(node)
        if path and not path.startswith("builtins."):
            return node
        if path:
            return expression(f"lambda _subject, *_rest: _subject.{node.attr}(*_rest)")
        return expression(f"(lambda _subject: lambda *_rest: _subject.{node.attr}(*_rest))({ast.unparse(node.value)})")

    def _member(self, path: str | None) -> ast.expr | None:
        """What stands in for a name of the library, unless it is Monty's own."""
        module, names = library.split(path or "") or ("", [])
        name = "_".join(names)
        if name in library.members(module):
            return self.from_shim(module, name)
        return expression(f"_lent({module!r}, {name!r})") if name in library.LENT.get(module, ()) else None
