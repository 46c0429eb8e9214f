"""Rewrites a definition in the plainer Python that our sandbox runs too, so that an export can be imported again."""

import ast
from typing import Any

BUILT_IN = {"StepError": "ValueError", "BadInput": "ValueError", "Mapping": "dict"}
PROPERTIES = ("distinct", "is_simple", "holds_serial_dates", "written", "marks")  # of a table's column


def lowered(node: ast.AST) -> Any:
    return _Lowering().visit(node)


def _expression(form: str, *parts: ast.AST) -> ast.expr:
    return ast.parse(form.format(*(f"({ast.unparse(part)})" for part in parts)), mode="eval").body


def _as_function(node: ast.expr) -> ast.expr:
    """In the sandbox a method can be called, but not passed."""
    match node:
        case ast.Attribute(ast.Name("str"), name):
            return _expression(f"lambda text, *given: text.{name}(*given)")
        case ast.Attribute(holder, "__getitem__"):
            return _expression("lambda key: {}[key]", holder)
        case ast.Attribute():
            return _expression("lambda *given: {}(*given)", node)
    return node


class _Lowering(ast.NodeTransformer):
    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        node.decorator_list, node.returns = [], None
        yields = any(isinstance(part, ast.Yield) for part in ast.walk(node))
        self.generic_visit(node)
        if yields:
            node.body.insert(bool(ast.get_docstring(node)), ast.parse("yielded = []").body[0])
            node.body.append(ast.Return(_expression("yielded")))
        return node

    def visit_Yield(self, node: ast.Yield) -> ast.AST:
        return _expression("yielded.append({})", self.visit(node.value or ast.Constant(None)))

    def visit_arg(self, node: ast.arg) -> ast.AST:
        return ast.arg(node.arg)

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST:
        return ast.Assign([node.target], self.visit(node.value or ast.Constant(None)), lineno=0)

    def visit_ClassDef(self, node: ast.ClassDef) -> Any:
        """A record with no methods becomes a named tuple, and one with methods a plain class."""
        fields = [part for part in node.body if isinstance(part, ast.AnnAssign)]
        names = [ast.unparse(field.target) for field in fields]
        methods = [self.visit(part) for part in node.body if isinstance(part, ast.FunctionDef)]
        if not methods:
            defaults = ast.List([field.value for field in fields if field.value], ast.Load())
            return _expression(f"namedtuple({node.name.strip('_')!r}, {names}, defaults={{}})", defaults)
        sets = "; ".join(f"self.{name} = {name}" for name in names)
        node.body = [*(ast.parse(f"def __init__(self, {', '.join(names)}): {sets}").body if names else ()), *methods]
        node.decorator_list = []
        return node

    def visit_Delete(self, node: ast.Delete) -> ast.AST:
        match node.targets:
            case [ast.Subscript(holder, ast.Slice(ast.expr() as start, None, None))]:
                return ast.While(
                    _expression("len({}) > {}", holder, start), [ast.Expr(_expression("{}.pop()", holder))], []
                )
            case [ast.Subscript(holder, key)]:
                return ast.Expr(_expression("{}.pop({})", holder, key))
        return node

    def visit_Name(self, node: ast.Name) -> ast.AST:
        return _expression(BUILT_IN[node.id]) if node.id in BUILT_IN else node

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        self.generic_visit(node)
        if node.attr == "lastindex":
            return _expression("(True if any({}.groups()) else None)", node.value)
        return _expression("{}()", node) if node.attr in PROPERTIES else node

    def visit_Dict(self, node: ast.Dict) -> ast.AST:
        self.generic_visit(node)
        is_method = [isinstance(value, ast.Attribute) and ast.unparse(value.value).isupper() for value in node.values]
        node.values = [
            _as_function(value) if method else value for value, method in zip(node.values, is_method, strict=True)
        ]
        return node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        if ast.unparse(node.func) == "StepError":
            node.args, node.keywords = node.args[1:], []
        self.generic_visit(node)
        for named in node.keywords:
            named.value = _as_function(named.value) if named.arg == "key" else named.value
        match node.func, node.args:
            case ast.Name("cast"), [_, value]:
                return value
            case ast.Name("map" | "filter" | "_on_text"), [function, *_]:
                node.args[0] = _as_function(function)
            case ast.Name("next"), [items, *_]:
                node.args[0] = _expression("iter({})", items)
            case ast.Attribute(ast.Name("str"), "maketrans"), [table]:
                return table
            case ast.Attribute(text, "translate"), [table]:
                return _expression("translated({}, {})", text, table)
            case ast.Attribute(moment, "text"), []:
                return _expression("moment_text({})", moment)
            case ast.Attribute(ast.Name("re"), "sub"), [pattern, ast.Lambda() | ast.Name() as new, text] if (
                not node.keywords
            ):
                return _expression("substituted(re.compile({}), {}, {})", pattern, new, text)
            case ast.Attribute(pattern, "sub"), [ast.Lambda() | ast.Name() as new, text] if not node.keywords:
                return _expression("substituted({}, {}, {})", pattern, new, text)
        return node
