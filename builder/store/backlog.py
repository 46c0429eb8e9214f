"""How much work is not over yet. Each count reads an index, and only the part of it that is about such work."""

from datetime import datetime

from sqlalchemy import Connection, bindparam, func, select

from builder.store.runs import runs
from builder.store.sessions import sessions
from contract.errors import QueueFull
from contract.runs import RunStatus

_WITH_STATUS = select(func.count()).where(runs.c.status == bindparam("status"), ~runs.c.is_test)


def count(connection: Connection, status: RunStatus) -> int:
    """Of real runs."""
    return connection.scalar(_WITH_STATUS, {"status": status}) or 0


def need_room(connection: Connection, limit: int) -> None:
    """The queue is the runs that are under way or about to be. One that waits or is held takes no place in it."""
    if count(connection, "running") >= limit:
        raise QueueFull(
            f"The queue is full: it takes {limit:,} unfinished {'run' if limit == 1 else 'runs'}. "
            "Nothing was started; try again in a few seconds."
        )


def oldest_not_begun(connection: Connection) -> datetime | None:
    query = select(runs.c.started_at).where(runs.c.status == "running", ~runs.c.is_test, runs.c.token == 0)
    oldest: datetime | None = connection.scalar(query.order_by(runs.c.started_at).limit(1))
    return oldest


def pending_turns(connection: Connection) -> int:
    return connection.scalar(select(func.count()).where(sessions.c.pending_turn >= 0)) or 0
