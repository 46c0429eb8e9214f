import json
from time import time

from builder.engine.context import Context, Result, Wait
from builder.engine.expressions import evaluate, render
from builder.engine.faults import StepError, in_field
from builder.engine.stored_values import encode
from contract.runs import Source
from contract.shape import JsonObject
from contract.workflow.control_steps import ApprovalStep
from contract.workflow.examples import Example
from contract.workflow.problems import Fault


def run(step: ApprovalStep, context: Context) -> Result:
    if asked := context.earlier:  # what was shown is what is decided
        shown, decision = json.loads(asked.outputs), asked.decision
        if decision is None:
            return _decided("timed_out", shown)
        said = {"by": decision.by, "at": decision.at.isoformat(timespec="seconds"), "comment": decision.comment}
        return _decided(decision.choice, shown | decision.outputs | said)

    with in_field("question"):
        question = render(step.question, context.scope)
        encode(question)
    with in_field("value"):
        shown = {"value": evaluate(step.value, context.scope)}
    if context.example:
        return _in_a_test(step, context, context.example, shown)
    return Result(shown, wait=Wait(step.timeout and time() + step.timeout, question))


def _in_a_test(step: ApprovalStep, context: Context, example: Example, shown: JsonObject) -> Result:
    given = example.approvals.get(context.name)
    shown = {**shown, "by": "the example", "at": context.scope["now"]}
    if given is None and context.world.outside.makes_writes:
        message = "The example gives no decision for this approval, and real writes are not made on an assumed one."
        return Result({}, source="simulated", fault=Fault(code="unavailable", message=message))
    if given is None:
        return _decided("approved", shown, "simulated")
    if given["decision"] not in step.handles():
        raise StepError("bad_input", "The example says that this approval times out, but it has no time-out.")
    return _decided(given["decision"], shown | ({"value": given["value"]} if "value" in given else {}), "pinned")


def _decided(decision: str, values: JsonObject, source: Source = "real") -> Result:
    return Result(
        {"decision": decision, "value": None, "by": None, "at": None, "comment": ""} | values, decision, source
    )
