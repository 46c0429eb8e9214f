"""Takes the edge of the first case whose condition holds."""

from builder.engine.context import StepContext
from builder.engine.errors import in_field
from builder.engine.language.conditions import holds
from builder.engine.result import Result
from contract.workflow.control_steps import OTHERWISE, BranchStep


def run(step: BranchStep, context: StepContext) -> Result:
    for index, case in enumerate(step.cases):
        with in_field(f"cases.{index}.when"):
            if holds(case.when, context.scope):
                return Result({"case": case.name}, handle=case.name)
    return Result({"case": OTHERWISE}, handle=OTHERWISE)
