"""The dispatch on PostgreSQL: runs go to the workers, or are driven here while there are none."""

from collections.abc import Collection
from datetime import timedelta
from threading import Event
from typing import Any

from builder.engine.crew import Crew
from builder.engine.dispatch import ThreadDispatch
from builder.engine.engine import Engine
from builder.store import runs
from builder.store.database import Database
from builder.store.relay import Relay
from builder.store.schema import now
from contract.runs import Run, StepRecord

LOOK_SECONDS = 0.5
UNBEGUN = timedelta(seconds=2)  # after which a new run that has no job is taken to have lost it


class SharedDispatch(ThreadDispatch):
    tick_seconds = 0.5

    def __init__(self, engine: Engine, draining: Event, db: Database, crew: Crew, relay: Relay) -> None:
        super().__init__(engine, draining)
        self._db, self._crew = db, crew
        self._waiting: dict[Event, str] = {}
        engine.underway.tell = lambda run_id, begun: relay.send("run", run_id, begun)
        relay.on("run", self._hear)
        relay.after_gap(engine.underway.forget_others)

    def submit(self, run_id: str) -> None:
        self._send([run_id])

    def follow(self, run_id: str, patience: float) -> Run:
        if self._crew.is_there():
            limit, let_go = now() + timedelta(seconds=patience), Event()
            self._waiting[let_go] = run_id
            try:
                self.submit(run_id)
                while self._crew.is_there():
                    let_go.wait(LOOK_SECONDS)
                    let_go.clear()
                    if not _goes_on(run := self._engine.run(run_id), limit.timestamp()):
                        return run
            finally:
                del self._waiting[let_go]
        return super().follow(run_id, patience)

    def _submit_due(self) -> None:
        left = self._engine.unfinished()
        with self._db.read() as connection:
            unbegun = runs.unbegun(connection, now() - UNBEGUN)
            own = runs.held_by(connection, self._engine.owners.name) if left else set()
        for run_id in own.intersection(left):  # nobody else may take these while this process lives
            self.take(run_id)
        self._send(dict.fromkeys([*(run_id for run_id in left if run_id not in own), *self._engine.due(), *unbegun]))

    def _send(self, run_ids: Collection[str]) -> None:
        if not self._crew.send("run", run_ids):
            for run_id in run_ids:
                self.take(run_id)

    def _hear(self, run_id: str, begun: list[Any] | None) -> None:
        self._engine.underway.note_elsewhere(run_id, [StepRecord.model_validate(record) for record in begun or ()])
        if begun is None:
            for let_go, awaited in self._waiting.copy().items():
                if awaited == run_id:
                    let_go.set()


def _goes_on(run: Run, limit: float) -> bool:
    if run.status == "waiting":
        return run.wake_at is not None and run.wake_at.timestamp() <= limit
    return run.status == "running" and not run.is_test
