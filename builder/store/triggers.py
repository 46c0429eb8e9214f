"""Changes a published workflow's schedule and notifications, and keeps the schedule in step with the goal."""

from collections.abc import Mapping
from typing import Any
from zoneinfo import available_timezones

from sqlalchemy import Connection, Row

from builder.store.base import KeyedTable
from builder.store.tables import schedules
from contract.schedule_phrases import Timing, timing_in


def update_if_unchanged(connection: Connection, table: KeyedTable, seen: Row[Any], **values: object) -> None:
    """Do nothing if another server or a person has changed the row since it was read."""
    table.change(connection, {"workflow_id": seen.workflow_id, "since": seen.since}, **values)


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
    old = schedules.find(connection, workflow_id=workflow_id)
    if old is None:  # A schedule that was removed by hand stays removed.
        is_due = live is not None and before is None
    elif old.by_hand:
        return None
    else:
        is_due = any(old.cron == each.cron for each in timings.values()) and not (live and _is_same(before, wanted))
    if is_due and wanted and not (old and old.cron == wanted.cron and wanted.zone in ("", old.zone)):
        return f"Set the schedule to {_set(connection, workflow_id, wanted)}"
    if is_due and old and not wanted:
        schedules.remove(connection, workflow_id=workflow_id)
        return "Removed the schedule"
    return None


def _is_same(one: Timing | None, other: Timing | None) -> bool:
    return (one and (one.cron, one.zone)) == (other and (other.cron, other.zone))


def _set(connection: Connection, workflow_id: str, timing: Timing) -> str:
    old = schedules.find(connection, workflow_id=workflow_id)
    zone = timing.zone or (old.zone if old else _own_zone())
    kept = {"inputs": old.inputs, "may_overlap": old.may_overlap} if old else {"inputs": {}}
    schedules.put(connection, workflow_id=workflow_id, cron=timing.cron, zone=zone, **kept)
    return f"{timing.cron} in {zone}"


def _own_zone() -> str:
    """Return this machine's time zone, or UTC if it has no known name."""
    from tzlocal import get_localzone_name

    try:
        name = get_localzone_name()
    except (LookupError, ValueError, OSError):
        return "UTC"
    return name if name in available_timezones() else "UTC"
