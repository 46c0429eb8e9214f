"""Monty makes a list of a generator expression, `zip`, `enumerate` and `reversed`. This pass makes them iterators.

One that is read to its end on the spot, as by `sum`, stays a list, which gives the same and is faster.
"""

import ast
from functools import cached_property

from builder.engine.sandbox.rewriter import Rewriter, expression

EAGER = ("builtins.enumerate", "builtins.reversed", "builtins.zip")
READ_ALL = (
    *(
        f"builtins.{name}"
        for name in ["dict", "dict.fromkeys", "frozenset", "list", "max", "min", "set", "sorted", "sum", "tuple"]
    ),
    *("collections.Counter", "collections.deque", "math.fsum", "math.prod", "statistics.mean", "statistics.median"),
)
SETTER = "if False: {0} = None\ndef _set_{0}(_value):\n    {1} {0}\n    {0} = _value\n    return _value"


class Laziness(Rewriter):
    assigned: set[str] | None = None  # by `:=` in the present function's generators; None in a lambda
    in_generator = False

    @cached_property
    def has_generators(self) -> bool:
        return self.borrows or any(isinstance(node, ast.GeneratorExp) for node in self.nodes)

    def visit_GeneratorExp(self, node: ast.GeneratorExp) -> ast.expr:
        """Each `for` becomes an iterator over what the rest gives for one item."""
        outer, self.in_generator = self.in_generator, True
        self.generic_visit(node)
        self.in_generator = outer
        made = node.elt
        for loop in reversed(node.generators):
            of_one = ast.ListComp(made, [ast.comprehension(loop.target, expression("[_item]"), loop.ifs, 0)])
            function = ast.Lambda(ast.arguments([], [ast.arg("_item")], None, [], [], None, []), of_one)
            made = self.helped("generator" if made is node.elt else "nested", loop.iter, function, shim="iterators")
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
                    node.args = [self.helped("first_deciding", self.visit(node.args[0]), truth, shim="iterators")]
                    return node
                if isinstance(node.func, ast.Attribute) and method in ("extend", "update") and not path:
                    return self.helped(method, self.visit(node.func.value), self.visit(node.args[0]), shim="iterators")
        return self.generic_visit(node)

    def visit_Starred(self, node: ast.Starred) -> ast.AST:
        return ast.Starred(self._read_all(node.value), node.ctx) if isinstance(node.ctx, ast.Load) else node

    def visit_Assign(self, node: ast.Assign) -> ast.AST:
        if isinstance(node.value, ast.GeneratorExp) and isinstance(node.targets[0], ast.Tuple):
            node.value = ast.ListComp(node.value.elt, node.value.generators)
        return self.generic_visit(node)

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.AST:
        if isinstance(node.value, ast.GeneratorExp) and isinstance(node.op, ast.Add):
            extended = self.helped(
                "extend", self.visit(expression(ast.unparse(node.target))), self.visit(node.value), shim="iterators"
            )
            return ast.copy_location(ast.Expr(extended), node)
        return self.generic_visit(node)

    def visit_NamedExpr(self, node: ast.NamedExpr) -> ast.AST:
        """A generator becomes a lambda, from which `:=` would not reach the function around it."""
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

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        return self.visit_Module(node)

    def visit_Lambda(self, node: ast.Lambda) -> ast.AST:
        return self.visit_Module(node)

    def _read_all(self, node: ast.expr) -> ast.expr:
        match node:
            case ast.GeneratorExp():
                self.generic_visit(node)
                return ast.ListComp(node.elt, node.generators)
            case ast.Call() if self.imports.path(node.func) in EAGER and not self.has_generators:
                node.args = [self.visit(argument) for argument in node.args]
                return node
        visited: ast.expr = self.visit(node)
        return self.helped("listed", visited, shim="iterators") if self.has_generators else visited
