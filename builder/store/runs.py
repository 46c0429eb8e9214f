"""Runs, and the workflow content that they are pinned to."""

import json
from collections.abc import Collection, Sequence
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    Connection,
    ForeignKey,
    Index,
    Integer,
    RowMapping,
    String,
    Table,
    bindparam,
    literal,
    select,
    tuple_,
)

from builder.store.schema import UtcDateTime, metadata, now
from builder.store.values import Values, save_document, summaries
from contract.runs import LIVE, Run, RunNote, RunStatus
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
    Column("wake_at", UtcDateTime),  # on a running run: a decision came that its owner has not seen
    Column("owner", String),
    Column("foreground", String),  # the owner's name of the command that started it, until that hands it over
    Column("token", Integer, nullable=False),  # counts the claims; a commit under an older one is refused
    Column("steps_left", Integer),
    Column("reruns", Integer, nullable=False),
    Column("cancel_asked", Boolean, nullable=False),
    Column("now", String, nullable=False),
    Column("trigger", String),
    Column("rerun_of", String),  # no foreign key: a rerun may outlast it
    Column("started_by", String, nullable=False),
    Column("started_at", UtcDateTime, nullable=False),
    Column("finished_at", UtcDateTime),
    Column("fault", JSON(none_as_null=True)),
    Column("outputs", JSON, nullable=False),
    Column("inputs", JSON, nullable=False),
    Column("notes", JSON(none_as_null=True)),
    Index(None, "is_test", "started_at"),
    Index(None, "workflow_id", "is_test", "started_at"),
    Index(None, "status", "is_test", "started_at"),
    Index(None, "status", "wake_at"),
    Index(None, "workflow_id", "status", "finished_at"),
    Index(None, "workflow_id", "status", "is_test", "started_at"),
)


class StoredRun(NamedTuple):
    run: Run
    workflow_hash: str
    now: str
    values: Values  # which has its large inputs and outputs, unless it was found with summaries
    owner: str | None = None
    token: int = 0
    steps_left: int | None = None  # before it pauses
    reruns: int = 0
    cancel_asked: bool = False
    foreground: str | None = None

    @property
    def run_id(self) -> str:
        return self.run.run_id


class RunResult(NamedTuple):
    """Where a run came to rest."""

    status: RunStatus
    outputs: JsonObject
    fault: Fault | None = None
    wake_at: datetime | None = None
    steps_left: int | None = None
    notes: Sequence[RunNote] = ()  # with none, those that the run has stay
    finished_at: datetime | None = None  # given to it as it is stored

    def applied_to(self, run: Run) -> Run:
        changes = {name: value for name, value in self._asdict().items() if name in Run.model_fields}
        return run.model_copy(update=changes | {"notes": list(self.notes or run.notes)})


_STATE = StoredRun._fields[4:]
# Built once: making a statement costs more than running it.
_THE_RUN = runs.c.run_id == bindparam("id")
_ADD = runs.insert()
_FIND = select(runs).where(_THE_RUN)
_FENCED_UPDATE = runs.update().where(_THE_RUN, runs.c.token == bindparam("held"))
_HAS_WORKFLOW = select(run_workflows.c.hash).where(run_workflows.c.hash == bindparam("hash"))
_REQUESTS = select(runs.c.cancel_asked, runs.c.wake_at).where(_THE_RUN)
_RUNNING = select(runs.c.run_id).where(runs.c.status == "running", ~runs.c.is_test)


def has_workflow(connection: Connection, workflow_hash: str) -> bool:
    return connection.scalar(_HAS_WORKFLOW, {"hash": workflow_hash}) is not None


def keep_workflow(connection: Connection, workflow_hash: str, workflow: Workflow) -> None:
    """Before its first run."""
    if not has_workflow(connection, workflow_hash):
        content = json.loads(save_document(connection, workflow, workflow_hash))
        connection.execute(run_workflows.insert(), {"hash": workflow_hash, "content": content})


