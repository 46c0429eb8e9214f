"""A run's rows: those found on resuming, those waiting for a commit, and the events that follow each commit."""

import logging
from collections import Counter
from collections.abc import Callable, Sequence
from threading import RLock
from time import monotonic

from sqlalchemy import Connection

from builder.engine.errors import Fenced
from builder.engine.new_items.item_store import ItemUpdate
from builder.progress import ProgressMonitor
from builder.store import run_steps, runs
from builder.store.database import Database
from builder.store.run_steps import OPEN, Path, StepRow
from builder.store.runs import RunResult
from builder.store.values import Values
from contract.errors import Stopped
from contract.runs import StepEvent

BATCH_SECONDS = 0.1
BATCH_ROWS = 2_000
EVENTS_ALIKE = 20  # in a body, one step's events of one sort past this many tell a viewer nothing new

log = logging.getLogger(__name__)


class StepLog:
    """Keeps rows in memory only."""

    def __init__(self, rows: Sequence[StepRow] = (), values: Values | None = None) -> None:
        self.values = values or Values()
        self._latest = {(row.step, row.path): row for row in rows}

    def find(self, step: str, path: Path) -> StepRow | None:
        return self._latest.get((step, path))

    def rows(self) -> list[StepRow]:
        return list(self._latest.values())

    def add(self, row: StepRow, *, flush: bool = False, change: ItemUpdate | None = None) -> None:
        self._latest[row.step, row.path] = row

    def report_started(self, step: str, path: Path) -> None:
        """Say that a slow step begins."""

    def reload(self) -> None:
        """Let `find` give every row so far, for another walk."""


class StoredStepLog(StepLog):
    """Commits rows a stretch at a time, for as long as it holds the run's token. Threads may share it."""

    def __init__(
        self,
        db: Database,
        run_id: str,
        token: int,
        values: Values,
        rows: Sequence[StepRow],
        position: int,
        monitor: ProgressMonitor,
        may_commit: Callable[[Connection], bool],
        claim: Callable[[Connection], bool] | None = None,
    ) -> None:
        """With a `claim`, the run is not yet ours, and the first commit takes it."""
        super().__init__(rows, values)
        self._db, self._run_id, self._token, self._monitor = db, run_id, token, monitor
        self._may_commit, self._claim = may_commit, claim
        self._lock = RLock()
        self._position = position
        self._is_unsure = False  # a commit broke off, so the pending rows may be stored already
        self._pending: list[StepRow] = []
        self._replaced: list[StepRow] = []  # stored rows that a pending one takes the place of
        self._changes: list[tuple[StepRow, ItemUpdate]] = []  # to the memory of items, each with its pending row
        self._due = monotonic() + BATCH_SECONDS
        self._sent: Counter[tuple[str, ...]] = Counter()
        self._announced: set[tuple[str, Path]] = set()

    def add(self, row: StepRow, *, flush: bool = False, change: ItemUpdate | None = None) -> None:
        with self._lock:
            if (earlier := self._latest.pop((row.step, row.path), None)) and earlier.attempt == row.attempt:
                self._replaced.append(earlier)
            if row.status in OPEN:  # a walk never comes back to a result, so only these stay in memory
                super().add(row)
            self._pending.append(row)
            if change:
                self._changes.append((row, change))
            if flush or len(self._pending) >= BATCH_ROWS or monotonic() >= self._due:
                self.commit()

    def report_started(self, step: str, path: Path) -> None:
        with self._lock:
            if self._is_news(step, "running"):
                if self._pending:
                    self.commit()
                self._announced.add((step, path))
                self._send([StepEvent(step=step, path=list(path), status="running")])

    def commit(
        self, ending: RunResult | None = None, with_it: ItemUpdate | None = None, items: ItemUpdate | None = None
    ) -> RunResult | None:
        """With an ending, the run is let go in the same transaction, and so are its `items`. Gives it as stored."""
        with self._lock:
            with self._db.write(only="" if with_it else self._run_id) as connection:
                if ending:  # a run that was never claimed is let go under the token that it still has
                    held = self._token - 1 if self._claim else self._token
                    ending = runs.release(connection, self._run_id, held, ending, self.values)
                    is_ours = ending is not None
                elif self._claim:
                    is_ours = self._claim(connection)
                else:
                    is_ours = runs.holds(connection, self._run_id, self._token)
                if not (is_ours and self._may_commit(connection)):
                    raise Fenced
                if with_it:
                    with_it(connection)
                results = [row for row in self._pending if row.status != "running"]
                if ending:  # an intent that was never committed was never acted on
                    self._pending = results
                elif len(results) < len(self._pending) and runs.is_cancel_asked(connection, self._run_id):
                    raise Stopped  # no write begins once a cancel has been accepted
                if self._is_unsure:
                    run_steps.drop_from(connection, self._run_id, self._position)
                self._is_unsure = True
                for row in self._replaced:
                    run_steps.drop(connection, self._run_id, row)
                run_steps.add(connection, self._run_id, self._pending, self._position)
                changes = [change for row, change in self._changes if not (ending and row.status == "running")]
                for change in [*changes, items] if items else changes:
                    change(connection)
                forget_saved = self.values.save(connection, self._run_id)
            forget_saved()
            self._is_unsure, self._claim = False, None
            committed, self._pending, self._replaced, self._changes = self._pending, [], [], []
            self._position += len(committed)
            self._due = monotonic() + BATCH_SECONDS
            self._send([_event(row) for row in committed if self._is_shown(row)])
            return ending

    def reload(self) -> None:
        with self._lock:
            self.commit()
            with self._db.read() as connection:
                rows = run_steps.every(connection, self._run_id, self.values)
            self._latest = {(row.step, row.path): row for row in rows}

    def _is_shown(self, row: StepRow) -> bool:
        if row.status == "running":
            return False
        return self._is_news(row.step, row.status, row.handle) or (row.step, row.path) in self._announced

    def _is_news(self, *sort: str) -> bool:
        self._sent[sort] += 1
        return self._sent[sort] <= EVENTS_ALIKE

    def _send(self, events: list[StepEvent]) -> None:
        try:
            if events:
                self._monitor.steps(self._run_id, events)
        except Exception:
            log.warning("A viewer of run %s failed; the run goes on.", self._run_id, exc_info=True)


def _event(row: StepRow) -> StepEvent:
    return StepEvent(
        step=row.step, path=list(row.path), status=row.status, source=row.source, handle=row.handle, plan=row.plan()
    )
