"""Builds a Dify code node, translating templates and conditions to Python. Users' text enters only through `repr`."""

import re
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from inspect import signature
from typing import Any, Protocol, TypeAlias

from jinja2 import nodes

from builder.dify.exporting import syntax
from builder.dify.exporting.library import CodeNames, is_available, needed_by, source_of
from builder.dify.runtime import dates
from builder.dify.runtime.values import loop_at, null_kept, or_null
from builder.engine.errors import StepError
from builder.engine.language import comparing, conditions, operations, values
from builder.engine.language.compiler import COMPARISONS, FilterCall, TemplateCompiler, keywords
from builder.engine.language.date_formats import in_codes
from builder.engine.language.filters import FILTERS, TESTS, TemplateFilter
from builder.files.values import as_text
from contract.shape import Json, JsonObject
from contract.workflow.conditions import AllOf, AnyOf, Condition
from contract.workflow.templates import is_template, parse_template

Selector: TypeAlias = tuple[str, ...]

BOX = "value"
"""Dify needs a code node to declare each output's type, and allows 30 items in a declared list. Neither rule applies
inside an object, so lists and values of unknown type are wrapped in an object with this one field."""

SCALARS = ("string", "number", "boolean")

_IN_TEXT = re.compile(r"\w{1,50}(\.[A-Za-z_]\w{0,29}){1,10}", re.ASCII)
Show: TypeAlias = Callable[[Any], str]

_RETURNS: dict[object, str] = {
    str: "string",
    str | None: "string",
    int: "number",
    int | float: "number",
    bool: "boolean",
}
_NAMES_ANOTHER = {"map": (FILTERS, 0), "select": (TESTS, 0), "reject": (TESTS, 0)}
_NAMES_ANOTHER |= {"selectattr": (TESTS, 1), "rejectattr": (TESTS, 1)}
# The note to show for a node that needs each of these runtime functions.
_NOTES = {
    **dict.fromkeys(
        ("sort_keys", "keys"),
        "In Dify it orders and matches numbers, ISO dates and words. It may fail on other dates, and on figures such "
        "as $1,200.",
    ),
    "read_moment": "In Dify it reads dates in fewer spellings, and fails on others, such as a year of two digits.",
    "read_table": "In Dify it reads only a plain table: a header and its data. It may fail on a title, units, a total "
    "or a remark, and where a number or date could be read in two ways.",
    "filled_json": "In Dify its body has to be valid JSON as it is written, but for a comma after the last item.",
    "time_now": "In Dify, `now` is read anew by each node.",
    "ZoneInfo": "Its code needs the module zoneinfo, so it would come back to Sayflow as a placeholder.",
}


class NotExportable(Exception):
    """Raised for something that Dify cannot do. The message names it."""


@dataclass(frozen=True)
class ValueRef:
    """Says where Dify keeps a value. If `derive` is set, the value has to be computed in a code node."""

    selector: Selector = ()
    type: str | None = None
    derive: "Callable[[CodeNode], str] | None" = None
    constant: tuple[Json, ...] = ()  # the value, if it is known already
    is_absent_for_null: bool = False

    @property
    def is_native(self) -> bool:
        return self.derive is None

    def inside(self, keys: Selector) -> "ValueRef":
        return replace(self, selector=(*self.selector, *keys), type=None) if keys else self

    def in_text(self) -> str | None:
        path = ".".join(self.selector)
        is_spelt = _IN_TEXT.fullmatch(path) and path.count(".") == len(self.selector) - 1
        return f"{{{{#{path}#}}}}" if is_spelt else None


def derived(selector: Selector, form: str, type: str | None = None, *helpers: Callable[..., object]) -> ValueRef:
    """Makes a computed value. `form` is Python in which {0} is the selected value, and {1} onwards are the helpers."""
    return ValueRef(selector, type, lambda script: form.format(script.bind(selector), *map(script.helper, helpers)))


def local_source(name: str, type: str | None) -> ValueRef:
    return ValueRef(type=type, derive=lambda _: name)


def constant(value: Json) -> ValueRef:
    return ValueRef((), type_of(value), lambda _: repr(value), (value,))


