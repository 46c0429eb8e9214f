"""Runs, the workflow content that they are pinned to, and a row for each step."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    Connection,
    Float,
    ForeignKey,
    Index,
    Integer,
    RowMapping,
    String,
    Table,
    Text,
    bindparam,
    select,
)

from builder.store.schema import Moment, metadata, now
from contract.runs import Run, RunStatus, Source, StepRecord, StepStatus
from contract.shape import JsonObject, brief
from contract.workflow.model import Workflow
from contract.workflow.problems import Fault

run_workflows = Table(
    "run_workflows",
    metadata,
    Column("hash", String, primary_key=True),
    Column("content", JSON, nullable=False),
)

runs = Table(
    "runs",
    metadata,
    Column("run_id", String, primary_key=True),
    Column("workflow_id", String),  # no foreign key: a file can be run without being saved
    Column("workflow_name", String, nullable=False),
    Column("workflow_hash", ForeignKey(run_workflows.c.hash), nullable=False),
    Column("version", Integer),
    Column("is_test", Boolean, nullable=False),
    Column("simulates_writes", Boolean, nullable=False),
    Column("status", String, nullable=False),
    Column("wake_at", Moment),
    Column("owner", String),
    Column("token", Integer, nullable=False),  # counts the claims; a commit under an older one is refused
    Column("now", String, nullable=False),
    Column("started_at", Moment, nullable=False),
    Column("finished_at", Moment),
    Column("fault", JSON(none_as_null=True)),
    Column("outputs", JSON, nullable=False),
    Column("inputs", JSON, nullable=False),
    Index(None, "is_test", "started_at"),
    Index(None, "workflow_id", "is_test", "started_at"),
    Index(None, "status", "is_test"),
)

run_steps = Table(
    "run_steps",
    metadata,
    Column("run_id", ForeignKey(runs.c.run_id, ondelete="CASCADE"), primary_key=True),
    Column("step", String, primary_key=True),
    Column("path", String, primary_key=True),
    Column("attempt", Integer, primary_key=True),
    Column("position", Integer, nullable=False),
    Column("status", String, nullable=False),
    Column("source", String, nullable=False),
    Column("handle", String, nullable=False),
    Column("milliseconds", Float, nullable=False),
    Column("fault", Text),
    Column("exchange", Text),
    Column("inputs", Text, nullable=False),
    Column("outputs", Text, nullable=False),
)

Path: TypeAlias = tuple[int, ...]
"""The item or round in each enclosing body."""


@dataclass(frozen=True, slots=True)
class StepRow:
    """One attempt at a step. While its status is `running`, it is the intent to write.

    Values are JSON text, so that one which cannot be stored fails its own step and not a shared commit.
    """

    step: str
    path: Path
    status: StepStatus
    attempt: int = 1
    source: Source = "real"
    handle: str = ""
    inputs: str = "{}"
    outputs: str = "{}"
    exchange: str | None = None
    fault: Fault | None = None
    milliseconds: float = 0

    def record(self) -> StepRecord:
        return StepRecord(
            step=self.step,
            path=list(self.path),
            status=self.status,
            attempt=self.attempt,
            source=self.source,
            handle=self.handle,
            inputs=json.loads(self.inputs),
            outputs=json.loads(self.outputs),
            fault=self.fault,
            milliseconds=self.milliseconds,
        )


class StoredRun(NamedTuple):
    run: Run
    workflow_hash: str
    now: str
    owner: str | None
    token: int


class Ending(NamedTuple):
    """Where a run came to rest."""

    status: RunStatus
    outputs: JsonObject
    fault: Fault | None = None


# Built once: making a statement costs more than running it.
_THE_RUN = runs.c.run_id == bindparam("id")
_FIND = select(runs).where(_THE_RUN)
_FENCED_UPDATE = runs.update().where(_THE_RUN, runs.c.token == bindparam("held"))
_HAS_WORKFLOW = select(run_workflows.c.hash).where(run_workflows.c.hash == bindparam("hash"))
_STEPS = select(run_steps).where(run_steps.c.run_id == bindparam("id")).order_by(run_steps.c.position)
_DROP_STEP = run_steps.delete().where(*(column == bindparam(column.name) for column in run_steps.primary_key))


def add(connection: Connection, stored: StoredRun, workflow: Workflow) -> None:
    if connection.scalar(_HAS_WORKFLOW, {"hash": stored.workflow_hash}) is None:
        connection.execute(run_workflows.insert(), {"hash": stored.workflow_hash, "content": brief(workflow)})
    values = stored._asdict()
    connection.execute(runs.insert(), dict(values.pop("run")) | values)


def find(connection: Connection, run_id: str) -> StoredRun | None:
    row = connection.execute(_FIND, {"id": run_id}).mappings().first()
    return StoredRun(_run(row), row["workflow_hash"], row["now"], row["owner"], row["token"]) if row else None


def workflow(connection: Connection, workflow_hash: str) -> Workflow:
    content = connection.scalar(select(run_workflows.c.content).where(run_workflows.c.hash == workflow_hash))
    return Workflow.model_validate(content)


def newest(connection: Connection, workflow_id: str | None, limit: int) -> list[Run]:
    query = select(runs).where(~runs.c.is_test).order_by(runs.c.started_at.desc()).limit(limit)
    if workflow_id is not None:
        query = query.where(runs.c.workflow_id == workflow_id)
    return [_run(row) for row in connection.execute(query).mappings()]


def running(connection: Connection) -> dict[str, str | None]:
    """The owner of each real run that is under way, oldest run first."""
    query = select(runs.c.run_id, runs.c.owner).where(runs.c.status == "running", ~runs.c.is_test)
    return {row.run_id: row.owner for row in connection.execute(query.order_by(runs.c.started_at))}


def claim(connection: Connection, run_id: str, token: int, owner: str) -> bool:
    """Take the run from whoever holds `token`. The new owner holds the next one."""
    return _update(connection, run_id, token, owner=owner, token=token + 1, status="running", finished_at=None)


def holds(connection: Connection, run_id: str, token: int) -> bool:
    """An update rather than a read, so that the run stays locked against a claim until the commit."""
    return _update(connection, run_id, token, token=token)


def release(connection: Connection, run_id: str, token: int, ending: Ending) -> bool:
    is_over = ending.status not in ("running", "waiting", "needs_reconciliation")
    return _update(
        connection,
        run_id,
        token,
        owner=None,
        status=ending.status,
        outputs=ending.outputs,
        fault=ending.fault and brief(ending.fault),
        finished_at=now() if is_over else None,
    )


def add_steps(connection: Connection, run_id: str, rows: Sequence[StepRow], first_position: int) -> None:
    values = [
        {
            **_key(run_id, row),
            "position": position,
            "status": row.status,
            "source": row.source,
            "handle": row.handle,
            "milliseconds": row.milliseconds,
            "fault": row.fault and json.dumps(brief(row.fault)),
            "exchange": row.exchange,
            "inputs": row.inputs,
            "outputs": row.outputs,
        }
        for position, row in enumerate(rows, first_position)
    ]
    if values:
        connection.execute(run_steps.insert(), values)


def drop_step(connection: Connection, run_id: str, row: StepRow) -> None:
    connection.execute(_DROP_STEP, _key(run_id, row))


def steps(connection: Connection, run_id: str) -> list[StepRow]:
    """In the order in which they ended."""
    return [
        StepRow(
            step=row.step,
            path=tuple(map(int, row.path.split())),
            status=row.status,
            attempt=row.attempt,
            source=row.source,
            handle=row.handle,
            inputs=row.inputs,
            outputs=row.outputs,
            exchange=row.exchange,
            fault=row.fault and Fault(**json.loads(row.fault)),
            milliseconds=row.milliseconds,
        )
        for row in connection.execute(_STEPS, {"id": run_id})
    ]


def _key(run_id: str, row: StepRow) -> dict[str, Any]:
    return {"run_id": run_id, "step": row.step, "path": " ".join(map(str, row.path)), "attempt": row.attempt}


def _update(connection: Connection, run_id: str, held: int, /, **values: object) -> bool:
    return connection.execute(_FENCED_UPDATE, {"id": run_id, "held": held, **values}).rowcount == 1


def _run(row: RowMapping) -> Run:
    return Run.model_validate({name: row[name] for name in Run.model_fields})
