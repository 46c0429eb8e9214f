"""Turns the replies that a run got into replies to pin in an example."""

import json
from collections.abc import Sequence

from builder.engine.program import Program, descend
from builder.store.runs import StepRow
from contract.workflow.examples import Reply


def replies_of(program: Program, rows: Sequence[StepRow]) -> dict[str, Reply]:
    """Headers are kept only if the workflow reads them: the rest are noise, or cookies."""
    read = {reference.path[:3] for node in descend(program.nodes) for reference in node.references}
    replies = {}
    for row in rows:
        if not row.exchange or row.source == "simulated" or not (got := json.loads(row.outputs)):
            continue
        reply = Reply(status=got["status"])
        if got["json"] is not None:
            reply["json"] = got["json"]
        if got["json"] is None or (row.step, "text") in read or (row.step,) in read:
            reply["text"] = got["text"]
        if headers := {
            name: value
            for name, value in got["headers"].items()
            if not read.isdisjoint([(row.step,), (row.step, "headers"), (row.step, "headers", name)])
        }:
            reply["headers"] = headers
        replies[json.loads(row.exchange)["key"]] = reply
    return replies
