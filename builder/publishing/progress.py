"""Following a run by its rows, so that it does not matter which process drives it."""

from collections.abc import Iterator
from datetime import timedelta
from threading import Event

from builder.engine.engine import Engine
from builder.publishing.partial_replies import reply_so_far
from builder.store import run_steps
from builder.store.database import Database
from builder.store.schema import now
from contract.runs import Run, RunDetail, StepRecord

FIRST_PAUSE, LONGEST_PAUSE = 0.01, 0.25


class RunProgress:
    def __init__(self, db: Database, engine: Engine) -> None:
        self._db, self._engine = db, engine

    def partial_reply(self, run_id: str) -> str:
        """What a chat's run has said so far."""
        with self._db.read() as connection:
            rows = run_steps.outermost(connection, run_id, 0)
        detail = RunDetail(run=self._engine.run(run_id, whole=False), steps=[row.record(run_id) for row in rows])
        records = [record for record in self._engine.live_steps.shown_in(detail).steps if not record.path]
        return reply_so_far(self._engine.workflow_of(run_id), records)

    def follow(self, run_id: str, patience: float, *, whole: bool = True) -> Iterator[list[StepRecord]]:
        """The news of its outermost steps at each look, which may be none, until it rests or waits past `patience`."""
        position, begun = 0, set[str]()
        limit = now() + timedelta(seconds=patience)
        for _ in self._looks(run_id):
            run = self._engine.run(run_id, whole=False)  # before the rows, so that none is missed at the end
            slow = self._engine.live_steps.shown_in(RunDetail(run=run, steps=[])).steps
            with self._db.read() as connection:
                rows = run_steps.outermost(connection, run_id, position)
                position = run_steps.next_position(connection, run_id)
            news = []
            for record in [*(row.record(run_id, whole=whole) for row in rows), *slow]:
                if record.path or "/" in record.step or record.status == "skipped":
                    continue
                if record.step not in begun:
                    begun.add(record.step)
                    news.append(record.model_copy(update={"status": "running"}))
                if record.status in ("succeeded", "failed"):
                    news.append(record)
            yield news
            if run.status != "running" and not _wakes_by(run, limit.timestamp()):
                return

    def _looks(self, run_id: str) -> Iterator[None]:
        usual, changed = FIRST_PAUSE, Event()
        with self._engine.idle.following(run_id, changed) as pause:
            while True:
                changed.clear()
                yield
                changed.wait(pause(usual))
                usual = min(usual * 1.5, LONGEST_PAUSE)


def _wakes_by(run: Run, limit: float) -> bool:
    return run.status == "waiting" and run.wake_at is not None and run.wake_at.timestamp() <= limit
