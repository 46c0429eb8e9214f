"""Tells from reading a piece of Python whether the sandbox can run it."""

import ast
from collections.abc import Iterator

from builder.engine.sandbox import library
from builder.engine.sandbox.imports import Imports, bindings
from builder.engine.sandbox.semantics import IGNORED_METHODS
from contract.workflow.settings import parse_python

DESCRIPTION = (
    f"the common parts of {', '.join(library.MODULES)}. It has no other modules, network, files, `yield`, `super()`, "
    "decorators on methods, or classes that extend a built-in one such as Exception"
)
"""What models and the manual are told that the sandbox has."""

_LACKING_METHODS = ("__call__", "__getattr__", "__lt__", *IGNORED_METHODS)
_LACKING_NAMES = ("bytearray", "compile", "dir", "globals", "input", "memoryview", "open", "super", "vars")


def code_obstacle(code: str) -> str | None:
    """Why the sandbox cannot run the code, as far as reading it tells. Nothing of it is run."""
    try:
        tree = parse_python(code)
        imports = Imports(tree)
        found = [(node.lineno, lack) for node in ast.walk(tree) for lack in _lacks(node, imports)]  # type: ignore[attr-defined]
    except SyntaxError as error:
        return f"The code is not valid Python: {error.msg}" + (f" (line {error.lineno})." if error.lineno else ".")
    except RecursionError:
        return "The code is nested too deeply."
    if not found:
        return None
    line, lack = min(found)
    return f"The sandbox has no {lack} (line {line})."


def _lacks(node: ast.AST, imports: Imports) -> Iterator[str]:
    match node:
        case ast.Import() | ast.ImportFrom() if node not in imports.tried:
            for _, name, path in bindings(node):
                if not library.has(path) and not imports.is_idle(node, name):
                    module = str(node.module) if isinstance(node, ast.ImportFrom) else path
                    yield path if library.has(module) else f"module {module}"
        case ast.Attribute() if (read := imports.path(node)) and not read.startswith("builtins."):
            if library.has(read.rpartition(".")[0]) and not library.has(read):
                yield read
        case ast.Name() if node.id in _LACKING_NAMES and imports.path(node) == f"builtins.{node.id}":
            yield f"`{node.id}()`"
        case ast.Yield() | ast.YieldFrom():
            yield "`yield`"
        case ast.Delete() if not all(isinstance(target, ast.Name | ast.Subscript) for target in node.targets):
            yield "`del` for an attribute"
        case ast.FunctionDef() if node.name in _LACKING_METHODS:
            yield f"`{node.name}`"
        case ast.ClassDef():
            if any(isinstance(part, ast.FunctionDef) and part.decorator_list for part in node.body):
                yield "decorators on methods"
            for base in filter(None, map(imports.path, node.bases)):
                if base != "builtins.object":
                    yield f"classes that extend {base.removeprefix('builtins.')}"