def type_of(value: Json) -> str | None:
    if isinstance(value, list):
        types = set(map(type_of, value))
        return f"array[{types.pop()}]" if len(types) == 1 and types <= {*SCALARS, "object"} else None
    return {str: "string", int: "number", float: "number", bool: "boolean", dict: "object"}.get(type(value))


class PythonScript:
    def __init__(self, library: CodeNames) -> None:
        self.library = library
        self.bindings: dict[Selector, str] = {}
        self.outputs: dict[str, tuple[str, str | None]] = {}
        self._fresh = library.names.fresh
        self._lines: list[str] = []
        self._depth = 1
        self._needs: list[str] = []

    def helper(self, function: Callable[..., Any] | str) -> str:
        self._needs.append(function if isinstance(function, str) else function.__name__)
        return self._needs[-1]

    def call(self, function: Callable[..., Any], *arguments: str) -> str:
        return f"{self.helper(function)}({', '.join(arguments)})"

    def bind(self, selector: Selector) -> str:
        if selector not in self.bindings:
            self.bindings[selector] = self.library.variable(selector)
        return self.bindings[selector]

    def line(self, text: str) -> None:
        self._lines.append("    " * self._depth + text)

    def let(self, preferred: str, code: str) -> str:
        self.line(f"{(name := self._fresh(preferred))} = {code}")
        return name

    def give(self, node_id: str, name: str, code: str, type: str | None) -> ValueRef:
        self.outputs[name] = code, type
        return ValueRef((node_id, name) if type in SCALARS else (node_id, name, BOX), type)

    def data(self) -> JsonObject:
        outputs: JsonObject = {}
        lines = [f"def main({', '.join(self.bindings.values())}):", *self._lines, "    return {"]
        for name, (code, type) in self.outputs.items():
            outputs[name] = {"type": type if type in SCALARS else "object", "children": None}
            lines.append(f"        {name!r}: {code if type in SCALARS else f'{{{BOX!r}: {code}}}'},")
        lines.append("    }")
        imports, definitions = source_of(self._needs)
        code = "\n\n\n".join(filter(None, ["\n".join(imports), "\n".join(lines), *definitions])) + "\n"
        variables: list[Json] = [{"variable": n, "value_selector": list(s)} for s, n in self.bindings.items()]
        return {"type": "code", "code_language": "python3", "code": code, "variables": variables, "outputs": outputs}

    @contextmanager
    def _indented(self, head: str) -> Iterator[None]:
        self.line(head)
        self._depth += 1
        before = len(self._lines)
        yield
        if len(self._lines) == before:
            self.line("pass")
        self._depth -= 1


class ValueResolver(Protocol):
    library: CodeNames
    lenient: bool

    def look_up(self, root: str, name: str) -> ValueRef | None: ...
    def names_in(self, root: str) -> list[str] | None: ...
    def presence(self, root: str, source: ValueRef) -> ValueRef | None: ...
    def note(self, text: str) -> None: ...


