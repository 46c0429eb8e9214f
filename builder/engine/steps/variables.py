"""Sets variables of the run."""

from collections import ChainMap
from functools import lru_cache
from typing import cast

from builder.engine.errors import in_field
from builder.engine.language.expressions import TEMPLATES_CACHED, Scope, evaluate
from contract.shape import JsonObject
from contract.workflow.control_steps import VariablesStep
from contract.workflow.templates import is_template, parse_template


def run(step: VariablesStep, scope: Scope) -> JsonObject:
    """Returns the new values. The runner assigns them, so a step that fails midway changes none."""
    changed: JsonObject = {}
    for name, value in step.set.items():
        so_far: JsonObject = {"vars": cast(JsonObject, scope["vars"]) | changed}
        with in_field(f"set.{name}"):
            changed[name] = evaluate(value, ChainMap(so_far, cast(JsonObject, scope)))
    return changed


def appended_to(step: VariablesStep, scope: Scope) -> JsonObject:
    """Returns the old values that the new ones are known to start with, which saves comparing long lists."""
    old = cast(JsonObject, scope["vars"])
    return {name: old.get(name) for name, value in step.set.items() if isinstance(value, str) and _appends(value, name)}


@lru_cache(maxsize=TEMPLATES_CACHED)
def _appends(template: str, name: str) -> bool:
    from jinja2 import nodes

    def begins_with_it(node: nodes.Node | None) -> bool:
        match node:
            case nodes.Template(body=[nodes.Output(nodes=[first])]) | nodes.Add(left=first):
                return begins_with_it(first)
            case nodes.CondExpr():
                return begins_with_it(node.expr1) and begins_with_it(node.expr2)
            case nodes.Getattr(node=nodes.Name(name="vars")):
                return node.attr == name
        return False

    return is_template(template) and begins_with_it(parse_template(template))
