"""Waits for a person to approve or reject a value."""

from dataclasses import replace
from time import time

from builder.engine.connectors.gateway import Exchange
from builder.engine.context import StepContext
from builder.engine.errors import StepError, in_field
from builder.engine.language.expressions import evaluate, render
from builder.engine.result import Result, Wait
from builder.engine.stored_values import check
from contract.runs import Source
from contract.shape import JsonObject
from contract.workflow.control_steps import ApprovalStep
from contract.workflow.examples import Example
from contract.workflow.problems import Fault


def run(step: ApprovalStep, context: StepContext) -> Result:
    if asked := context.waiting_row:  # the decision applies to the value that was shown
        shown, decision = asked.outputs.whole(), asked.decision
        if decision is None:
            return _decided("timed_out", shown)
        said = {"by": decision.by, "at": decision.at.isoformat(timespec="seconds"), "comment": decision.comment}
        return _decided(decision.choice, shown | decision.outputs | said)

    with in_field("question"):
        question = render(step.question, context.scope)
        check(question)
    with in_field("value"):
        shown = {"value": evaluate(step.value, context.scope)}
    if context.example:
        return _decide_from_example(step, context, context.example, shown)
    return Result(shown, wait=Wait(step.timeout and time() + step.timeout, question))


def _decide_from_example(step: ApprovalStep, context: StepContext, example: Example, shown: JsonObject) -> Result:
    given = example.approvals.get(context.name)
    shown = {**shown, "by": "the example", "at": context.scope["now"]}
    if given is None:
        doubt = f"The example does not say what is decided at {context.name}. Give the decision under `approvals`."
        assumed = replace(_decided("approved", shown, "simulated"), exchange=Exchange(key=context.name, doubt=doubt))
        if context.services.gateway.makes_writes:  # no real write follows an approval that nobody gave
            return replace(assumed, outputs={}, fault=Fault(code="unavailable", message=doubt))
        return assumed
    if given["decision"] not in step.handles():
        raise StepError("bad_input", "The example says that this approval times out, but it has no time-out.")
    return _decided(given["decision"], shown | ({"value": given["value"]} if "value" in given else {}), "pinned")


def _decided(decision: str, values: JsonObject, source: Source = "real") -> Result:
    return Result(
        {"decision": decision, "value": None, "by": None, "at": None, "comment": ""} | values, decision, source
    )
