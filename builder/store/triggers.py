"""What starts a published workflow besides a key, and whom it tells: doors, schedules and notifications."""

from typing import Any
from zoneinfo import available_timezones

from sqlalchemy import JSON, Boolean, Column, Connection, ForeignKey, Row, String, Table, Text, select

from builder.store.schema import Moment, metadata, now
from contract.timing import timing_in

WORKFLOW = "workflows.id"

doors = Table(
    "doors",
    metadata,
    Column("workflow_id", ForeignKey(WORKFLOW), primary_key=True),
    Column("kind", String, primary_key=True),
    Column("token", String, nullable=False, unique=True),
    Column("signed", Boolean, nullable=False),
)
schedules = Table(
    "schedules",
    metadata,
    Column("workflow_id", ForeignKey(WORKFLOW), primary_key=True),
    Column("cron", String, nullable=False),
    Column("zone", String, nullable=False),
    Column("since", Moment, nullable=False, default=now),  # every time up to this one has been dealt with
    Column("last", Text, nullable=False, default=""),
    Column("inputs", JSON, nullable=False),
)
notifications = Table(
    "notifications",
    metadata,
    Column("workflow_id", ForeignKey(WORKFLOW), primary_key=True),
    Column("content", Text, nullable=False),
    Column("address", String, nullable=False),  # what its links begin with
    Column("since", Moment, nullable=False, default=now),  # every failure up to this one has been told
)


def find(connection: Connection, table: Table, **key: object) -> Row[Any] | None:
    return connection.execute(select(table).filter_by(**key)).first()


def remove(connection: Connection, table: Table, **key: object) -> None:
    connection.execute(table.delete().filter_by(**key))


def put(connection: Connection, table: Table, **row: object) -> None:
    remove(connection, table, **{column.name: row[column.name] for column in table.primary_key})
    connection.execute(table.insert(), row)


def move_on(connection: Connection, table: Table, seen: Row[Any], **values: object) -> None:
    """Does nothing if another server, or a person, has changed the row since it was seen."""
    connection.execute(table.update().filter_by(workflow_id=seen.workflow_id, since=seen.since).values(**values))


def follow_goal(connection: Connection, workflow_id: str, before: str, goal: str) -> str | None:
    """A time that is new in the goal sets the schedule, and is given. An old one leaves it as people have set it."""
    timing, earlier = timing_in(goal), timing_in(before)
    if timing is None or (earlier and (earlier.cron, earlier.zone) == (timing.cron, timing.zone)):
        return None
    old = find(connection, schedules, workflow_id=workflow_id)
    zone = timing.zone or (old.zone if old else _own_zone())
    put(connection, schedules, workflow_id=workflow_id, cron=timing.cron, zone=zone, inputs=old.inputs if old else {})
    return f"{timing.cron} in {zone}"


def _own_zone() -> str:
    """UTC on a machine whose zone has no known name."""
    from tzlocal import get_localzone_name

    try:
        name = get_localzone_name()
    except (LookupError, ValueError, OSError):
        return "UTC"
    return name if name in available_timezones() else "UTC"
