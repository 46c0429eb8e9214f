"""The dispatch on PostgreSQL: runs go to the workers, or are driven here while there are none."""

from datetime import timedelta
from math import inf
from threading import Event
from typing import Any

from builder.cluster.pubsub import PubSub
from builder.dispatcher import Dispatcher
from builder.engine.dispatch.crew import Crew
from builder.engine.engine import Engine
from builder.store import runs
from builder.store.database import Database
from builder.store.runs import StoredRun
from builder.store.schema import now
from contract.runs import Run, StepRecord
from contract.summaries import has_summaries

LOOK_SECONDS = 0.5
UNBEGUN = timedelta(seconds=2)  # after which a new run is anyone's: its job was lost, or its worker is busy


class SharedDispatch(Dispatcher):
    tick_seconds = 0.5

    def __init__(self, engine: Engine, draining: Event, db: Database, crew: Crew, relay: PubSub) -> None:
        super().__init__(engine, draining, db)
        self._crew = crew
        self._waiting: dict[Event, str] = {}
        engine.live_steps.tell = lambda run_id, begun: relay.send("run", run_id, begun)
        relay.on("run", self._hear)
        relay.after_gap(engine.live_steps.forget_others)

    def submit(self, run_id: str) -> None:
        if not self._crew.send("run", [run_id]):
            super().submit(run_id)

    def follow(self, run_id: str, patience: float, stored: StoredRun | None = None) -> Run:
        limit, let_go, is_sent = now() + timedelta(seconds=patience), Event(), False
        self._waiting[let_go] = run_id
        try:
            with self._engine.idle.following(run_id, let_go) as pause:
                while self._crew.is_there():
                    let_go.clear()
                    run = self._engine.run(run_id, whole=False)
                    wake_at = run.wake_at if run.status == "waiting" else None
                    if (run.status != "running" or run.is_test) and (wake_at is None or wake_at > limit):
                        return self._engine.run(run_id) if has_summaries(run) else run
                    left = (wake_at - now()).total_seconds() if wake_at else inf
                    if left <= 0 or not is_sent:
                        self.submit(run_id)
                        is_sent = True
                    let_go.wait(min(pause(LOOK_SECONDS), left if left > 0 else inf))
        finally:
            del self._waiting[let_go]
        return super().follow(run_id, patience, None if is_sent else stored)

    def _left_over(self) -> list[str]:
        """Each worker queues all of it, so that what waits in a busy worker is taken by an idle one."""
        left = self._engine.unfinished()
        if self._crew.is_there() and not self._crew.is_joined:
            with self._db.read() as connection:  # nobody else may take these while this process lives
                return list(runs.held_by(connection, self._engine.owners.name).intersection(left)) if left else []
        with self._db.read() as connection:
            unbegun = runs.unclaimed(connection, now() - UNBEGUN)
        return left + self._engine.due() + unbegun

    def _hear(self, run_id: str, begun: list[Any] | None) -> None:
        self._engine.live_steps.note_elsewhere(run_id, [StepRecord.model_validate(record) for record in begun or ()])
        if begun is None:
            for let_go, awaited in self._waiting.copy().items():
                if awaited == run_id:
                    let_go.set()
