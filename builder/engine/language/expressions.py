"""Evaluates templates. Each is compiled once, and can then be evaluated in any number of scopes."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache, partial
from typing import TYPE_CHECKING, TypeAlias

from builder.engine.errors import StepError
from builder.engine.language.operations import TemplateOutput
from builder.engine.language.values import Scope
from builder.files.values import quoted
from contract.shape import Json
from contract.workflow.base import Value
from contract.workflow.templates import is_template, parse_template

if TYPE_CHECKING:
    from jinja2 import nodes

    from builder.engine.language.compiler import Statement, TemplateCompiler

__all__ = ["Evaluator", "Scope", "evaluate", "lone_expression", "prepare", "prepare_expression", "render"]

Evaluator: TypeAlias = Callable[[Scope], Json]

TEMPLATES_CACHED = 8_192


def evaluate(value: Value, scope: Scope) -> Json:
    """Fills in the templates in a value. What they insert is never evaluated again."""
    return prepare(value)(scope)


def render(template: str, scope: Scope, *, escape: Callable[[Json], str] | None = None) -> str:
    """Renders a template as text. `escape` gives the text for each inserted value."""
    if not is_template(template):
        return template
    out = TemplateOutput(escape)
    _renderer(template)(scope, {}, out)
    return "".join(out.parts)


def prepare(value: Value) -> Evaluator:
    """Compiles a value that will be evaluated many times."""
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
def prepare_expression(node: "nodes.Node", template: str = "") -> Evaluator:
    """Compiles one expression within a template."""
    with _compiling(template) as compiler:
        expression = compiler.result(node)
    return lambda scope: expression(scope, {})


@lru_cache(maxsize=TEMPLATES_CACHED)
def lone_expression(template: str) -> "nodes.Expr | None":
    """Returns the expression of a template that holds nothing else."""
    from jinja2 import nodes

    with _compiling(template):
        body = parse_template(template).body
    match body:
        case [nodes.Output(nodes=[only])] if not isinstance(only, nodes.TemplateData):
            return only
    return None


@lru_cache(maxsize=TEMPLATES_CACHED)
def _evaluator(template: str) -> Evaluator:
    node = lone_expression(template)
    return partial(render, template) if node is None else prepare_expression(node, template)


@lru_cache(maxsize=TEMPLATES_CACHED)
def _renderer(template: str) -> "Statement":
    with _compiling(template) as compiler:
        return compiler.block(parse_template(template).body)


@contextmanager
def _compiling(template: str) -> Iterator["TemplateCompiler"]:
    from jinja2 import TemplateSyntaxError

    from builder.engine.language.compiler import TemplateCompiler

    try:
        yield TemplateCompiler(template)
    except TemplateSyntaxError as error:
        place = f" on line {error.lineno}" if "\n" in template else ""
        cause = (error.message or "").rstrip(".")
        raise StepError("bad_expression", f"{quoted(template)} has a mistake{place}: {cause}.") from None
    except RecursionError:
        raise StepError("limit", f"{quoted(template)} is nested too deeply.") from None
