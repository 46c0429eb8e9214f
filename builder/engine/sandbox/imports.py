"""What the names in a piece of code stand for, as far as its imports tell."""

import ast
import builtins
from collections.abc import Iterator

from builder.engine.sandbox import library

_CATCH_A_FAILED_IMPORT = ("ImportError", "ModuleNotFoundError")


def bindings(node: ast.Import | ast.ImportFrom) -> Iterator[tuple[ast.alias, str, str]]:
    """Each thing imported, with the name that it binds and its whole path."""
    for alias in node.names:
        path = f"{node.module}.{alias.name}" if isinstance(node, ast.ImportFrom) else alias.name
        yield alias, alias.asname or alias.name.partition(".")[0], path


class Imports:
    def __init__(self, tree: ast.Module) -> None:
        self.paths: dict[str, str] = {}
        self.read: set[str] = set()
        self.assigned: set[str] = set()  # by anything but an import
        self.tried: set[ast.AST] = set()  # statements whose failure to import the code expects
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
        """The dotted path of what is read, if it begins at an import or a built-in name."""
        match node:
            case ast.Attribute(ctx=ast.Load()) if start := self.path(node.value):
                path = f"{start}.{node.attr}"
                return path if library.has(path) or start.partition(".")[0] not in self.assigned else None
            case ast.Name(ctx=ast.Load(), id=name) if name in self.paths:
                return self.paths[name]
            case ast.Name(ctx=ast.Load(), id=name) if name not in self.assigned and hasattr(builtins, name):
                return f"builtins.{name}"
        return None

    def is_idle(self, node: ast.Import | ast.ImportFrom, name: str) -> bool:
        """Whether nothing depends on the import, so that its module need not be there."""
        return name != "*" and self.read.isdisjoint((name, "eval", "exec")) and node not in self.tried


def _expects_no_module(handler: ast.ExceptHandler) -> bool:
    caught = ast.walk(handler.type) if handler.type else ()
    return any(isinstance(kind, ast.Name) and kind.id in _CATCH_A_FAILED_IMPORT for kind in caught)