def add(connection: Connection, stored: StoredRun, inputs: object) -> None:
    """`inputs` is their form for a row, and the run's values must be saved with it."""
    row = dict(stored.run) | {name: getattr(stored, name) for name in ("workflow_hash", "now", *_STATE)}
    connection.execute(_ADD, row | {"inputs": inputs, "notes": list(map(brief, stored.run.notes)) or None})


def find(connection: Connection, run_id: str, *, whole: bool = True, values: Values | None = None) -> StoredRun | None:
    """`values` saves reading those that it remembers."""
    row = connection.execute(_FIND, {"id": run_id}).mappings().first()
    if row is None:
        return None
    run, values = _run(row), values or Values(connection)
    if whole and (large := [name for name in ("inputs", "outputs") if isinstance(row[name], list)]):
        run = run.model_copy(update={name: values.unpack(row[name]) for name in large})
    return StoredRun(run, row["workflow_hash"], row["now"], values, *(row[name] for name in _STATE))


def workflow(connection: Connection, workflow_hash: str) -> Workflow:
    content = connection.scalar(select(run_workflows.c.content).where(run_workflows.c.hash == workflow_hash))
    return Workflow.model_validate(Values(connection).unpack(content))


def workflows_of(connection: Connection, id_prefix: str) -> dict[str, Workflow]:
    """By hash, those of the runs whose ids begin so."""
    hashes = select(runs.c.workflow_hash).where(runs.c.run_id.startswith(id_prefix, autoescape=True)).distinct()
    return {each: workflow(connection, each) for each in connection.scalars(hashes).all()}


def rewrite_workflow(connection: Connection, workflow_hash: str, content: Workflow) -> None:
    """Only to take a secret out of it."""
    connection.execute(run_workflows.update().filter_by(hash=workflow_hash).values(content=brief(content)))


def newest(
    connection: Connection, workflow_id: str | None, limit: int, statuses: Collection[str], before: Run | None
) -> list[Run]:
    """With summaries."""
    order = (runs.c.started_at, runs.c.run_id)
    query = select(runs).where(~runs.c.is_test).order_by(*(column.desc() for column in order)).limit(limit)
    if workflow_id is not None:
        query = query.where(runs.c.workflow_id == workflow_id)
    if before:
        query = query.where(tuple_(*order) < tuple_(literal(before.started_at, UtcDateTime), literal(before.run_id)))
    # An index holds one status in order. Asked for several at once, the database would sort all that have them.
    queries = [query.where(runs.c.status == status) for status in set(statuses)] or [query]
    rows = [row for each in queries for row in connection.execute(each).mappings()]
    rows.sort(key=lambda row: (row["started_at"], row["run_id"]), reverse=True)
    return [_run(row) for row in rows[:limit]]


def failed_since(connection: Connection, workflow_id: str, since: datetime) -> dict[str, datetime]:
    """When each real run ended, in that order."""
    query = select(runs.c.run_id, runs.c.finished_at).where(runs.c.status == "failed", ~runs.c.is_test)
    query = query.where(runs.c.workflow_id == workflow_id, runs.c.finished_at > since)
    return {row.run_id: row.finished_at for row in connection.execute(query.order_by(runs.c.finished_at))}


def live(connection: Connection, workflow_id: str, started_by: str) -> list[str]:
    """Those that have not ended."""
    query = select(runs.c.run_id).filter_by(workflow_id=workflow_id, started_by=started_by)
    return list(connection.scalars(query.where(runs.c.status.in_(LIVE))))


def unfinished_of(connection: Connection, workflow_id: str) -> list[str]:
    query = select(runs.c.run_id).filter_by(workflow_id=workflow_id, is_test=False)
    return list(connection.scalars(query.where(runs.c.status.in_(LIVE))))


