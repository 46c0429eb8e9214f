"""Records the rows of a run's steps, commits them in batches, and sends an event for each committed row."""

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
MAX_SIMILAR_EVENTS = 20  # per step and status; in a long loop, further events tell a viewer nothing new

log = logging.getLogger(__name__)


class StepLog:
    """Keeps rows in memory, for a run that is not stored."""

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
        """Tells viewers that a slow step has started."""

    def reload(self) -> None:
        """Makes `find` return every row so far, for another pass over the graph."""


class StoredStepLog(StepLog):
    """Commits rows in batches while this process holds the run's fencing token. It is thread-safe."""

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
        """If `claim` is given, the run is not yet claimed, and the first commit claims it."""
        super().__init__(rows, values)
        self._db, self._run_id, self._token, self._monitor = db, run_id, token, monitor
        self._may_commit, self._claim = may_commit, claim
        self._lock = RLock()
        self._position = position
        self._may_be_stored = False  # a commit failed, but the pending rows may have been stored
        self._pending: list[StepRow] = []
        self._replaced: list[StepRow] = []  # stored rows that a pending row replaces
        self._changes: list[tuple[StepRow, ItemUpdate]] = []  # changes to the item store, each with its pending row
        self._due = monotonic() + BATCH_SECONDS
        self._sent: Counter[tuple[str, ...]] = Counter()
        self._started: set[tuple[str, Path]] = set()

    def add(self, row: StepRow, *, flush: bool = False, change: ItemUpdate | None = None) -> None:
        with self._lock:
            if (earlier := self._latest.pop((row.step, row.path), None)) and earlier.attempt == row.attempt:
                self._replaced.append(earlier)
            if row.status in OPEN:  # a finished step is not looked up again, so only open rows stay in memory
                super().add(row)
            self._pending.append(row)
            if change:
                self._changes.append((row, change))
            if flush or len(self._pending) >= BATCH_ROWS or monotonic() >= self._due:
                self.commit()

    def report_started(self, step: str, path: Path) -> None:
        with self._lock:
            if self._count_event(step, "running"):
                if self._pending:
                    self.commit()
                self._started.add((step, path))
                self._send([StepEvent(step=step, path=list(path), status="running")])

    def commit(
        self, result: RunResult | None = None, in_transaction: ItemUpdate | None = None, items: ItemUpdate | None = None
    ) -> RunResult | None:
        """Commits the pending rows. Raises Fenced if another process has the run.

        With a `result`, the same transaction releases the run and its `items`, and the result is returned as stored.
        """
        with self._lock:
            with self._db.write(only="" if in_transaction else self._run_id) as connection:
                if result:  # a run that was never claimed is released under its current token
                    token = self._token - 1 if self._claim else self._token
                    result = runs.release(connection, self._run_id, token, result, self.values)
                    is_ours = result is not None
                elif self._claim:
                    is_ours = self._claim(connection)
                else:
                    is_ours = runs.holds(connection, self._run_id, self._token)
                if not (is_ours and self._may_commit(connection)):
                    raise Fenced
                if in_transaction:
                    in_transaction(connection)
                results = [row for row in self._pending if row.status != "running"]
                if result:  # an intent that was never committed was never acted on
                    self._pending = results
                elif len(results) < len(self._pending) and runs.is_cancel_asked(connection, self._run_id):
                    raise Stopped  # no write begins once a cancel has been accepted
                if self._may_be_stored:
                    run_steps.drop_from(connection, self._run_id, self._position)
                self._may_be_stored = True
                for row in self._replaced:
                    run_steps.drop(connection, self._run_id, row)
                run_steps.add(connection, self._run_id, self._pending, self._position)
                changes = [change for row, change in self._changes if not (result and row.status == "running")]
                for change in [*changes, items] if items else changes:
                    change(connection)
                forget_saved = self.values.save(connection, self._run_id)
            forget_saved()
            self._may_be_stored, self._claim = False, None
            committed, self._pending, self._replaced, self._changes = self._pending, [], [], []
            self._position += len(committed)
            self._due = monotonic() + BATCH_SECONDS
            self._send([_event(row) for row in committed if self._is_shown(row)])
            return result

    def reload(self) -> None:
        with self._lock:
            self.commit()
            rows = self._db.query(run_steps.every, self._run_id, self.values)
            self._latest = {(row.step, row.path): row for row in rows}

    def _is_shown(self, row: StepRow) -> bool:
        if row.status == "running":
            return False
        return self._count_event(row.step, row.status, row.handle) or (row.step, row.path) in self._started

    def _count_event(self, *key: str) -> bool:
        self._sent[key] += 1
        return self._sent[key] <= MAX_SIMILAR_EVENTS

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
