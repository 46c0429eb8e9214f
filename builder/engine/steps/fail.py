"""Ends a run in the workflow's own words."""

from builder.engine.context import StepContext
from builder.engine.errors import StepError, in_field
from builder.engine.language.expressions import render
from builder.engine.result import Result
from contract.workflow.control_steps import FailStep


def run(step: FailStep, context: StepContext) -> Result:
    with in_field("message"):
        message = render(step.message, context.scope).strip()
    raise StepError("failed_on_purpose", message or "The workflow failed, and gave no reason.")
