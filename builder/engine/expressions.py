"""Templates and expressions: each is compiled once, then evaluated against any number of scopes."""

from collections.abc import Callable
from functools import cache, lru_cache
from typing import TYPE_CHECKING, TypeAlias

from builder.engine.faults import StepError
from builder.engine.filters import FILTERS
from builder.engine.leniency import is_lenient
from builder.engine.operations import Run
from builder.engine.values import Missing, Scope, find_name
from builder.files.cells import quoted, tidy
from contract.limits import TEMPLATE_FUEL
from contract.shape import Json
from contract.workflow.base import Value
from contract.workflow.templates import is_template, parse_template

if TYPE_CHECKING:
    from jinja2 import nodes

__all__ = ["Evaluator", "Scope", "evaluate", "prepare", "render"]

Evaluator: TypeAlias = Callable[[Scope], Json]
Renderer: TypeAlias = Callable[[Run], None]

TEMPLATES_CACHED = 8_192
PRINTERS = ("as_prompt", "as_markdown")  # they must see 2.0 as it is, and MiniJinja would hand them 2


def evaluate(value: Value, scope: Scope) -> Json:
    """A value with its templates filled in. What they insert is never evaluated again."""
    return prepare(value)(scope)


def render(template: str, scope: Scope, *, escape: Callable[[str], str] | None = None) -> str:
    """A template as text. `escape` is applied to each inserted value, and not to the text around them."""
    if not is_template(template):
        return template
    run = Run(scope, escape)
    _renderer(template)(run)
    return "".join(run.parts)


def prepare(value: Value) -> Evaluator:
    """`evaluate` in two halves, for a value that is worked out for many rows."""
    if isinstance(value, str) and is_template(value):
        return _evaluator(value)
    if isinstance(value, list):
        items = list(map(prepare, value))
        return lambda scope: [item(scope) for item in items]
    if isinstance(value, dict):
        fields = [(key, prepare(item)) for key, item in value.items()]
        return lambda scope: {key: item(scope) for key, item in fields}
    return lambda scope: value


@lru_cache(maxsize=TEMPLATES_CACHED)
def _evaluator(template: str) -> Evaluator:
    from jinja2 import nodes

    tree = _parsed(template)
    parts = _parts(tree)
    if parts is None or len(parts) != 1 or isinstance(parts[0], nodes.TemplateData):
        return lambda scope: render(template, scope)
    if look_up := _look_up(parts[0]):
        return look_up
    execute = _compiled(template, tree, keep_value=True)

    def value(scope: Scope) -> Json:
        run = Run(scope)
        execute(run)
        return _shown(run.value, scope) if isinstance(run.value, float) else run.value

    return value


@lru_cache(maxsize=TEMPLATES_CACHED)
def _renderer(template: str) -> Renderer:
    from jinja2 import nodes

    tree = _parsed(template)
    parts = _parts(tree)
    pieces = [part.data if isinstance(part, nodes.TemplateData) else _look_up(part) for part in parts or ()]
    if parts is None or None in pieces:
        return _compiled(template, tree, keep_value=False)

    def fill_in(run: Run) -> None:
        for piece in pieces:
            if isinstance(piece, str):
                run.write_literal(piece)
            elif piece is not None:
                run.write(piece(run.scope))

    return fill_in


def _parsed(template: str) -> "nodes.Template":
    from jinja2 import TemplateSyntaxError

    try:
        return parse_template(template)
    except TemplateSyntaxError as error:
        place = f" on line {error.lineno}" if "\n" in template else ""
        cause = (error.message or "").rstrip(".")
        raise StepError("bad_expression", f"{quoted(template)} has a mistake{place}: {cause}.") from None
    except RecursionError:
        raise _too_deep(template) from None


def _parts(tree: "nodes.Template") -> "list[nodes.Expr] | None":
    """The texts and expressions of a template that has no tags."""
    from jinja2 import nodes

    return tree.body[0].nodes if len(tree.body) == 1 and isinstance(tree.body[0], nodes.Output) else None


def _look_up(node: "nodes.Node") -> Evaluator | None:
    """A plain reference such as row['Unit Price'], which needs no template engine."""
    from jinja2 import nodes

    if isinstance(node, nodes.Filter) and node.name in PRINTERS and len(list(node.iter_child_nodes())) == 1:
        printer, subject = FILTERS[node.name].apply, node.node and _look_up(node.node)
        return (lambda scope: printer(subject(scope))) if subject else None
    keys: list[Json] = []
    while not isinstance(node, nodes.Name):
        if isinstance(node, nodes.Getattr):
            keys.insert(0, node.attr)
        elif isinstance(node, nodes.Getitem) and isinstance(node.arg, nodes.Const):
            keys.insert(0, node.arg.value)
        else:
            return None
        node = node.node
    name = node.name

    def look_up(scope: Scope) -> Json:
        value: Json | Missing = find_name(scope, name, *keys)
        if isinstance(value, Missing):
            if is_lenient(scope):
                return None
            raise value.error()
        return _shown(value, scope) if isinstance(value, float) else value

    return look_up


def _shown(number: float, scope: Scope) -> Json:
    """A lenient step hands a number on untouched, so that 2.0 stays 2.0 for the code or template that gets it."""
    tidied = tidy(number)
    return number if (tidied != number or isinstance(tidied, int)) and is_lenient(scope) else tidied


def _compiled(template: str, tree: "nodes.Template", keep_value: bool) -> Renderer:
    strict = _guarded(template, tree, keep_value, lenient=False)
    lenient = cache(lambda: _guarded(template, _parsed(template), keep_value, lenient=True))

    def execute(run: Run) -> None:
        try:
            strict(run)
        except StepError as error:  # asked only now, so that leniency costs strict steps nothing
            if error.fault.code != "unknown_name" or not is_lenient(run.scope):
                raise
            run.parts, run.size = [], 0
            lenient()(run)

    return execute


def _guarded(template: str, tree: "nodes.Template", keep_value: bool, lenient: bool) -> Renderer:
    import minijinja

    from builder.engine.guarded import Guarded

    try:
        guarded = Guarded(tree, keep_value, lenient)
    except RecursionError:
        raise _too_deep(template) from None
    # An environment of its own leaves the cache together with the template.
    environment = minijinja.Environment(fuel=TEMPLATE_FUEL, debug=False, filters=guarded.functions)
    try:
        environment.add_template("template", guarded.source)
    except minijinja.TemplateError as error:
        raise StepError("bad_expression", f"{quoted(template)} cannot be used: {error.detail}.") from None

    def execute(run: Run) -> None:
        try:
            environment.render_template("template", run=run)
        except minijinja.TemplateError as error:
            if error.kind == "OutOfFuel":
                raise StepError("limit", f"The template needs more than {TEMPLATE_FUEL:,} operations.") from None
            raise StepError("bad_expression", f"{quoted(template)} failed: {error.detail or error.kind}.") from None

    return execute


def _too_deep(template: str) -> StepError:
    return StepError("limit", f"{quoted(template)} is nested too deeply.")
