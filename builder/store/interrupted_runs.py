"""Pauses runs that must not continue without a person's decision, and lists them for the inbox."""

from sqlalchemy import ColumnElement, Connection, and_, or_, select

from builder.store.tables import runs
from contract.runs import InboxItem
from contract.shape import without_defaults
from contract.workflow.problems import Fault

_WOULD_CONTINUE = or_(runs.c.status == "running", and_(runs.c.status == "waiting", runs.c.wake_at.is_not(None)))


def pause_all(connection: Connection, why: str) -> int:
    """Pause every run that would continue by itself, except tests, and return their number."""
    return _pause(connection, why, ~runs.c.is_test)


def pause_left_by(connection: Connection, why: str, run_id: str, command: str) -> None:
    _pause(connection, why, and_(runs.c.run_id == run_id, runs.c.foreground == command))


def set_foreground(connection: Connection, run_id: str, command: str | None) -> None:
    runs.change(connection, {"run_id": run_id}, foreground=command)


def inbox(connection: Connection, limit: int) -> list[InboxItem]:
    query = select(*runs.c["run_id", "workflow_id", "workflow_name", "fault", "started_at"])
    query = query.where(runs.c.status == "paused", ~runs.c.is_test, runs.c.fault.is_not(None))
    return [
        InboxItem(
            kind="interrupted",
            run_id=row.run_id,
            workflow_id=row.workflow_id,
            workflow_name=row.workflow_name,
            step="",
            path=[],
            message=row.fault["message"],
            value=None,
            inputs={},
            since=row.started_at,
            due_at=None,
        )
        for row in connection.execute(query.order_by(runs.c.started_at).limit(limit))
    ]


def _pause(connection: Connection, why: str, which: ColumnElement[bool]) -> int:
    """Raising the token fences out any process that was about to execute the run."""
    fault = without_defaults(Fault(code="unavailable", message=why))
    released = {"owner": None, "foreground": None, "wake_at": None, "token": runs.c.token + 1}
    change = (
        runs.update()
        .where(which, _WOULD_CONTINUE, ~runs.c.cancel_asked)
        .values(status="paused", fault=fault, **released)
    )
    return connection.execute(change).rowcount
