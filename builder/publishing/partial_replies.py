"""Works out the part of a chat's reply that is known while its run is in progress."""

import re
from collections.abc import Mapping, Sequence

from contract.runs import StepRecord
from contract.shape import replace
from contract.workflow.base import FAILED, split_edge
from contract.workflow.control_steps import ANSWER, AnswerStep, delivered
from contract.workflow.definition import Workflow
from contract.workflow.diff import downstream
from contract.workflow.model_steps import LlmStep
from contract.workflow.steps import Step, walk

_LLM_TEXT_REFERENCE = re.compile(r"(?P<lead>[^{]*)\{\{ *(?P<step>\w+)\.text *(\| *as_markdown *)?\}\}")


def reply_so_far(workflow: Workflow, records: Sequence[StepRecord]) -> str:
    """Takes the records of the top-level steps. A text is included once no other text can precede it."""
    latest, steps = {record.step: record for record in records}, {step.id: step for step in workflow.steps}
    graph = replace(workflow, variables={})  # only edges put steps in order
    answering = {step.id for step in workflow.steps if any(ANSWER in delivered(inner) for inner in walk([step]))}
    if any(step.kind == "output" and ANSWER in delivered(step) for step in walk(workflow.steps)):
        return ""  # an output step would replace the answer
    remaining, reply = answering - _skipped_steps(steps, latest), ""
    while name := next((one for one in remaining if remaining <= {one, *downstream(graph, [one])}), None):
        if not isinstance(step := steps[name], AnswerStep):
            break
        if name not in latest or latest[name].status != "succeeded":
            return reply + _streamed_text(step, steps, latest)
        reply += str(latest[name].outputs[ANSWER])
        remaining.remove(name)
    return reply


def _skipped_steps(steps: Mapping[str, Step], latest: Mapping[str, StepRecord]) -> set[str]:
    """Returns the steps that will be skipped, including those that the run has not reached yet."""
    skipped: set[str] = set()

    def is_closed(source: str, handle: str) -> bool:
        if (record := latest.get(source)) and record.status == "succeeded":
            return handle == FAILED or handle not in ("", record.handle)
        return source in skipped

    while more := {
        name
        for name, step in steps.items()
        if name not in skipped and step.after and all(is_closed(*split_edge(edge)) for edge in step.after)
    }:
        skipped |= more
    return skipped


def _streamed_text(step: AnswerStep, steps: Mapping[str, Step], latest: Mapping[str, StepRecord]) -> str:
    """Returns a model's unfinished text, but only if no check or fallback can still replace it."""
    quoted = _LLM_TEXT_REFERENCE.match(step.text)
    if not quoted or quoted["step"] not in step.after or quoted["step"] not in latest:
        return ""
    writer, text = steps[quoted["step"]], latest[quoted["step"]].outputs.get("text")
    is_final = (
        isinstance(writer, LlmStep) and not (writer.self_check or writer.json_schema) and writer.on_error == "stop"
    )
    return f"{quoted['lead']}{text}" if text and is_final else ""
