"""Sets outputs of the run."""

from builder.engine.context import evaluate_fields
from builder.engine.language.expressions import Scope
from contract.shape import JsonObject
from contract.workflow.control_steps import OutputStep


def run(step: OutputStep, scope: Scope) -> JsonObject:
    return evaluate_fields(step.values, "values", scope)