def unclaimed(connection: Connection, before: datetime) -> list[str]:
    query = _RUNNING.where(runs.c.token == 0, runs.c.started_at < before)
    return list(connection.scalars(query.order_by(runs.c.started_at)))


def held_by(connection: Connection, owner: str) -> set[str]:
    return set(connection.scalars(_RUNNING.where(runs.c.token > 0, runs.c.owner == owner)))


def due(connection: Connection) -> list[str]:
    query = select(runs.c.run_id).where(runs.c.status == "waiting", runs.c.wake_at <= now())
    return list(connection.scalars(query.order_by(runs.c.wake_at)))


def to_cancel(connection: Connection) -> list[str]:
    return list(connection.scalars(_RUNNING.where(runs.c.cancel_asked)))


def is_cancel_asked(connection: Connection, run_id: str) -> bool:
    return bool(connection.scalar(_REQUESTS, {"id": run_id}))


def claim(connection: Connection, run_id: str, token: int, owner: str) -> bool:
    """Take the run from whoever holds `token`. The new owner holds the next one."""
    return _update(
        connection, run_id, token, owner=owner, token=token + 1, status="running", finished_at=None, wake_at=None
    )


def holds(connection: Connection, run_id: str, token: int) -> bool:
    """An update rather than a read, so that the run stays locked against a claim until the commit."""
    return _update(connection, run_id, token, token=token)


def release(connection: Connection, run_id: str, token: int, ending: RunResult, values: Values) -> RunResult | None:
    """The ending as it was stored, or None if `token` is not the run's. Save the values after it.

    A cancel or a decision that came while the run was being driven takes effect here.
    """
    if ending.status in LIVE:
        cancel_asked, decided_at = connection.execute(_REQUESTS, {"id": run_id}).first() or (False, None)  # if erased
        if cancel_asked and ending.status != "needs_reconciliation":
            ending = RunResult("cancelled", ending.outputs)
        elif decided_at and ending.status in ("waiting", "needs_reconciliation"):
            ending = ending._replace(status="waiting", fault=None, wake_at=decided_at)
    ending = _timed(ending)
    # The next token fences out anyone who saw the run under way, and would claim it once its owner is gone.
    return ending if _update(connection, run_id, token, **_resting(ending, values), token=token + 1) else None


def move(connection: Connection, stored: StoredRun, ending: RunResult, *, reruns: int = 0) -> None:
    """Change where a run rests, and fence out anyone who was about to drive it."""
    changes = {**_resting(_timed(ending), stored.values), "token": stored.token + 1, "reruns": stored.reruns + reruns}
    _update(connection, stored.run.run_id, stored.token, **changes)
    stored.values.save(connection, stored.run.run_id)


def ask_to_cancel(connection: Connection, stored: StoredRun) -> None:
    _update(connection, stored.run.run_id, stored.token, cancel_asked=True)


def note_decision(connection: Connection, stored: StoredRun) -> None:
    _update(connection, stored.run.run_id, stored.token, wake_at=now())


def _timed(ending: RunResult) -> RunResult:
    return ending._replace(finished_at=None if ending.status in LIVE else now())


def _resting(ending: RunResult, values: Values) -> dict[str, object]:
    row = ending._asdict()
    if notes := row.pop("notes"):
        row["notes"] = list(map(brief, notes))
    return {
        **row,
        "outputs": values.for_row(ending.outputs),
        "owner": None,
        "cancel_asked": False,
        "fault": ending.fault and brief(ending.fault),
    }


def _update(connection: Connection, run_id: str, held: int, /, **values: object) -> bool:
    return connection.execute(_FENCED_UPDATE, {"id": run_id, "held": held, **values}).rowcount == 1


def _run(row: RowMapping) -> Run:
    read = {"inputs": summaries(row["inputs"]), "outputs": summaries(row["outputs"]), "notes": row["notes"] or []}
    return Run.model_validate({name: row[name] for name in Run.model_fields} | read)
