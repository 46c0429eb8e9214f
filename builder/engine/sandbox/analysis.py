"""Reads Python code to find what its names refer to, and whether the sandbox can run it."""

import ast
import builtins
from collections.abc import Iterator

from builder.engine.sandbox import library
from contract.workflow.settings import parse_python

_CATCH_A_FAILED_IMPORT = ("ImportError", "ModuleNotFoundError")
DESCRIPTION = (
    f"the common parts of {', '.join(library.MODULES)}. It has no other modules, network, files, `yield`, `super()`, "
    "decorators on methods, or classes that extend a built-in one such as Exception"
)
"""Describes the sandbox in prompts and in the manual."""

IGNORED_METHODS = ("__format__", "__setattr__", "__iadd__", "__isub__", "__imul__", "__itruediv__", "__ior__")
_LACKING_METHODS = ("__call__", "__getattr__", "__lt__", *IGNORED_METHODS)
_LACKING_NAMES = ("bytearray", "compile", "dir", "globals", "input", "memoryview", "open", "super", "vars")


def bindings(node: ast.Import | ast.ImportFrom) -> Iterator[tuple[ast.alias, str, str]]:
    """Yields each imported alias, with the name that it binds and its full path."""
    for alias in node.names:
        path = f"{node.module}.{alias.name}" if isinstance(node, ast.ImportFrom) else alias.name
        yield alias, alias.asname or alias.name.partition(".")[0], path


class ImportedNames:
    def __init__(self, tree: ast.Module) -> None:
        self.paths: dict[str, str] = {}
        self.read: set[str] = set()
        self.assigned: set[str] = set()  # by anything but an import
        self.tried: set[ast.AST] = set()  # statements in a `try` that catches ImportError
        for node in ast.walk(tree):
            match node:
                case ast.Import() | ast.ImportFrom():
                    for alias, name, path in bindings(node):
                        self.paths[name] = name if isinstance(node, ast.Import) and not alias.asname else path
                case ast.Name(ctx=ast.Load()):
                    self.read.add(node.id)
                case ast.Name(id=name) | ast.arg(arg=name) | ast.FunctionDef(name=name) | ast.ClassDef(name=name):
                    self.assigned.add(name)
                case ast.Try() if any(map(_expects_no_module, node.handlers)):
                    self.tried.update(node.body)

    def path(self, node: ast.AST) -> str | None:
        """Returns the dotted path of what is read, if it begins at an import or a built-in name."""
        match node:
            case ast.Attribute(ctx=ast.Load()) if start := self.path(node.value):
                path = f"{start}.{node.attr}"
                return path if library.has(path) or start.partition(".")[0] not in self.assigned else None
            case ast.Name(ctx=ast.Load(), id=name) if name in self.paths:
                return self.paths[name]
            case ast.Name(ctx=ast.Load(), id=name) if name not in self.assigned and hasattr(builtins, name):
                return f"builtins.{name}"
        return None

    def is_unused(self, node: ast.Import | ast.ImportFrom, name: str) -> bool:
        """Returns whether nothing depends on the import, in which case its module need not exist."""
        return name != "*" and self.read.isdisjoint((name, "eval", "exec")) and node not in self.tried


def _expects_no_module(handler: ast.ExceptHandler) -> bool:
    caught = ast.walk(handler.type) if handler.type else ()
    return any(isinstance(kind, ast.Name) and kind.id in _CATCH_A_FAILED_IMPORT for kind in caught)


def code_obstacle(code: str) -> str | None:
    """Returns why the sandbox cannot run the code, as far as can be told without running it."""
    try:
        tree = parse_python(code)
        imports = ImportedNames(tree)
        found = [(node.lineno, lack) for node in ast.walk(tree) for lack in _lacks(node, imports)]  # type: ignore[attr-defined]
    except SyntaxError as error:
        return f"The code is not valid Python: {error.msg}" + (f" (line {error.lineno})." if error.lineno else ".")
    except RecursionError:
        return "The code is nested too deeply."
    if not found:
        return None
    line, lack = min(found)
    return f"The sandbox has no {lack} (line {line})."


def _lacks(node: ast.AST, imports: ImportedNames) -> Iterator[str]:
    match node:
        case ast.Import() | ast.ImportFrom() if node not in imports.tried:
            for _, name, path in bindings(node):
                if not library.has(path) and not imports.is_unused(node, name):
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
