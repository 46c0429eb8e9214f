"""Rewrites ordinary Python into what Monty runs: imports find the library, and missing forms get an equal one."""

import ast
import builtins
from collections import defaultdict
from functools import lru_cache
from typing import NamedTuple

from builder.engine.sandbox import library
from builder.engine.sandbox.imports import Imports, bindings
from contract.workflow.settings import parse_python

METHODS = frozenset(name for kind in (str, list, dict, set) for name in dir(kind) if not name.startswith("_"))
EXCEPTIONS = frozenset(name for name in dir(builtins) if name.endswith(("Error", "Exception")))
TAKE_A_KEY = ("sorted", "sort", "min", "max", "groupby")
DECIDED_BY = {"builtins.any": True, "builtins.all": False, "builtins.next": None}
ERROR_DETAILS = ("msg", "pos", "lineno", "colno")


class Rewritten(NamedTuple):
    source: str
    lines: dict[int, int]  # the user's line, for each line of `source` that stands for one


@lru_cache(maxsize=512)
def rewritten(code: str) -> Rewritten:
    try:
        tree = parse_python(code)
        before = ast.dump(tree)
        rewriter = _Rewriter(tree)
        tree = ast.fix_missing_locations(rewriter.visit(tree))
        if ast.dump(tree) != before:
            head = library.LENDING + "".join(library.loader(*used) for used in rewriter.shims.items())
            source = ast.unparse(tree)
            return Rewritten(head + source, _lines(tree, parse_python(source), head.count("\n")))
    except (SyntaxError, ValueError, RecursionError):
        pass  # Monty names the mistake
    return Rewritten(code, {line: line for line in range(1, code.count("\n") + 2)})


def _lines(tree: ast.Module, written: ast.Module, offset: int) -> dict[int, int]:
    old, new = ([node for node in ast.walk(each) if isinstance(node, ast.stmt)] for each in (tree, written))
    return {after.lineno + offset: before.lineno for before, after in zip(old, new, strict=True)}


def _expression(source: str) -> ast.expr:
    return ast.parse(source, mode="eval").body


