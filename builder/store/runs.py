"""Stores runs, and the workflow content that they are pinned to."""

import json
from collections.abc import Collection, Sequence
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Connection, RowMapping, bindparam, literal, select, tuple_

from builder.store.base import UtcDateTime, now
from builder.store.tables import run_workflows, runs
from builder.store.values import Values, save_document, summaries
from contract.errors import NotFound
from contract.runs import LIVE, Run, RunNote, RunStatus
from contract.shape import JsonObject, without_defaults
from contract.workflow.definition import Workflow
from contract.workflow.problems import Fault


class StoredRun(NamedTuple):
    run: Run
    workflow_hash: str
    now: str
    values: Values  # holds the large inputs and outputs, unless only summaries were read
    owner: str | None = None
    token: int = 0
    steps_left: int | None = None  # until the run pauses
    reruns: int = 0
    cancel_asked: bool = False
    foreground: str | None = None

    @property
    def run_id(self) -> str:
        return self.run.run_id


class RunResult(NamedTuple):
    """Describes a run when its execution stops: it has finished, or it is waiting, paused or held."""

    status: RunStatus
    outputs: JsonObject
    fault: Fault | None = None
    wake_at: datetime | None = None
    steps_left: int | None = None
    notes: Sequence[RunNote] = ()  # If this is empty, the run keeps its notes.
    finished_at: datetime | None = None  # It is set when the result is stored.

    def stamped(self) -> "RunResult":
        return self._replace(finished_at=None if self.status in LIVE else now())

    def applied_to(self, run: Run) -> Run:
        changes = {name: value for name, value in self._asdict().items() if name in vars(run)}
        return run.model_copy(update=changes | {"notes": list(self.notes or run.notes)})


_STATE = StoredRun._fields[4:]
_REQUESTS = select(runs.c.cancel_asked, runs.c.wake_at).where(runs.c.run_id == bindparam("id"))
RUNNING = select(runs.c.run_id).where(runs.c.status == "running", ~runs.c.is_test)


def has_workflow(connection: Connection, workflow_hash: str) -> bool:
    return run_workflows.has(connection, hash=workflow_hash)


def keep_workflow(connection: Connection, workflow_hash: str, workflow: Workflow) -> None:
    """Store the workflow's content, unless an earlier run did."""
    if not has_workflow(connection, workflow_hash):
        content = json.loads(save_document(connection, workflow, workflow_hash))
        run_workflows.add(connection, hash=workflow_hash, content=content)


def add(connection: Connection, stored: StoredRun, inputs: object) -> None:
    """`inputs` comes from `Values.for_row`. Save the run's values in the same transaction."""
    row = dict(stored.run) | {name: getattr(stored, name) for name in ("workflow_hash", "now", *_STATE)}
    runs.add(connection, **row | {"inputs": inputs, "notes": list(map(without_defaults, stored.run.notes)) or None})


def find(connection: Connection, run_id: str, *, whole: bool = True, values: Values | None = None) -> StoredRun | None:
    """Pass `values` to avoid reading the large values that it has cached."""
    if (found := runs.find(connection, run_id=run_id)) is None:
        return None
    row = found._mapping
    run, values = _run(row), values or Values(connection)
    if whole and (large := [name for name in ("inputs", "outputs") if isinstance(row[name], list)]):
        run = run.model_copy(update={name: values.unpack(row[name]) for name in large})
    return StoredRun(run, row["workflow_hash"], row["now"], values, *(row[name] for name in _STATE))


def load(connection: Connection, run_id: str, *, whole: bool = True, values: Values | None = None) -> StoredRun:
    if (stored := find(connection, run_id, whole=whole, values=values)) is None:
        raise NotFound(f"There is no run {run_id[:80]}.")
    return stored


def workflow(connection: Connection, workflow_hash: str) -> Workflow:
    content = run_workflows.value(connection, "content", hash=workflow_hash)
    return Workflow.model_validate(Values(connection).unpack(content))


def workflows_of(connection: Connection, id_prefix: str) -> dict[str, Workflow]:
    """Return the workflows of the runs with this id prefix, by hash."""
    hashes = select(runs.c.workflow_hash).where(runs.c.run_id.startswith(id_prefix, autoescape=True)).distinct()
    return {each: workflow(connection, each) for each in connection.scalars(hashes).all()}


def rewrite_workflow(connection: Connection, workflow_hash: str, content: Workflow) -> None:
    """Replace pinned content. This is only for removing a secret from it."""
    run_workflows.change(connection, {"hash": workflow_hash}, content=without_defaults(content))


