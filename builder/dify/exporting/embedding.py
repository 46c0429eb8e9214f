"""Copies the engine's own functions, with all that they call, into the source of a code node.

So an exported filter is the filter itself, and cannot drift from it. `stand_ins` has the few that cannot travel.
"""

import ast
import builtins
import keyword
import re
import sys
from collections.abc import Callable, Iterable
from copy import deepcopy
from functools import cache
from importlib import import_module
from inspect import getsource
from typing import Any, NamedTuple, TypeAlias

from builder.dify.exporting import stand_ins
from builder.dify.exporting.lowering import lowered

Symbol: TypeAlias = tuple[str, str]  # a module and a name in it; with no name, the module itself

OURS = ("builder", "contract")


class NoCounterpart(Exception):
    """Something that Dify cannot do. The message names it."""


class Names:
    """Hands out identifiers, each once."""

    def __init__(self, taken: Iterable[str] = (), longest: int = 26) -> None:
        self._taken, self._longest = set(taken), longest

    def fresh(self, wish: str) -> str:
        word = re.sub(r"^(?=\d|$)", "v", re.sub(r"\W+", "_", wish, flags=re.ASCII))[: self._longest]
        name, number = word, 1
        while name in self._taken:
            number += 1
            name = f"{word}_{number}"
        self._taken.add(name)
        return name


class _Piece(NamedTuple):
    source: str
    needs: list[str]


class Library:
    """Every helper of one export, under names that no other helper and no generated variable has."""

    def __init__(self) -> None:
        self.names = Names([*dir(builtins), *keyword.kwlist, "main", "row", "rows", "out"])
        self._named: dict[Symbol, str] = {}
        self._variables: dict[tuple[str, ...], str] = {}
        self._pieces: dict[str, _Piece] = {}

    def variable(self, selector: tuple[str, ...]) -> str:
        """The name under which code is given a value."""
        if selector not in self._variables:
            self._variables[selector] = self.names.fresh("_".join(selector[:2]))
        return self._variables[selector]

    def helper(self, function: Callable[..., Any], wish: str = "") -> str:
        if function.__name__ != "<lambda>":
            return self.symbol((function.__module__, function.__name__))
        symbol = (function.__module__, f"<lambda {function.__code__.co_firstlineno}>")
        return self.symbol(symbol, wish)

    def symbol(self, symbol: Symbol, wish: str = "") -> str:
        module, name = symbol = _origin(symbol)
        if symbol in self._named:
            return self._named[symbol]
        package, own = module.partition(".")[0], name or module
        if package not in (*OURS, *sys.stdlib_module_names):
            raise NoCounterpart(f"it needs the Python package {package}")
        given = self._named[symbol] = self.names.fresh(wish or own)
        try:
            if package in OURS:
                self._pieces[given] = self._copied(symbol, given)
            else:
                line = f"from {module} import {name}" if name else f"import {module}"
                self._pieces[given] = _Piece(line if given == own else f"{line} as {given}", [])
        except NoCounterpart:
            del self._named[symbol]
            raise
        return given

    def source(self, wanted: Iterable[str]) -> tuple[list[str], list[str]]:
        """The imports and the definitions behind these names, each after what it needs."""
        seen: set[str] = set()
        pieces: list[str] = []

        def add(name: str) -> None:
            if name not in seen:
                seen.add(name)
                for needed in self._pieces[name].needs:
                    add(needed)
                pieces.append(self._pieces[name].source)

        for name in wanted:
            add(name)
        imports = sorted(piece for piece in pieces if piece.startswith(("import ", "from ")))
        return imports, [piece for piece in pieces if piece not in imports]

    def _copied(self, symbol: Symbol, given: str) -> _Piece:
        module, name = symbol
        node = lowered(deepcopy(_definitions(module)[name]))
        if any(isinstance(part, ast.Import | ast.ImportFrom) for part in ast.walk(node)):
            raise NoCounterpart(f"{name} needs a package that a code node lacks")
        linker = _Linker(self, module)
        node = linker.visit(node)
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            node.name = given
            return _Piece(ast.unparse(ast.fix_missing_locations(node)), linker.needs)
        return _Piece(f"{given} = {ast.unparse(node)}", linker.needs)


class _Linker(ast.NodeTransformer):
    """Gives each global that a definition reads the name that it has in the library."""

    def __init__(self, library: Library, module: str) -> None:
        self._library, self._module = library, module
        self._locals: set[str] = set()
        self.needs: list[str] = []

    def _scope(self, node: ast.AST) -> ast.AST:
        outer = self._locals
        self._locals = outer | {part.arg for part in ast.walk(node) if isinstance(part, ast.arg)}
        self._locals |= {n.id for n in ast.walk(node) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
        self._locals |= {n.name for n in ast.walk(node) if isinstance(n, ast.FunctionDef) and n is not node}
        self.generic_visit(node)
        self._locals = outer
        return node

    visit_FunctionDef = visit_Lambda = visit_DictComp = visit_ListComp = visit_GeneratorExp = _scope

    def _global(self, node: ast.AST) -> Symbol | None:
        if not isinstance(node, ast.Name) or node.id in self._locals:
            return None
        for module in (self._module, stand_ins.__name__):  # lowering calls on stand-ins
            if node.id in _definitions(module) or node.id in _imports(module):
                return _origin((module, node.id))
        return None

    def _linked(self, symbol: Symbol) -> ast.Name:
        self.needs.append(self._library.symbol(symbol))
        return ast.Name(self.needs[-1], ast.Load())

    def visit_Name(self, node: ast.Name) -> ast.AST:
        return self._linked(symbol) if (symbol := self._global(node)) else node

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        module, name = self._global(node.value) or ("", "not a module")
        if not name and (module.startswith(OURS) or f"{module}.{node.attr}" in stand_ins.INSTEAD_OF):
            return self._linked((module, node.attr))
        return self.generic_visit(node)


def _origin(symbol: Symbol) -> Symbol:
    """Where a name is defined, past imports and stand-ins."""
    module, name = symbol
    if stand_in := stand_ins.INSTEAD_OF.get(f"{module}.{name}"):
        return stand_ins.__name__, stand_in
    if not name or not module.startswith(OURS) or name in _definitions(module):
        return symbol
    return _origin(_imports(module).get(name) or (f"{module}.{name}", ""))


@cache
def _tree(module: str) -> ast.Module:
    return ast.parse(getsource(import_module(module)))


@cache
def _definitions(module: str) -> dict[str, ast.AST]:
    found: dict[str, ast.AST] = {}
    for node in _tree(module).body:
        match node:
            case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
                found[name] = node
            case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), value=ast.expr() as value):
                found[name] = value
            case ast.Expr():
                found |= {f"<lambda {part.lineno}>": part for part in ast.walk(node) if isinstance(part, ast.Lambda)}
    return found


@cache
def _imports(module: str) -> dict[str, Symbol]:
    found: dict[str, Symbol] = {}
    for node in _tree(module).body:
        if isinstance(node, ast.Import):
            found |= {alias.asname or alias.name: (alias.name, "") for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            found |= {alias.asname or alias.name: (node.module or "", alias.name) for alias in node.names}
    return found
