from builder.engine.errors import in_field
from builder.engine.language.expressions import Scope, evaluate
from contract.shape import JsonObject
from contract.workflow.control_steps import OutputStep


def run(step: OutputStep, scope: Scope) -> JsonObject:
    outputs: JsonObject = {}
    for name, value in step.values.items():
        with in_field(f"values.{name}"):
            outputs[name] = evaluate(value, scope)
    return outputs