class CodeNode(PythonScript):
    def __init__(self, resolver: ValueResolver) -> None:
        super().__init__(resolver.library)
        self.resolver = resolver
        self.own: dict[tuple[str, str], ValueRef] = {}  # the values that this step has computed so far
        self._locals: dict[str, str] = {}

    def data(self) -> JsonObject:
        needed = needed_by(self._needs)
        for name, note in _NOTES.items():
            if name in needed:
                self.resolver.note(note)
        return super().data()

    def read(self, source: ValueRef) -> str:
        return f"({source.derive(self)})" if source.derive else self.bind(source.selector)

    def of_row(self, translate: Callable[[], str]) -> str:
        with self._scope([], row="row"):
            return f"lambda row: {translate()}"

    # Values

    def value(self, value: Json) -> str:
        if syntax.is_constant(value):
            return repr(value)
        if isinstance(value, list):
            return f"[{', '.join(map(self.value, value))}]"
        if isinstance(value, dict):
            return "{" + ", ".join(f"{key!r}: {self.value(item)}" for key, item in value.items()) + "}"
        _check(str(value))
        if (node := syntax.expression(value)) is None:
            return self.text(str(value))
        is_tidy = self.resolver.lenient or isinstance(node, nodes.BinExpr) or self._type(node) in ("string", "boolean")
        return self._value(node) if is_tidy else self.call(values.clean, self._value(node))

    def type(self, value: Json) -> str | None:
        if syntax.is_constant(value):
            return type_of(value)
        if not isinstance(value, str):
            return "object" if isinstance(value, dict) else None
        return "string" if (node := syntax.expression(value)) is None else self._type(node)

    def text(self, template: str, show: Show = as_text) -> str:
        """Translates a template to code for its text. `show` converts each inserted value."""
        if not is_template(template):
            return repr(template)
        _check(template)
        if (parts := syntax.pieces(template)) is not None:
            return f"({' + '.join(self._written(part, show) for part in parts)})"
        head = f"{self._fresh('fill_in')}({self._locals.get('row', '')})"
        with self._indented(f"def {head}:"):
            self.line("out = []")
            self._block(parse_template(template).body, show, scoped=True)
            self.line("return ''.join(out)")
        return head

    def piece(self, part: nodes.Expr) -> str:
        return self._written(part, as_text)

    def condition(self, condition: Condition, of_cells: bool = False) -> str:
        if isinstance(condition, AllOf):
            return f"({' and '.join(self.condition(part, of_cells) for part in condition.all)})"
        if isinstance(condition, AnyOf):
            return f"({' or '.join(self.condition(part, of_cells) for part in condition.any)})"
        op, sides = condition.op, [self.value(condition.left), self.value(condition.right)]
        if op == "matches":
            self.check_pattern(condition.right)
            return self.call(conditions.has_match, *sides, repr(condition.ignore_case))
        if of_cells and condition.ignores_padding():
            sides = [self.call(values.unpadded, side) for side in sides]
        if condition.ignore_case and op not in comparing.ORDERINGS:
            sides = [self.call(values.folded, side) for side in sides]
        left, right = sides
        if condition.strict:
            return f"{self.helper('STRICT')}[{op!r}]({left}, {right})"
        if op in comparing.ORDERINGS:
            return self.call(conditions.is_in_order, repr(op), left, right)
        match plain := "==" if op == "!=" else op.removeprefix("not "):
            case "empty":
                test = self.call(values.is_empty, left)
            case "in":
                test = self.call(comparing.contains, right, left)
            case _:
                test = self.call(conditions.OPERATORS[plain], left, right)
        return test if plain == op else f"(not {test})"

    def check_pattern(self, pattern: Json) -> None:
        if not (isinstance(pattern, str) and syntax.is_constant(pattern)):
            self.resolver.note("Its pattern is read by Python's `re` in Dify, which lacks a few forms, as \\p{L}.")
            return
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("error")  # `re` only warns of [[:alpha:]], and reads it otherwise
                re.purge()
                re.compile(pattern)
                if re.search(r"\{[0-9<=]*[eids]<", pattern):
                    raise re.error("fuzzy matching")
        except (re.error, FutureWarning) as error:
            raise NotExportable(f"Dify's Python cannot read the pattern {pattern} ({error})") from None

    # Tags

    @contextmanager
    def _scope(self, body: Iterable[nodes.Node], **names: str) -> Iterator[None]:
        """Opens a scope. A name that the body sets is local to it, and starts with its value from outside."""
        outer = self._locals
        self._locals = outer | names
        for name in dict.fromkeys(_set_in(body)):
            self._locals[name] = self.let(name, self._maybe(nodes.Name(name, "load")))
        try:
            yield
        finally:
            self._locals = outer

    def _block(self, body: list[nodes.Node], show: Show, scoped: bool = False, **names: str) -> None:
        if scoped:
            with self._scope(body, **names):
                self._block(body, show)
            return
        for node in body:
            match node:
                case nodes.Output():
                    self.line(f"out.append({' + '.join(self._written(part, show) for part in node.nodes)})")
                case nodes.If():
                    for way in (node, *node.elif_):
                        with self._indented(f"{'if' if way is node else 'elif'} {self._value(way.test)}:"):
                            self._block(way.body, show)
                    with self._indented("else:"):
                        self._block(node.else_, show)
                case nodes.For():
                    self._for(node, show)
                case nodes.Assign():
                    self.line(f"{self._target(node.target, self._locals)} = {self._value(node.node)}")
                case nodes.With():
                    pairs = zip(node.targets, node.values, strict=True)
                    sets: list[nodes.Node] = [nodes.Assign(target, value) for target, value in pairs]
                    self._block([*sets, *node.body], show, scoped=True)
                case nodes.Scope():
                    self._block(node.body, show)
                case _:
                    raise NotExportable(f"the tag {type(node).__name__.lower()} cannot be exported")

    def _for(self, node: nodes.For, show: Show) -> None:
        names = {name: self._fresh(name) for name in _set_in([nodes.Assign(node.target, nodes.Const(None))])}
        target, items = self._target(node.target, names), self.call(operations.each, self._value(node.iter))
        if node.test:
            with self._scope([], **names):
                items = f"[{target} for {target} in {items} if {self._value(node.test)}]"
        items, at = self.let("items", items), self._fresh("at")
        with self._indented(f"for {at}, {target} in enumerate({items}):"):
            if any(name.name == "loop" for name in node.find_all(nodes.Name)):
                names["loop"] = self.call(loop_at, items, at)
            self._block(node.body, show, True, **names)
        if node.else_:
            with self._indented(f"if not {items}:"):
                self._block(node.else_, show)

    def _target(self, node: nodes.Node, names: Mapping[str, str]) -> str:
        if isinstance(node, nodes.Tuple):
            return f"({''.join(f'{self._target(item, names)}, ' for item in node.items)})"
        if isinstance(node, nodes.NSRef):
            return f"{self._maybe(nodes.Name(node.name, 'load'))}[{node.attr!r}]"
        return names[syntax.path(node)[0]]

    def _written(self, part: nodes.Expr, show: Show) -> str:
        if isinstance(part, nodes.TemplateData):
            return repr(part.data)
        return self.call(show, self._value(part))

    # Expressions

    def _value(self, node: nodes.Node | None) -> str:
        match node:
            case None:
                return "None"
            case nodes.Const():
                return repr(node.value)
            case nodes.Name() | nodes.Getattr() | nodes.Getitem() | nodes.Filter(name="default" | "d"):
                code = self._maybe(node, exact=not self.resolver.lenient)
                if code in self.bindings.values() or code == "row":
                    return code
                return self.call(or_null if self.resolver.lenient else values.known, code)
            case nodes.List() | nodes.Tuple():
                return f"[{', '.join(map(self._value, node.items))}]"
            case nodes.Dict():
                pairs = (self._value(side) for pair in node.items for side in (pair.key, pair.value))
                return self.call(operations.make_object, *pairs)
            case nodes.And() | nodes.Or():
                return f"({self._value(node.left)} {node.operator} {self._value(node.right)})"
            case nodes.BinExpr():
                return self.call(values.calculate, self._value(node.left), repr(node.operator), self._value(node.right))
            case nodes.Not():
                return f"(not {self._value(node.node)})"
            case nodes.UnaryExpr():
                return self.call(values.calculate, "0", repr(node.operator), self._value(node.node))
            case nodes.Concat():
                return f"({' + '.join(self.call(as_text, self._value(part)) for part in node.nodes)})"
            case nodes.CondExpr():
                return f"({self._value(node.expr1)} if {self._value(node.test)} else {self._value(node.expr2)})"
            case nodes.Compare():
                sides = [self._value(node.expr), *(self._value(operand.expr) for operand in node.ops)]
                return f"({' and '.join(map(self._compared, sides, node.ops, sides[1:]))})"
            case nodes.Filter():
                return self._applied(FILTERS[node.name], self._value(node.node), node)
            case nodes.Test():
                look = self._maybe if node.name in ("defined", "undefined") else self._value
                return self._applied(TESTS[node.name], look(node.node), node)
            case nodes.Call(node=nodes.Getattr(attr="join", node=separator), args=[items]):
                return self.call(FILTERS["join"].function, self._value(items), self._value(separator))
            case nodes.Call(node=nodes.Getattr(attr=name, node=subject)):
                return self._applied(TESTS.get(name) or FILTERS[name], self._value(subject), node)
            case nodes.Call(node=nodes.Name(name="range")):
                return self.call(operations.make_range, *map(self._value, node.args))
            case nodes.Call(node=nodes.Name(name="dict" | "namespace")):
                return f"dict({', '.join(self._arguments(node, self._value))})"
        raise NotExportable(f"an expression of the kind {type(node).__name__} cannot be exported")

    def _compared(self, left: str, operand: nodes.Operand, right: str) -> str:
        test = f"{self._function(TESTS[COMPARISONS[operand.op]], [], [])}({left}, {right})"
        return f"not {test}" if operand.op == "notin" else test

    def _maybe(self, node: nodes.Node | None, exact: bool = True) -> str:
        """Translates a look-up that may give Undefined. Unless `exact`, a skipped step's output may be null instead."""
        names = syntax.path(node)
        if len(names) in (1, 2) and names[0] not in self._locals and (code := self._outside(names, exact)):
            return code
        match node:
            case nodes.Name():
                return self._locals.get(node.name) or self.call(values.Missing, repr(node.name))
            case nodes.Getattr():
                return self.call(values.find, self._maybe(node.node, exact), repr(node.attr))
            case nodes.Getitem(arg=nodes.Slice() as part):
                return self.call(operations.cut, *map(self._value, (node.node, part.start, part.stop, part.step)))
            case nodes.Getitem():
                return self.call(values.find, self._maybe(node.node, exact), self._value(node.arg))
            case nodes.Filter(name="default" | "d"):
                return self._applied(FILTERS["default"], self._maybe(node.node, exact=False), node, self._maybe)
        return self._value(node)

    def _outside(self, names: tuple[str, ...], exact: bool) -> str | None:
        root = names[0]
        if root == "now" and len(names) == 1:
            return self.call(dates.time_now)
        if len(names) == 1:
            keys = [key for owner, key in self.own if owner == root] or self.resolver.names_in(root)
            fields = (
                f"{key!r}: {self._value(nodes.Getattr(nodes.Name(root, 'load'), key, 'load'))}" for key in keys or ()
            )
            if keys and exact and (there := self.present((root, keys[0]))):
                return f"({{{', '.join(fields)}}} if {there} else {self.call(values.Missing, repr(root))})"
            return None if keys is None else f"{{{', '.join(fields)}}}"
        if (source := self._source(names)) is None:
            return None if root == "now" else self.call(values.Missing, repr(".".join(names)))
        if source.type in ("file", "array[file]"):
            self.resolver.note("In Dify, code is given a file's name, size and type, but not its content.")
        if (exact or not source.is_native) and (there := self.present(names)):
            return f"({self.read(source)} if {there} else {self.call(values.Missing, repr('.'.join(names)))})"
        return self.read(source)

    def has(self, names: tuple[str, ...]) -> str | None:
        """Returns code that tests whether a merge can use this path, or None if it always can."""
        if len(names) == 1:
            names = (*names, *(self.resolver.names_in(names[0]) or ())[:1])
        if len(names) == 1 or names[0] == "now":
            return None
        if self.resolver.lenient and names[1:] == ("error",):
            return f"{self._outside(names, exact=False)} is not None"
        if self.resolver.lenient and len(names) > 2:
            found = self.call(values.find, str(self._outside(names[:2], exact=True)), *map(repr, names[2:]))
            return f"not isinstance({found}, {self.helper(values.Missing)})"
        return self.present(names)

    def present(self, names: tuple[str, ...]) -> str | None:
        """Returns code that tests whether a step gave this output, or None if it always does."""
        if (source := self._source(names)) is None:
            return "False"
        there = self.resolver.presence(names[0], source)
        return self.read(there) if there else None

    def _source(self, names: tuple[str, ...]) -> ValueRef | None:
        return self.own.get((names[0], names[1])) or self.resolver.look_up(names[0], names[1])

    def _applied(
        self,
        entry: TemplateFilter,
        subject: str,
        call: FilterCall,
        look: Callable[[nodes.Node], str] | None = None,
    ) -> str:
        arguments = self._arguments(call, look or self._value)
        function = self._function(entry, call.args, arguments)
        return f"{function}({', '.join([subject, *arguments])})"

    def _function(self, entry: TemplateFilter, given: list[nodes.Expr], arguments: list[str], start: int = 0) -> str:
        """Returns code for a filter or test whose arguments begin at `start`, and resolves any filter named in them."""
        noun, prefix = ("filter", "do") if FILTERS.get(entry.name) is entry else ("test", "is")
        if not is_available(function := f"{prefix}_{entry.name}"):
            raise NotExportable(f"the {noun} {entry.name} cannot be exported")
        constants = [node.value if isinstance(node, nodes.Const) else None for node in given[start:]]
        if entry.name.startswith("regex_") or entry.name == "matching":
            self.check_pattern(constants[0] if constants else None)
        if entry.name in ("format_date", "parse_date") and constants and isinstance(constants[0], str):
            arguments[start] = repr(_plain_format(constants[0]))
        registry, at = _NAMES_ANOTHER.get(entry.name, (FILTERS, len(constants)))
        if at < len(constants):
            if not isinstance(name := constants[at], str):
                raise NotExportable(f"{entry.name} is given a {registry.noun} whose name is only known in a run")
            arguments[start + at] = self._function(registry[name], given, arguments, start + at + 1)
        return self.call(null_kept, self.helper(function)) if entry.keeps_null else self.helper(function)

    def _arguments(self, call: FilterCall, look: Callable[[nodes.Node], str]) -> list[str]:
        named = keywords(call)
        codes = {each.key: look(each.value) for each in named}
        for each in named:
            if each.key == "format" and isinstance(each.value, nodes.Const) and isinstance(each.value.value, str):
                codes["format"] = repr(_plain_format(each.value.value))
        fields = ", ".join(f"{key!r}: {code}" for key, code in codes.items())
        return [*map(look, call.args), *([f"**{{{fields}}}"] if named else [])]

    def _type(self, node: nodes.Node | None) -> str | None:
        match node:
            case nodes.Const():
                return type_of(node.value)
            case nodes.Concat():
                return "string"
            case nodes.Compare() | nodes.Test() | nodes.Not():
                return "boolean"
            case nodes.And() | nodes.Or():
                return self._type(node.left) if self._type(node.left) == self._type(node.right) else None
            case nodes.CondExpr():
                return self._type(node.expr1) if self._type(node.expr1) == self._type(node.expr2) else None
            case nodes.Add():
                return "number" if "number" in (self._type(node.left), self._type(node.right)) else None
            case nodes.BinExpr() | nodes.UnaryExpr():
                return "number"
            case nodes.Filter() if node.name in FILTERS:
                return _RETURNS.get(signature(FILTERS[node.name].function).return_annotation)
        names = syntax.path(node)
        return source.type if len(names) == 2 and (source := self._source(names)) else None


def _check(template: str) -> None:
    """Refuses a template that the engine would not run."""
    try:
        TemplateCompiler(template).block(parse_template(template).body)
    except StepError as error:
        raise NotExportable(f"a template cannot run: {error.fault.message.rstrip('.')}") from None


def _plain_format(format: str) -> str:
    """Converts a date format such as DD/MM/YYYY to the basic % codes, which are all that the runtime knows."""
    try:
        return dates.in_codes(in_codes(format))
    except (StepError, ValueError):
        raise NotExportable(f"the date format {format} cannot be exported") from None


def _set_in(body: Iterable[nodes.Node]) -> Iterator[str]:
    for node in body:
        if isinstance(node, nodes.Assign):
            yield from (
                name.name for name in (node.target, *node.target.find_all(nodes.Name)) if type(name) is nodes.Name
            )
        elif isinstance(node, nodes.If):
            yield from _set_in([*node.body, *node.elif_, *node.else_])
        elif isinstance(node, nodes.For):
            yield from _set_in(node.else_)
