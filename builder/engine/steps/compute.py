"""Computes named values, each of which can read the ones before it."""

from builder.engine.errors import in_field
from builder.engine.language.expressions import Scope, evaluate
from builder.engine.language.values import within
from contract.shape import JsonObject
from contract.workflow.data_steps import ComputeStep


def run(step: ComputeStep, scope: Scope) -> JsonObject:
    values: JsonObject = {}
    scope = within(scope, {step.id: values})
    for name, value in step.values.items():
        with in_field(f"values.{name}"):
            values[name] = evaluate(value, scope)
    return values
