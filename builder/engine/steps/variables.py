from collections import ChainMap
from typing import cast

from builder.engine.faults import in_field
from builder.engine.language.expressions import Scope, evaluate
from contract.shape import JsonObject
from contract.workflow.control_steps import VariablesStep


def run(step: VariablesStep, scope: Scope) -> JsonObject:
    """Gives the new values. The runner sets them, so a step that fails half way changes none."""
    changed: JsonObject = {}
    for name, value in step.set.items():
        so_far: JsonObject = {"vars": cast(JsonObject, scope["vars"]) | changed}
        with in_field(f"set.{name}"):
            changed[name] = evaluate(value, ChainMap(so_far, cast(JsonObject, scope)))
    return changed
