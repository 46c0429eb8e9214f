"""Repeats a body until a condition holds."""

from contextlib import suppress

from builder.engine.context import StepContext
from builder.engine.errors import StepError, in_field
from builder.engine.language.conditions import holds
from builder.engine.result import Result
from contract.workflow.steps import LoopStep


def run(step: LoopStep, context: StepContext) -> Result:
    with suppress(StepError):  # it may read the body, which has not run yet
        if step.test_first and step.until and holds(step.until, context.scope):
            return Result({"rounds": 0})
    for index in range(step.max_rounds):
        scope = context.run_body(index, {step.id: {"index": index}})
        with in_field("until"):
            if step.until and holds(step.until, scope):
                return Result({"rounds": index + 1})
    if step.until and step.at_limit == "fail":
        message = (
            f"The condition to stop was still not met after {step.max_rounds} rounds, so the work is not complete."
        )
        raise StepError("limit", message, field="max_rounds")
    return Result({"rounds": step.max_rounds})
