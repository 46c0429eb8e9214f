"""Templates and expressions: each is compiled once, then evaluated against any number of scopes."""

from collections.abc import Callable
from functools import cache, lru_cache
from typing import TYPE_CHECKING, TypeAlias

from builder.engine.faults import StepError
from builder.engine.language.direct import Evaluator, direct, shown
from builder.engine.language.leniency import is_lenient
from builder.engine.language.operations import FOR_MANY_ROWS, Run
from builder.engine.language.values import Scope
from builder.files.cells import quoted
from contract.limits import TEMPLATE_FUEL
from contract.shape import Json
from contract.workflow.base import Value
from contract.workflow.templates import is_template, parse_template

if TYPE_CHECKING:
    from jinja2 import nodes

__all__ = ["Evaluator", "Scope", "evaluate", "lone_expression", "prepare", "prepare_expression", "render"]

Renderer: TypeAlias = Callable[[Run], None]

TEMPLATES_CACHED = 8_192


def evaluate(value: Value, scope: Scope) -> Json:
    """A value with its templates filled in. What they insert is never evaluated again."""
    return prepare(value)(scope)


def render(template: str, scope: Scope, *, escape: Callable[[Json], str] | None = None) -> str:
    """A template as text. `escape` gives the text for each inserted value; the text around them stays."""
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
def lone_expression(template: str) -> "nodes.Expr | None":
    """The expression of a template that is nothing else. Raises what compiling the template would."""
    _evaluator(template)
    parts = _parts(_parsed(template)) or []
    return parts[0] if len(parts) == 1 else None


@lru_cache(maxsize=TEMPLATES_CACHED)
def _evaluator(template: str) -> Evaluator:
    from jinja2 import nodes

    tree = _parsed(template)
    parts = _parts(tree)
    if parts is None or len(parts) != 1 or isinstance(parts[0], nodes.TemplateData):
        return lambda scope: render(template, scope)
    return direct(parts[0]) or _value_of(_compiled(template, tree, keep_value=True))


@lru_cache(maxsize=TEMPLATES_CACHED)
def prepare_expression(node: "nodes.Node") -> Evaluator:
    """`prepare` for one expression within a template."""
    from jinja2 import nodes

    return direct(node) or _value_of(_compiled("", nodes.Template([nodes.Output([node])]), keep_value=True))


def _value_of(execute: Renderer) -> Evaluator:
    def value(scope: Scope) -> Json:
        run = Run(scope)
        execute(run)
        return shown(run.value, scope) if isinstance(run.value, float) else run.value

    return value


@lru_cache(maxsize=TEMPLATES_CACHED)
def _renderer(template: str) -> Renderer:
    from jinja2 import nodes

    tree = _parsed(template)
    parts = _parts(tree)
    pieces = [part.data if isinstance(part, nodes.TemplateData) else direct(part) for part in parts or ()]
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


def _compiled(template: str, tree: "nodes.Template", keep_value: bool) -> Renderer:
    strict = _guarded(template, tree, keep_value, lenient=False)
    lenient = cache(lambda: _guarded(template, tree, keep_value, lenient=True))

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

    from builder.engine.language.guarded import Guarded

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
                message = f"The template loops too long: more than {TEMPLATE_FUEL:,} operations. {FOR_MANY_ROWS}"
                raise StepError("limit", message) from None
            raise StepError("bad_expression", f"{quoted(template)} failed: {error.detail or error.kind}.") from None

    return execute


def _too_deep(template: str) -> StepError:
    return StepError("limit", f"{quoted(template)} is nested too deeply.")
