from builder.engine.context import Context, Result
from builder.engine.faults import in_field
from builder.engine.language.conditions import holds
from contract.workflow.control_steps import OTHERWISE, BranchStep


def run(step: BranchStep, context: Context) -> Result:
    for place, case in enumerate(step.cases):
        with in_field(f"cases.{place}.when"):
            if holds(case.when, context.scope):
                return Result({"case": case.name}, handle=case.name)
    return Result({"case": OTHERWISE}, handle=OTHERWISE)
