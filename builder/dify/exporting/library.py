"""Copies into a code node the functions that it needs, and chooses names that do not hide them.

They are the engine's own, except where `runtime` has one of the same name. The copies share one namespace.
"""

import ast
import builtins
import keyword
import re
import sys
from collections.abc import Iterable
from functools import cache
from importlib import import_module
from inspect import getsource, ismodule
from types import ModuleType
from typing import NamedTuple

from contract.wording import unused_name

SOURCES = {  # of two definitions of a name, the later is used
    "contract": "files",
    "builder.engine": "prompting.prompt steps.table",
    "builder.files": "dates numbers values",
    "builder.engine.language.filters": "dates lists numbers printing tests text",
    "builder.engine.language": "text_order date_formats comparing conditions operations values",
    "builder.dify.runtime": "comparing dates filters requests tables values",
}
ERRORS = ("StepError", "BadInput", "AmbiguousDate")
SIZE_CHECKS = ("check_text_size", "check_list_size", "check_value_size", "check_added_cells", "_check_repeats")


class UniqueNames:
    """Hands out each identifier once."""

    def __init__(self, taken: Iterable[str] = (), longest: int = 26) -> None:
        self._taken, self._longest = set(taken), longest

    def fresh(self, preferred: str) -> str:
        word = re.sub(r"^(?=\d|$)", "v", re.sub(r"\W+", "_", preferred, flags=re.ASCII))[: self._longest]
        name = unused_name(word, self._taken)
        self._taken.add(name)
        return name


class Definition(NamedTuple):
    module: str
    statement: ast.stmt
    reads: set[str]


class CodeNames:
    """Chooses the names in an export's code, so that none hides a runtime function."""

    def __init__(self) -> None:
        self.names = UniqueNames([*dir(builtins), *keyword.kwlist, *parts(), "main", "row", "rows", "out"])
        self._variables: dict[tuple[str, ...], str] = {}

    def variable(self, selector: tuple[str, ...]) -> str:
        """Returns the parameter name under which a code node receives a value."""
        if selector not in self._variables:
            self._variables[selector] = self.names.fresh("_".join(selector[:2]))
        return self._variables[selector]


def is_available(name: str) -> bool:
    """Returns whether an export can define this name, and everything that it uses."""
    reads = {name}.union(*(parts()[each].reads for each in needed_by([name])))
    return all(read in parts() or hasattr(builtins, read) for read in reads)


def needed_by(names: Iterable[str]) -> list[str]:
    """Returns these names and their dependencies, with each after those that it uses."""
    seen, needed = set(), []

    def add(name: str) -> None:
        if name in parts() and name not in seen:
            seen.add(name)
            for read in sorted(parts()[name].reads):
                add(read)
            needed.append(name)

    for name in names:
        add(name)
    return needed


def source_of(names: Iterable[str]) -> tuple[list[str], list[str]]:
    """Returns the imports and the definitions that these names need."""
    sources = [ast.unparse(parts()[name].statement) for name in needed_by(names)]
    imports = sorted(source for source in sources if source.startswith(("import ", "from ")))
    return imports, [source for source in sources if source not in imports]


@cache
def parts() -> dict[str, Definition]:
    """Returns the definitions and imports that can be copied, by name."""
    found = {}
    for module in (import_module(f"{package}.{name}") for package, names in SOURCES.items() for name in names.split()):
        for node in _Simplifier(module).visit(ast.parse(getsource(module))).body:
            for name, statement in _bound(node).items():
                found[name] = Definition(module.__name__, statement, _reads(statement))
    return found


def _bound(node: ast.stmt) -> dict[str, ast.stmt]:
    match node:
        case ast.FunctionDef(name=name) | ast.ClassDef(name=name) | ast.Assign([ast.Name(name)]):
            return {name: node}
        case ast.Import([alias]):
            return {alias.name: node}
        case ast.ImportFrom(str(module)) if module.partition(".")[0] in sys.stdlib_module_names:
            return {alias.name: ast.ImportFrom(module, [alias], 0) for alias in node.names}
        case ast.Expr(ast.Call(ast.Name("_add"), [ast.Constant(str(names)), _, ast.Lambda(arguments, body)])):
            name = f"is_{names.split()[0]}"  # one of the engine's tests
            return {name: ast.parse(f"def {name}({ast.unparse(arguments)}): return {ast.unparse(body)}").body[0]}
    return {}


def _reads(node: ast.stmt) -> set[str]:
    """Returns the global names that a statement reads."""
    names = [each for each in ast.walk(node) if isinstance(each, ast.Name)]
    own = {each.arg for each in ast.walk(node) if isinstance(each, ast.arg)}
    own |= {each.name for each in ast.walk(node) if isinstance(each, ast.FunctionDef)}
    own |= {each.name for each in ast.walk(node) if isinstance(each, ast.ExceptHandler) and each.name}
    return {each.id for each in names} - own - {each.id for each in names if isinstance(each.ctx, ast.Store)}


class _Simplifier(ast.NodeTransformer):
    """Removes types, docstrings, limits and the names of our modules, and makes every error a ValueError."""

    def __init__(self, module: ModuleType) -> None:
        self._ours = {name for name, held in vars(module).items() if ismodule(held) and "builder." in held.__name__}

    def generic_visit(self, node: ast.AST) -> ast.AST:
        super().generic_visit(node)
        match node:
            case ast.FunctionDef():
                node.returns, node.decorator_list = None, []
            case ast.If(body=[]):
                node.body = [ast.Pass()]
            case ast.Attribute(ast.Name(owner), name) if owner in self._ours:
                return ast.Name(name, ast.Load())
            case ast.Name(name) if name in ERRORS:
                node.id = "ValueError"
            case ast.Call(ast.Name("ValueError"), [*_, message]):
                node.args, node.keywords = [message], []
        return node

    def visit_Expr(self, node: ast.Expr) -> ast.AST | None:
        match self.generic_visit(node):
            case ast.Expr(ast.Constant()):
                return None
            case ast.Expr(ast.Call(ast.Name(name))) if name in SIZE_CHECKS:
                return None
        return node

    def visit_arg(self, node: ast.arg) -> ast.AST:
        return ast.arg(node.arg)

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST:
        return ast.Assign([node.target], self.visit(node.value or ast.Constant(None)), lineno=0)
