"""Formats runs and their events for Dify's service API."""

from collections.abc import Iterator
from typing import cast

from contract.runs import Run, RunTotals, StepRecord
from contract.shape import JsonObject
from contract.workflow.definition import Workflow

BODIES = {"for_each": "iteration", "loop": "loop"}
STATUSES = {
    "partial_succeeded": "partial-succeeded",
    "cancelled": "stopped",
    "waiting": "paused",
    "needs_reconciliation": "paused",
}


def envelope(run: Run, data: JsonObject, event: str | None = None) -> JsonObject:
    named: JsonObject = {"event": event} if event else {}
    return {**named, "task_id": run.run_id, "workflow_run_id": run.run_id, "data": data}


def outcome(run: Run, totals: RunTotals) -> JsonObject:
    return {
        "id": run.run_id,
        "workflow_id": run.workflow_id,
        "status": STATUSES.get(run.status, run.status),
        "outputs": run.outputs,
        "error": run.fault.message if run.fault else None,
        "elapsed_time": ((run.finished_at or run.started_at) - run.started_at).total_seconds(),
        "total_tokens": totals.input_tokens + totals.output_tokens,
        "total_steps": totals.steps,
        "created_at": int(run.started_at.timestamp()),
        "finished_at": int(run.finished_at.timestamp()) if run.finished_at else None,
        **({"notes": [note.text for note in run.notes]} if run.notes else {}),
    }


def started(run: Run) -> JsonObject:
    begun = int(run.started_at.timestamp())
    data: JsonObject = {"id": run.run_id, "workflow_id": run.workflow_id, "inputs": run.inputs, "created_at": begun}
    return envelope(run, data, "workflow_started")


def final_event(run: Run, totals: RunTotals) -> JsonObject:
    return envelope(run, outcome(run, totals), "workflow_finished" if run.finished_at else "workflow_paused")


def node_events(run: Run, workflow: Workflow, looks: Iterator[list[StepRecord]]) -> Iterator[list[JsonObject]]:
    steps, order = {step.id: step for step in workflow.steps}, dict[str, int]()

    def event(record: StepRecord) -> JsonObject:
        step, begun = steps[record.step], (record.started_at or run.started_at).timestamp()
        data: JsonObject = {
            "id": f"{run.run_id}/{step.id}",
            "node_id": step.id,
            "node_type": step.kind,
            "title": step.title or step.id,
            "index": order.setdefault(step.id, len(order) + 1),
            "created_at": int(begun),
        }
        if record.status == "running":
            return envelope(run, data, "node_started")
        data |= {
            "inputs": record.inputs,
            "outputs": record.outputs,
            "status": record.status,
            "error": record.fault.message if record.fault else None,
            "elapsed_time": record.milliseconds / 1000,
            "execution_metadata": {"total_tokens": record.input_tokens + record.output_tokens},
            "finished_at": int(begun + record.milliseconds / 1000),
        }
        return envelope(run, data, "node_retry" if record.status == "failed" and record.due_at else "node_finished")

    def events(record: StepRecord) -> Iterator[JsonObject]:
        step, node = steps[record.step], event(record)
        data, body = cast(JsonObject, node["data"]), BODIES.get(step.kind)
        if body and record.status != "running":
            yield envelope(run, data, f"{body}_completed")
        if step.kind == "output" and record.status == "succeeded" and not workflow.chat:
            for name, text in record.outputs.items():
                if isinstance(text, str):
                    yield envelope(run, {"text": text, "from_variable_selector": [step.id, name]}, "text_chunk")
        yield node
        if body and record.status == "running":
            yield envelope(run, data, f"{body}_started")

    return ([one for record in records for one in events(record)] for records in looks)
