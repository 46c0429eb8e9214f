"""What the passes of `rewriting` share."""

import ast
from collections import defaultdict

from builder.engine.sandbox import library
from builder.engine.sandbox.imports import Imports


def expression(source: str) -> ast.expr:
    return ast.parse(source, mode="eval").body


class Rewriter(ast.NodeTransformer):
    def __init__(self, tree: ast.Module, imports: Imports, shims: defaultdict[str, set[str]]) -> None:
        self.nodes = list(ast.walk(tree))
        self.imports = imports
        self.shims = shims  # the members that the rewritten code needs, by module

    @property
    def borrows(self) -> bool:
        """Whether the code may call a lent function, which a built-in one such as `map` cannot do for it."""
        modules = {found[0] for path in self.imports.paths.values() if (found := library.split(path))}
        return not modules.isdisjoint(library.LENT.keys() - {"json"})

    def from_shim(self, module: str, name: str) -> ast.expr:
        self.shims[module].add(name)
        return expression(f"{library.shim_name(module)}[{name!r}]")

    def helped(self, name: str, *arguments: ast.expr, shim: str = "methods") -> ast.Call:
        return ast.Call(self.from_shim(shim, name), list(arguments), [])
