"""Fails the run with the workflow's own message."""

from builder.engine.context import StepContext, render_field
from builder.engine.errors import StepError
from builder.engine.result import Result
from contract.workflow.control_steps import FailStep


def run(step: FailStep, context: StepContext) -> Result:
    message = render_field(step.message, "message", context.scope).strip()
    raise StepError("failed_on_purpose", message or "The workflow failed, and gave no reason.")
