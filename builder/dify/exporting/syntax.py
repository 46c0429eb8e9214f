"""Reads the parts of a template without running it."""

from jinja2 import nodes

from builder.engine.language.compiler import path_of
from builder.engine.language.expressions import lone_expression
from contract.shape import Json
from contract.workflow.references import parts
from contract.workflow.templates import is_template, parse_template


def is_constant(value: Json) -> bool:
    return not any(isinstance(part, str) and is_template(part) for _, part in parts(value, ""))


def pieces(template: str) -> list[nodes.Expr] | None:
    """Returns the texts and expressions of a template, or None if it has tags."""
    if not is_template(template):
        return [nodes.TemplateData(template)]
    body = parse_template(template).body
    return body[0].nodes if len(body) == 1 and isinstance(body[0], nodes.Output) else None


def expression(value: Json) -> nodes.Expr | None:
    """Returns the expression of a value that holds nothing else."""
    return lone_expression(value) if isinstance(value, str) and is_template(value) else None


def path(node: nodes.Node | None) -> tuple[str, ...]:
    """Returns the names in a plain reference such as a.b['c'], and nothing for other expressions."""
    root, keys = path_of(node) or ("", [None])
    names = [key for key in keys if isinstance(key, str)]
    return (root, *names) if names == keys else ()
