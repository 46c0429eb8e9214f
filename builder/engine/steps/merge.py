"""Takes the first value whose branch ran."""

from builder.engine.errors import StepError, in_field
from builder.engine.language.expressions import Scope, evaluate
from builder.engine.modes import mode_of
from builder.engine.program import references_in
from contract.shape import JsonObject
from contract.workflow.control_steps import MergeStep
from contract.workflow.references import references


def run(step: MergeStep, scope: Scope) -> JsonObject:
    mode = mode_of(step)
    absent = [reference for reference in references(step) if mode.is_absent(reference.path, scope)]
    for index, value in enumerate(step.values):
        if not references_in(absent, f"values.{index}"):
            with in_field(f"values.{index}"):
                return {"value": evaluate(value, scope)}
    if mode.allows_absent_values:
        return {}
    message = "Each value reads a step that was skipped in this run. Add a last value to fall back on."
    raise StepError("unknown_name", message, field="values")
