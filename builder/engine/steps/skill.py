from builder.engine.context import StepContext
from builder.engine.errors import in_field
from builder.engine.language.expressions import evaluate
from builder.engine.result import Result
from contract.shape import JsonObject
from contract.workflow.control_steps import SkillStep


def run(step: SkillStep, context: StepContext) -> Result:
    inputs: JsonObject = {}
    for name, value in step.inputs.items():
        with in_field(f"inputs.{name}"):
            inputs[name] = evaluate(value, context.scope)
    return context.run_skill(step.skill, step.version, inputs)
