"""Queries the unfinished runs and turns. Each query reads only the part of an index that covers unfinished work."""

from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import Connection, String, bindparam, func, select

from builder.store.base import numbers_by_id
from builder.store.runs import RUNNING
from builder.store.tables import runs, sessions
from contract.errors import QueueFull
from contract.runs import RunStatus

_WITH_STATUS = select(func.count()).where(runs.c.status == bindparam("status"), ~runs.c.is_test)
_OF_WORKFLOW = _WITH_STATUS.where(runs.c.workflow_id.is_not_distinct_from(bindparam("workflow", type_=String)))
_WORKFLOWS = select(runs.c.run_id, func.coalesce(runs.c.workflow_id, runs.c.workflow_name)).where(
    runs.c.run_id.in_(bindparam("ids", expanding=True))
)
_OWNERS = RUNNING.with_only_columns(runs.c.owner).distinct()
IDS_PER_QUERY = 10_000
RESERVE = 10  # A workflow that uses under a tenth of the limit may enter a queue that others have filled.


def count(connection: Connection, status: RunStatus) -> int:
    """Count the runs with this status, excluding tests."""
    return connection.scalar(_WITH_STATUS, {"status": status}) or 0


def check_capacity(connection: Connection, limit: int, workflow_id: str | None) -> None:
    """Raise QueueFull if too many runs are running or queued. Waiting and held runs do not count."""
    if count(connection, "running") < limit:
        return
    if (connection.scalar(_OF_WORKFLOW, {"status": "running", "workflow": workflow_id}) or 0) >= limit // RESERVE:
        raise QueueFull(
            f"The queue is full: it takes {limit:,} unfinished {'run' if limit == 1 else 'runs'}. "
            "Nothing was started; try again in a few seconds."
        )


def workflows_of(connection: Connection, run_ids: Sequence[str]) -> dict[str, str]:
    """Map each run to its workflow's id, or to the workflow's name if it was never saved."""
    batches = (run_ids[start : start + IDS_PER_QUERY] for start in range(0, len(run_ids), IDS_PER_QUERY))
    return {run_id: of for ids in batches for run_id, of in connection.execute(_WORKFLOWS, {"ids": ids}).all()}


def idle(connection: Connection, run_ids: Sequence[str]) -> dict[str, int]:
    """Return the tokens of the waiting or unclaimed runs."""
    query = select(runs.c.run_id, runs.c.token).where((runs.c.token == 0) | (runs.c.status == "waiting"))
    return numbers_by_id(connection, query.where(runs.c.run_id.in_(run_ids[:IDS_PER_QUERY])))


def owners(connection: Connection) -> list[str | None]:
    """Return the owners of the running and queued runs."""
    return list(connection.scalars(_OWNERS))


def owned_by(connection: Connection, names: Sequence[str | None]) -> list[str]:
    """Return the running and queued runs of these owners, oldest first."""
    query = RUNNING.where(func.coalesce(runs.c.owner, "").in_([name or "" for name in names]))
    return list(connection.scalars(query.order_by(runs.c.started_at)))


def oldest_unclaimed(connection: Connection) -> datetime | None:
    query = RUNNING.with_only_columns(runs.c.started_at).where(runs.c.token == 0)
    oldest: datetime | None = connection.scalar(query.order_by(runs.c.started_at).limit(1))
    return oldest


def pending_turns(connection: Connection) -> int:
    return connection.scalar(select(func.count()).where(sessions.c.pending_turn >= 0)) or 0
