"""Follows a run through its stored rows, so that it does not matter which process executes it."""

from collections.abc import Iterator
from datetime import timedelta
from threading import Event

from builder.engine.engine import Engine
from builder.publishing.partial_replies import reply_so_far
from builder.store import run_steps
from builder.store.base import now
from builder.store.database import Database
from contract.runs import Run, RunDetail, StepRecord
from contract.shape import replace

MIN_INTERVAL, MAX_INTERVAL = 0.01, 0.25


class RunProgress:
    def __init__(self, db: Database, engine: Engine) -> None:
        self._db, self._engine = db, engine

    def partial_reply(self, run_id: str) -> str:
        """Returns the part of a chat's reply that is known so far."""
        rows = self._db.query(run_steps.outermost, run_id, 0)
        detail = RunDetail(run=self._engine.run(run_id, whole=False), steps=[row.record(run_id) for row in rows])
        records = [record for record in self._engine.live_steps.shown_in(detail).steps if not record.path]
        return reply_so_far(self._engine.workflow_of(run_id), records)

    def follow(self, run_id: str, max_wait: float, *, whole: bool = True) -> Iterator[list[StepRecord]]:
        """Yields the top-level steps' updates at each poll, until the run stops or must wait beyond `max_wait`."""
        position, started = 0, set[str]()
        limit = now() + timedelta(seconds=max_wait)
        for _ in self._polls(run_id):
            run = self._engine.run(run_id, whole=False)  # read before the rows, so that no last row is missed
            in_progress = self._engine.live_steps.shown_in(RunDetail(run=run, steps=[])).steps
            with self._db.read() as connection:
                rows = run_steps.outermost(connection, run_id, position)
                position = run_steps.next_position(connection, run_id)
            updates = []
            for record in [*(row.record(run_id, whole=whole) for row in rows), *in_progress]:
                if record.path or "/" in record.step or record.status == "skipped":
                    continue
                if record.step not in started:
                    started.add(record.step)
                    updates.append(replace(record, status="running"))
                if record.status in ("succeeded", "failed"):
                    updates.append(record)
            yield updates
            if run.status != "running" and not _wakes_by(run, limit.timestamp()):
                return

    def _polls(self, run_id: str) -> Iterator[None]:
        interval, changed = MIN_INTERVAL, Event()
        with self._engine.idle.following(run_id, changed) as pause:
            while True:
                changed.clear()
                yield
                changed.wait(pause(interval))
                interval = min(interval * 1.5, MAX_INTERVAL)


def _wakes_by(run: Run, limit: float) -> bool:
    return run.status == "waiting" and run.wake_at is not None and run.wake_at.timestamp() <= limit