def newest(
    connection: Connection, workflow_id: str | None, limit: int, statuses: Collection[str], before: Run | None
) -> list[Run]:
    """List runs, newest first, with summaries in place of large values."""
    order = (runs.c.started_at, runs.c.run_id)
    query = select(runs).where(~runs.c.is_test).order_by(*(column.desc() for column in order)).limit(limit)
    if workflow_id is not None:
        query = query.where(runs.c.workflow_id == workflow_id)
    if before:
        query = query.where(tuple_(*order) < tuple_(literal(before.started_at, UtcDateTime), literal(before.run_id)))
    # The index is ordered within one status, so a query for several would have to sort all their rows.
    queries = [query.where(runs.c.status == status) for status in set(statuses)] or [query]
    rows = [row for each in queries for row in connection.execute(each).mappings()]
    rows.sort(key=lambda row: (row["started_at"], row["run_id"]), reverse=True)
    return [_run(row) for row in rows[:limit]]


def failed_since(connection: Connection, workflow_id: str, since: datetime) -> dict[str, datetime]:
    """Map the runs that failed since then to their end times, oldest first."""
    query = select(runs.c.run_id, runs.c.finished_at).where(runs.c.status == "failed", ~runs.c.is_test)
    query = query.where(runs.c.workflow_id == workflow_id, runs.c.finished_at > since)
    return {row.run_id: row.finished_at for row in connection.execute(query.order_by(runs.c.finished_at))}


def unfinished_of(connection: Connection, workflow_id: str, **filters: str) -> list[str]:
    query = select(runs.c.run_id).filter_by(workflow_id=workflow_id, is_test=False, **filters)
    return list(connection.scalars(query.where(runs.c.status.in_(LIVE))))


def unclaimed(connection: Connection, before: datetime) -> list[str]:
    query = RUNNING.where(runs.c.token == 0, runs.c.started_at < before)
    return list(connection.scalars(query.order_by(runs.c.started_at)))


def held_by(connection: Connection, owner: str) -> set[str]:
    return set(connection.scalars(RUNNING.where(runs.c.token > 0, runs.c.owner == owner)))


def due(connection: Connection) -> list[str]:
    query = select(runs.c.run_id).where(runs.c.status == "waiting", runs.c.wake_at <= now())
    return list(connection.scalars(query.order_by(runs.c.wake_at)))


def to_cancel(connection: Connection) -> list[str]:
    return list(connection.scalars(RUNNING.where(runs.c.cancel_asked)))


def is_cancel_asked(connection: Connection, run_id: str) -> bool:
    return bool(connection.scalar(_REQUESTS, {"id": run_id}))


def change(connection: Connection, run_id: str, held: int, /, **values: object) -> bool:
    """Change the run and return True, if the token `held` is still current."""
    return runs.change(connection, {"run_id": run_id, "token": held}, **values)


def claim(connection: Connection, run_id: str, token: int, owner: str) -> bool:
    """Take over the run if `token` is still current. The new owner holds the next token."""
    return change(
        connection, run_id, token, owner=owner, token=token + 1, status="running", finished_at=None, wake_at=None
    )


def holds(connection: Connection, run_id: str, token: int) -> bool:
    """Check the token with an update, which locks the row against a claim until the commit."""
    return change(connection, run_id, token, token=token)


def release(connection: Connection, run_id: str, token: int, result: RunResult, values: Values) -> RunResult | None:
    """Store the result and return it, or return None if `token` is stale. Save the values afterwards.

    A cancel or a decision that arrived during execution takes effect here.
    """
    if result.status in LIVE:
        cancel_asked, decided_at = connection.execute(_REQUESTS, {"id": run_id}).first() or (False, None)  # or erased
        if cancel_asked and result.status != "needs_reconciliation":
            result = RunResult("cancelled", result.outputs)
        elif decided_at and result.status in ("waiting", "needs_reconciliation"):
            result = result._replace(status="waiting", fault=None, wake_at=decided_at)
    result = result.stamped()
    # Raising the token fences out a process that saw the run as running and is about to claim it.
    return result if change(connection, run_id, token, **_released(result, values), token=token + 1) else None


def move(connection: Connection, stored: StoredRun, result: RunResult, *, reruns: int = 0) -> None:
    """Change an idle run's status, and fence out any process that was about to execute it."""
    released = _released(result.stamped(), stored.values)
    change(connection, stored.run_id, stored.token, **released, token=stored.token + 1, reruns=stored.reruns + reruns)
    stored.values.save(connection, stored.run.run_id)


def _released(result: RunResult, values: Values) -> dict[str, object]:
    row = result._asdict()
    if notes := row.pop("notes"):
        row["notes"] = list(map(without_defaults, notes))
    return {
        **row,
        "outputs": values.for_row(result.outputs),
        "owner": None,
        "cancel_asked": False,
        "fault": result.fault and without_defaults(result.fault),
    }


def _run(row: RowMapping) -> Run:
    read = {"inputs": summaries(row["inputs"]), "outputs": summaries(row["outputs"]), "notes": row["notes"] or []}
    return Run.model_validate({name: row[name] for name in Run.model_fields} | read)
