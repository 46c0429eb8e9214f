"""Starts runs on a cron schedule. docs/publishing.md states the rule for missed times."""

from collections import deque
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from functools import cache
from itertools import islice, takewhile
from typing import Any
from zoneinfo import ZoneInfo, available_timezones

from cronsim import CronSim, CronSimError
from sqlalchemy import Row, select

from builder.dispatcher import Dispatcher
from builder.engine.inputs import validate_inputs
from builder.publishing.live import LiveVersions, audit_change, derive_id
from builder.publishing.notifications import Notifications
from builder.store import runs, triggers
from builder.store.audit_log import current_actor
from builder.store.base import now
from builder.store.database import Database
from builder.store.tables import schedules, workflows
from contract import limits
from contract.access import SCHEDULE
from contract.errors import BadInput, NotFound, QueueFull
from contract.publishing import NextRuns, ScheduleForm, ScheduleInfo
from contract.shape import from_fields
from contract.wording import nearest

QUEUE_FULL = "Not run yet: the queue is full. It starts as soon as there is room."
SKIPPED = "Skipped"
STUCK_AFTER = timedelta(hours=1)  # a skipped time is reported only if the blocking run is this old
CRON_FIELDS = 5
PREVIEW_COUNT = 5
_zones = cache(available_timezones)


class Schedules:
    def __init__(self, db: Database, live: LiveVersions, dispatch: Dispatcher, notifications: Notifications) -> None:
        self._db, self._live, self._dispatch, self._notifications = db, live, dispatch, notifications

    def get(self, workflow_id: str) -> ScheduleInfo | None:
        row = self._db.query(schedules.find, workflow_id=workflow_id)
        if row is None:
            return None
        try:
            validate_inputs(self._live.current(workflow_id)[1], row.inputs)
            problem = ""
        except BadInput as error:
            problem = str(error)
        times = next_runs(row.cron, row.zone)
        return from_fields(ScheduleInfo, row._mapping, next=times, problem=problem)

    def set(self, workflow_id: str, form: ScheduleForm) -> None:
        next_runs(form.cron, form.zone)
        validate_inputs(self._live.current(workflow_id)[1], form.inputs)
        with self._db.write() as connection:
            overlap = ", with runs that may overlap" if form.may_overlap else ""
            audit_change(connection, workflow_id, f"Set the schedule to {form.cron} in {form.zone}{overlap}")
            old = schedules.find(connection, workflow_id=workflow_id)
            by_hand = old is None or old.by_hand or (old.cron, old.zone) != (form.cron, form.zone)
            schedules.put(connection, workflow_id=workflow_id, by_hand=by_hand, **dict(form))

    def remove(self, workflow_id: str) -> None:
        with self._db.write() as connection:
            audit_change(connection, workflow_id, "Removed the schedule")
            schedules.remove(connection, workflow_id=workflow_id)

    def fire_due(self) -> None:
        with self._db.read() as connection:
            columns = (column for column in schedules.c if column.name != "inputs")  # the inputs may hold large files
            rows = connection.execute(select(*columns).join(workflows).where(workflows.c.removed_at.is_(None))).all()
        for row in rows:
            self._fire(row)

    def _fire(self, row: Row[Any]) -> None:
        """The run's id is derived from its time and stored first, so a crash cannot lose it nor a server repeat it."""
        moment = now()
        first = next(due_times(row.cron, row.zone, row.since), None)
        if first is None or first > moment:
            return
        recent = due_times(row.cron, row.zone, max(row.since, moment - timedelta(hours=limits.CATCH_UP_HOURS)))
        latest = deque(takewhile(lambda due: due <= moment, recent), maxlen=1)
        current = self._db.query(schedules.find, workflow_id=row.workflow_id, since=row.since)
        if current is None:
            return
        last = f"Not run: no server was running within {limits.CATCH_UP_HOURS} hours of its time."
        if not latest:
            self._notifications.report_missed_run(row.workflow_id, last)
        for due in latest:
            try:
                last = self._start(current, due, is_late=due > first)
            except (BadInput, NotFound) as error:
                last = f"Not run. {error}"
                self._notifications.report_missed_run(row.workflow_id, last)
            except QueueFull:  # `since` is left unchanged, so the time is still due at the next poll
                if row.last != QUEUE_FULL:
                    self._notifications.report_missed_run(row.workflow_id, QUEUE_FULL)
                    with self._db.write() as connection:
                        triggers.update_if_unchanged(connection, schedules, row, last=QUEUE_FULL)
                return
        with self._db.write() as connection:
            triggers.update_if_unchanged(connection, schedules, row, since=moment, last=last)

    def _start(self, row: Row[Any], due: datetime, *, is_late: bool) -> str:
        """Starts or skips the run for that time, and returns a sentence that says which."""
        dedup_key = ("schedule", due.isoformat())
        with self._db.read() as connection:
            unfinished = [] if row.may_overlap else runs.unfinished_of(connection, row.workflow_id, started_by=SCHEDULE)
            blocking = runs.find(connection, unfinished[0], whole=False) if unfinished else None
        if blocking and derive_id(row.workflow_id, *dedup_key) not in unfinished:
            if now() - blocking.run.started_at >= STUCK_AFTER:
                self._notifications.report_missed_run(
                    row.workflow_id, f"Its times are skipped until {unfinished[0]} ends."
                )
            return (
                f"{SKIPPED} {due.astimezone(ZoneInfo(row.zone)):%Y-%m-%d %H:%M}, because {unfinished[0]} had not ended."
            )
        before = current_actor.set(SCHEDULE)
        try:
            run = self._live.start_run(row.workflow_id, row.inputs, dedup_key, "schedule")
        finally:
            current_actor.reset(before)
        self._dispatch.submit(run.run_id)
        skipped = " The time before it was skipped." if row.last.startswith(SKIPPED) else ""
        return f"Started {run.run_id}." + (" Earlier times were missed." if is_late else skipped)


def due_times(cron: str, zone: str, after: datetime) -> Iterator[datetime]:
    """Yields UTC times, because Python compares two times of one zone by their wall-clock values."""
    moments = (moment.astimezone(UTC) for moment in _parse_cron(cron, zone, after))
    return (moment for moment in moments if moment > after)  # in a repeated hour, the first pass may be over


def next_runs(cron: str, zone: str) -> NextRuns:
    times = [
        moment.astimezone(ZoneInfo(zone)).isoformat() for moment in islice(due_times(cron, zone, now()), PREVIEW_COUNT)
    ]
    if not times:
        raise BadInput(f"{cron!r} names no time to come.")
    return NextRuns(words=_parse_cron(cron, zone, now()).explain(), times=times)


def _parse_cron(cron: str, zone: str, after: datetime) -> CronSim:
    if zone not in _zones():
        like = nearest(zone, _zones()) or "Europe/Berlin"
        raise BadInput(f"There is no time zone {zone!r}. Give a name such as {like}.")
    if len(cron.split()) != CRON_FIELDS:
        raise BadInput("A cron line has five parts: minute, hour, day, month and weekday, as in 0 9 * * 1-5.")
    try:
        return CronSim(cron, after.astimezone(ZoneInfo(zone)))
    except (CronSimError, ValueError) as error:
        raise BadInput(f"The cron line {cron!r} cannot be used: {str(error).lower()}.") from None
