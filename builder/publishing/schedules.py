"""Runs that start by the clock. docs/publishing.md states the rule for missed ones."""

from collections import deque
from datetime import datetime, timedelta
from itertools import takewhile
from typing import Any
from zoneinfo import ZoneInfo

from sqlalchemy import Row, select

from builder.dispatcher import Dispatcher
from builder.engine.inputs import validate_inputs
from builder.publishing import cron
from builder.publishing.auditing import audit
from builder.publishing.live import Live, run_named
from builder.publishing.notifications import Notifications
from builder.store import runs, triggers
from builder.store.audit_log import current_actor
from builder.store.database import Database
from builder.store.schema import now
from builder.store.triggers import schedules
from builder.store.workflows import workflows
from contract import limits
from contract.errors import BadInput, NotFound, QueueFull
from contract.publishing import ScheduleForm, ScheduleInfo

NO_ROOM = "Not run yet: the queue is full. It starts as soon as there is room."
SKIPPED = "Skipped"
STUCK = timedelta(hours=1)  # a time that is skipped for a younger run is no news
ACTOR = "the schedule"  # no user can have this name


class Schedules:
    def __init__(self, db: Database, live: Live, dispatch: Dispatcher, notifications: Notifications) -> None:
        self._db, self._live, self._dispatch, self._notifications = db, live, dispatch, notifications

    def of(self, workflow_id: str) -> ScheduleInfo | None:
        with self._db.read() as connection:
            row = triggers.find(connection, schedules, workflow_id=workflow_id)
        if row is None:
            return None
        try:
            validate_inputs(self._live.version(workflow_id)[1], row.inputs)
            problem = ""
        except BadInput as error:
            problem = str(error)
        coming = cron.next_runs(row.cron, row.zone)
        return ScheduleInfo(
            cron=row.cron,
            zone=row.zone,
            inputs=row.inputs,
            may_overlap=row.may_overlap,
            next=coming,
            problem=problem,
            last=row.last,
        )

    def set(self, workflow_id: str, form: ScheduleForm) -> None:
        cron.next_runs(form.cron, form.zone)
        inputs = form.inputs
        validate_inputs(self._live.version(workflow_id)[1], inputs)
        with self._db.write() as connection:
            overlap = ", with runs that may overlap" if form.may_overlap else ""
            audit(connection, workflow_id, f"Set the schedule to {form.cron} in {form.zone}{overlap}")
            old = triggers.find(connection, schedules, workflow_id=workflow_id)
            by_hand = old is None or old.by_hand or (old.cron, old.zone) != (form.cron, form.zone)
            triggers.put(connection, schedules, workflow_id=workflow_id, by_hand=by_hand, **dict(form))

    def remove(self, workflow_id: str) -> None:
        with self._db.write() as connection:
            audit(connection, workflow_id, "Removed the schedule")
            triggers.remove(connection, schedules, workflow_id=workflow_id)

    def fire_due(self) -> None:
        with self._db.read() as connection:
            columns = (column for column in schedules.c if column.name != "inputs")  # which may hold files
            rows = connection.execute(select(*columns).join(workflows).where(workflows.c.removed_at.is_(None))).all()
        for row in rows:
            self._fire(row)

    def _fire(self, row: Row[Any]) -> None:
        """The run is named for its time and stored first, so no crash loses it and no second server doubles it."""
        moment = now()
        first = next(cron.times(row.cron, row.zone, row.since), None)
        if first is None or first > moment:
            return
        recent = cron.times(row.cron, row.zone, max(row.since, moment - timedelta(hours=limits.CATCH_UP_HOURS)))
        latest = deque(takewhile(lambda due: due <= moment, recent), maxlen=1)
        with self._db.read() as connection:
            present = triggers.find(connection, schedules, workflow_id=row.workflow_id, since=row.since)
        if present is None:
            return
        last = f"Not run: no server was running within {limits.CATCH_UP_HOURS} hours of its time."
        if not latest:
            self._notifications.not_started(row.workflow_id, last)
        for due in latest:
            try:
                last = self._start(present, due, is_late=due > first)
            except (BadInput, NotFound) as error:
                last = f"Not run. {error}"
                self._notifications.not_started(row.workflow_id, last)
            except QueueFull:  # `since` stays, so the time is still due at the next look
                if row.last != NO_ROOM:
                    self._notifications.not_started(row.workflow_id, NO_ROOM)
                    with self._db.write() as connection:
                        triggers.update_if_unchanged(connection, schedules, row, last=NO_ROOM)
                return
        with self._db.write() as connection:
            triggers.update_if_unchanged(connection, schedules, row, since=moment, last=last)

    def _start(self, row: Row[Any], due: datetime, *, is_late: bool) -> str:
        """Says what became of that time."""
        once = ("schedule", due.isoformat())
        with self._db.read() as connection:
            unended = [] if row.may_overlap else runs.live(connection, row.workflow_id, started_by=ACTOR)
            blocking = runs.find(connection, unended[0], whole=False) if unended else None
        if blocking and run_named(row.workflow_id, *once) not in unended:
            if now() - blocking.run.started_at >= STUCK:
                self._notifications.not_started(row.workflow_id, f"Its times are skipped until {unended[0]} ends.")
            return f"{SKIPPED} {due.astimezone(ZoneInfo(row.zone)):%Y-%m-%d %H:%M}, because {unended[0]} had not ended."
        before = current_actor.set(ACTOR)
        try:
            run = self._live.start(row.workflow_id, row.inputs, once, "schedule")
        finally:
            current_actor.reset(before)
        self._dispatch.submit(run.run_id)
        skipped = " The time before it was skipped." if row.last.startswith(SKIPPED) else ""
        return f"Started {run.run_id}." + (" Earlier times were missed." if is_late else skipped)
