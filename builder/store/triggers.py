"""Stores a published workflow's public links, webhook deliveries, schedule and notification settings."""

from collections.abc import Mapping
from typing import Any
from zoneinfo import available_timezones

from sqlalchemy import JSON, Boolean, Column, Connection, ForeignKey, Row, String, Table, Text, false, select

from builder.store.base import UtcDateTime, metadata, now
from contract.schedule_phrases import Timing, timing_in

WORKFLOW = "workflows.id"

doors = Table(
    "doors",
    metadata,
    Column("workflow_id", ForeignKey(WORKFLOW), primary_key=True),
    Column("kind", String, primary_key=True),
    Column("token", String, nullable=False, unique=True),
    Column("signed", Boolean, nullable=False),
)
deliveries = Table(
    "deliveries",
    metadata,
    Column("workflow_id", ForeignKey(WORKFLOW), primary_key=True),
    Column("signature", String, primary_key=True),
    Column("key", String, nullable=False),  # the delivery's id, as first sent
    Column("started", String),  # the id of its run, which may have been pruned
)
schedules = Table(
    "schedules",
    metadata,
    Column("workflow_id", ForeignKey(WORKFLOW), primary_key=True),
    Column("cron", String, nullable=False),
    Column("zone", String, nullable=False),
    Column("since", UtcDateTime, nullable=False, default=now),  # All times up to this one have been handled.
    Column("last", Text, nullable=False, default=""),
    Column("inputs", JSON, nullable=False),
    Column("may_overlap", Boolean, nullable=False, server_default=false()),
    Column("by_hand", Boolean, nullable=False, server_default=false()),  # A person set the time, not a goal.
)
notifications = Table(
    "notifications",
    metadata,
    Column("workflow_id", ForeignKey(WORKFLOW), primary_key=True),
    Column("content", Text, nullable=False),
    Column("address", String, nullable=False),  # the base URL of its links
    Column("since", UtcDateTime, nullable=False, default=now),  # All failures up to this one were reported.
)


def find(connection: Connection, table: Table, **key: object) -> Row[Any] | None:
    return connection.execute(select(table).filter_by(**key)).first()


def remove(connection: Connection, table: Table, **key: object) -> None:
    connection.execute(table.delete().filter_by(**key))


def put(connection: Connection, table: Table, **row: object) -> None:
    remove(connection, table, **{column.name: row[column.name] for column in table.primary_key})
    connection.execute(table.insert(), row)


def update_if_unchanged(connection: Connection, table: Table, seen: Row[Any], **values: object) -> None:
    """Do nothing if another server or a person has changed the row since it was read."""
    connection.execute(table.update().filter_by(workflow_id=seen.workflow_id, since=seen.since).values(**values))


def follow_goal(connection: Connection, workflow_id: str, before: str, goal: str) -> str | None:
    """Set the schedule and describe it, if the goal names a new time. Otherwise leave the schedule alone."""
    timing = timing_in(goal)
    return _set(connection, workflow_id, timing) if timing and not _is_same(timing, timing_in(before)) else None


def follow_version(
    connection: Connection, workflow_id: str, goals: Mapping[int, str], live: int | None, chosen: int
) -> str | None:
    """Restore the schedule of the chosen version's goal, and describe the change. A schedule set by hand stays."""
    timings = {number: timing for number, goal in goals.items() if (timing := timing_in(goal))}
    before, wanted = (timings.get(max((n for n in timings if n <= up_to), default=0)) for up_to in (live or 0, chosen))
    old = find(connection, schedules, workflow_id=workflow_id)
    if old is None:  # A schedule that was removed by hand stays removed.
        is_due = live is not None and before is None
    elif old.by_hand:
        return None
    else:
        is_due = any(old.cron == each.cron for each in timings.values()) and not (live and _is_same(before, wanted))
    if is_due and wanted and not (old and old.cron == wanted.cron and wanted.zone in ("", old.zone)):
        return f"Set the schedule to {_set(connection, workflow_id, wanted)}"
    if is_due and old and not wanted:
        remove(connection, schedules, workflow_id=workflow_id)
        return "Removed the schedule"
    return None


def _is_same(one: Timing | None, other: Timing | None) -> bool:
    return (one and (one.cron, one.zone)) == (other and (other.cron, other.zone))


def _set(connection: Connection, workflow_id: str, timing: Timing) -> str:
    old = find(connection, schedules, workflow_id=workflow_id)
    zone = timing.zone or (old.zone if old else _own_zone())
    kept = {"inputs": old.inputs, "may_overlap": old.may_overlap} if old else {"inputs": {}}
    put(connection, schedules, workflow_id=workflow_id, cron=timing.cron, zone=zone, **kept)
    return f"{timing.cron} in {zone}"


def _own_zone() -> str:
    """Return this machine's time zone, or UTC if it has no known name."""
    from tzlocal import get_localzone_name

    try:
        name = get_localzone_name()
    except (LookupError, ValueError, OSError):
        return "UTC"
    return name if name in available_timezones() else "UTC"
