"""Runs a saved skill."""

from builder.engine.context import StepContext, evaluate_fields
from builder.engine.result import Result
from contract.workflow.control_steps import SkillStep


def run(step: SkillStep, context: StepContext) -> Result:
    inputs = evaluate_fields(step.inputs, "inputs", context.scope)
    return context.run_skill(step.skill, step.version, inputs)
