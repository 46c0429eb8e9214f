"""The part of a chat's reply that is known while its run goes on."""

import re
from collections.abc import Mapping, Sequence

from contract.runs import StepRecord
from contract.workflow.base import FAILED, split_edge
from contract.workflow.control_steps import ANSWER, AnswerStep, delivered
from contract.workflow.diff import downstream
from contract.workflow.model import Workflow
from contract.workflow.model_steps import LlmStep
from contract.workflow.steps import Step, walk

_QUOTES_A_MODEL = re.compile(r"(?P<lead>[^{]*)\{\{ *(?P<step>\w+)\.text *(\| *as_markdown *)?\}\}")


def reply_so_far(workflow: Workflow, records: Sequence[StepRecord]) -> str:
    """From the records of its outermost steps. A text counts once no other can come before it."""
    latest, steps = {record.step: record for record in records}, {step.id: step for step in workflow.steps}
    graph = workflow.model_copy(update={"variables": {}})  # only edges put steps in order
    givers = {step.id for step in workflow.steps if any(ANSWER in delivered(inner) for inner in walk([step]))}
    if any(step.kind == "output" and ANSWER in delivered(step) for step in walk(workflow.steps)):
        return ""  # it would replace what was said
    left, reply = givers - _passed_over(steps, latest), ""
    while name := next((one for one in left if left <= {one, *downstream(graph, [one])}), None):
        if not isinstance(step := steps[name], AnswerStep):
            break
        if name not in latest or latest[name].status != "succeeded":
            return reply + _being_written(step, steps, latest)
        reply += str(latest[name].outputs[ANSWER])
        left.remove(name)
    return reply


def _passed_over(steps: Mapping[str, Step], latest: Mapping[str, StepRecord]) -> set[str]:
    """The steps that will be skipped, of which the run may not have come to all."""
    skipped: set[str] = set()

    def is_shut(source: str, handle: str) -> bool:
        if (record := latest.get(source)) and record.status == "succeeded":
            return handle == FAILED or handle not in ("", record.handle)
        return source in skipped

    while more := {
        name
        for name, step in steps.items()
        if name not in skipped and step.after and all(is_shut(*split_edge(edge)) for edge in step.after)
    }:
        skipped |= more
    return skipped


def _being_written(step: AnswerStep, steps: Mapping[str, Step], latest: Mapping[str, StepRecord]) -> str:
    """Only a model's text that is sure to be said as it stands: no check or fallback may take it back."""
    quoted = _QUOTES_A_MODEL.match(step.text)
    if not quoted or quoted["step"] not in step.after or quoted["step"] not in latest:
        return ""
    writer, text = steps[quoted["step"]], latest[quoted["step"]].outputs.get("text")
    is_final = (
        isinstance(writer, LlmStep) and not (writer.self_check or writer.json_schema) and writer.on_error == "stop"
    )
    return f"{quoted['lead']}{text}" if text and is_final else ""
