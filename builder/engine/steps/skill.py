from builder.engine.context import Context, Result
from builder.engine.faults import in_field
from builder.engine.language.expressions import evaluate
from contract.shape import JsonObject
from contract.workflow.control_steps import SkillStep


def run(step: SkillStep, context: Context) -> Result:
    inputs: JsonObject = {}
    for name, value in step.inputs.items():
        with in_field(f"inputs.{name}"):
            inputs[name] = evaluate(value, context.scope)
    return context.run_skill(step.skill, step.version, inputs)