class _Rewriter(ast.NodeTransformer):
    def __init__(self, tree: ast.Module) -> None:
        self.imports = Imports(tree)
        self.errors = {node.name for node in ast.walk(tree) if isinstance(node, ast.ExceptHandler)}
        self.shims: defaultdict[str, set[str]] = defaultdict(set)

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

    def visit_Name(self, node: ast.Name) -> ast.AST:
        path = self.imports.path(node)
        return (path and path.removeprefix("builtins.") in library.members("builtins") and self._member(path)) or node

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        if member := self._member(self.imports.path(node)):
            return member
        if isinstance(node.ctx, ast.Load):
            if node.attr == "__class__":
                return ast.Call(ast.Name("type"), [self.visit(node.value)], [])
            if node.attr in ERROR_DETAILS and isinstance(node.value, ast.Name) and node.value.id in self.errors:
                return self._helped("error_detail", node.value, ast.Constant(node.attr))
        return self.generic_visit(node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        path = self.imports.path(node.func) or ""
        if path in ("builtins.map", "builtins.filter") and node.args:
            node.args[0] = self._as_function(node.args[0])
        called = node.func.attr if isinstance(node.func, ast.Attribute) else path.rpartition(".")[2]
        for keyword in node.keywords:
            if keyword.arg == "key" and called in TAKE_A_KEY:
                keyword.value = self._as_function(keyword.value)
        self.generic_visit(node)
        if path in DECIDED_BY and node.args and isinstance(node.args[0], ast.GeneratorExp):
            node.args[0] = self._until_decided(node.args[0], DECIDED_BY[path])
        match node:
            case ast.Call(args=[ast.GeneratorExp() | ast.Call() as items, *_]) if path == "builtins.next":
                node.args[0] = ast.Call(ast.Name("iter"), [items], [])  # Monty makes lists of these
            case ast.Call(args=[ast.Constant(str()) | ast.JoinedStr()] | []):
                pass
            case _ if path.removeprefix("builtins.") in EXCEPTIONS:  # Monty's take one text
                said = node.args[0] if len(node.args) == 1 else ast.Tuple(node.args)
                node.args = [ast.Call(ast.Name("str"), [said], [])]
            case _ if path.endswith(".JSONDecodeError"):
                node.args = [self._helped("error_text", *node.args)]
        if path == "builtins.len" and any(known.startswith("xml") for known in self.imports.paths.values()):
            return self._helped("length_of", *node.args)
        if path == "datetime.timedelta":
            node.func = self._from_shim("methods", "duration_of")
        if path == "builtins.hasattr":
            return self._helped("has_attribute", *node.args)
        if isinstance(node.func, ast.Attribute) and node.func.attr in library.members("methods") and not path:
            return self._helped(node.func.attr, node.func.value, *node.args, named=node.keywords)
        return node

    def visit_Assign(self, node: ast.Assign) -> ast.AST:
        self.generic_visit(node)
        if isinstance(node.value, ast.GeneratorExp):  # it can be read once, and by `next`
            node.value = ast.Call(ast.Name("iter"), [node.value], [])
        return node

    def visit_Delete(self, node: ast.Delete) -> list[ast.stmt]:
        self.generic_visit(node)
        statements: list[ast.stmt] = []
        for target in node.targets:
            match target:
                case ast.Subscript(slice=ast.Slice(step=None)):
                    statements.append(ast.Assign([target], ast.List([])))
                case ast.Subscript(slice=key) if not isinstance(key, ast.Slice):
                    statements.append(ast.Expr(ast.Call(ast.Attribute(target.value, "pop"), [key], [])))
                case ast.Name():  # it lets go of the value, though the name stays
                    statements.append(ast.Assign([target], ast.Constant(None)))
                case _:
                    return [node]
        return [ast.copy_location(statement, node) for statement in statements]

    def _until_decided(self, node: ast.GeneratorExp, truth: bool | None) -> ast.expr:
        """Monty works out a whole generator at once, and so would fail on an item that Python never reaches."""
        if any(isinstance(part, ast.NamedExpr) for part in ast.walk(node)):
            return node
        items, node.generators[0].iter = node.generators[0].iter, _expression("[_item]")
        of_one = ast.Lambda(ast.arguments([], [ast.arg("_item")], None, [], [], None, []), node)
        return self._helped("first_deciding", items, of_one, ast.Constant(truth))

    def _as_function(self, node: ast.expr) -> ast.expr:
        """In Monty, a method of a built-in value can be called but not handed on, as in `key=scores.get`."""
        if not isinstance(node, ast.Attribute) or node.attr not in METHODS:
            return node
        path = self.imports.path(node)
        if path and not path.startswith("builtins."):
            return node
        if path:
            return _expression(f"lambda _subject, *_rest: _subject.{node.attr}(*_rest)")
        return _expression(f"(lambda _subject: lambda *_rest: _subject.{node.attr}(*_rest))({ast.unparse(node.value)})")

    def _helped(self, name: str, *arguments: ast.expr, named: list[ast.keyword] | None = None) -> ast.Call:
        return ast.Call(self._from_shim("methods", name), list(arguments), named or [])

    def _member(self, path: str | None) -> ast.expr | None:
        """What stands in for a name of the library, unless it is Monty's own."""
        module, names = library.split(path or "") or ("", [])
        name = "_".join(names)
        if name in library.members(module):
            return self._from_shim(module, name)
        return _expression(f"_lent({module!r}, {name!r})") if name in library.LENT.get(module, ()) else None

    def _from_shim(self, module: str, name: str) -> ast.expr:
        self.shims[module].add(name)
        return _expression(f"{library.shim_name(module)}[{name!r}]")
