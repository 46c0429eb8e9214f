"""Turns the replies and decisions that a run received into pins for an example."""

from collections.abc import Sequence
from typing import cast

from builder.engine.program import Program, walk_nodes
from builder.store.run_steps import Path, StepRow
from contract.files import TEXT
from contract.shape import Json, JsonObject
from contract.workflow.examples import PinnedDecision, Reply


def replies_of(program: Program, rows: Sequence[StepRow]) -> JsonObject:
    """Keeps a header only if the workflow reads it, since the others are noise or cookies."""
    read = {reference.path[:3] for node in walk_nodes(program.nodes) for reference in node.references}
    replies: JsonObject = {}
    for row in rows:
        if not row.exchange or row.source == "simulated":
            continue
        if "reply" in (exchange := row.exchange.whole()):
            if "-" not in row.step:  # an agent's child steps do not run once the agent is pinned
                replies[row.step] = _with_pin(replies.get(row.step), row.path, exchange["reply"])
            continue
        if not (got := row.outputs.whole()).get("status"):
            continue
        reply = Reply(status=got["status"])
        in_skill = row.step not in program.steps  # the references of a skill are not known here
        if got.get("json") is not None:
            reply["json"] = got["json"]
        if "text" in got and ("json" not in reply or in_skill or (row.step, "text") in read or (row.step,) in read):
            reply["text"] = got["text"] or ""
        if file := got.get("file"):
            reply["file"] = file
            if file.get(TEXT) == reply.get("text"):
                reply.pop("text", None)
        if headers := {
            name: value
            for name, value in (got["headers"] or {}).items()
            if not read.isdisjoint([(row.step,), (row.step, "headers"), (row.step, "headers", name)])
        }:
            reply["headers"] = headers
        replies[exchange["key"]] = cast(Json, reply)
    return replies


def decisions_of(rows: Sequence[StepRow]) -> dict[str, PinnedDecision]:
    """An example has one decision for each approval step, so the last one in a body is kept."""
    decisions = {}
    for row in rows:
        if row.question is not None and row.status == "succeeded":
            edit = row.decision.outputs if row.decision else {}
            decisions[row.step] = cast(PinnedDecision, {"decision": row.handle, **edit})
    return decisions


def _with_pin(pins: Json, path: Path, reply: Json) -> Json:
    if not path:
        return reply
    items = pins if isinstance(pins, list) else []
    items += [None] * (path[0] + 1 - len(items))
    items[path[0]] = _with_pin(items[path[0]], path[1:], reply)
    return items
