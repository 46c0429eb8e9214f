"""Takes over a run whose process died, and stops a run or a turn from crashing its process for ever."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import timedelta
from functools import partial
from threading import Lock

from sqlalchemy import Connection

from builder.cluster.owners import OwnerRegistry
from builder.engine.errors import AlreadyRunning, RecoveryDeferred
from builder.engine.execution.attempts import CUT_OFF
from builder.engine.program import Program
from builder.progress import ProgressMonitor
from builder.store import attempt_counts, run_steps, runs
from builder.store.base import now
from builder.store.database import Database
from builder.store.runs import RunResult, StoredRun
from contract import limits
from contract.errors import Unavailable
from contract.runs import StepEvent
from contract.workflow.problems import Fault

COUNT_LIFETIME = timedelta(days=30)
CRASH_LOOP_MESSAGE = (
    f"Sayflow's process died {limits.CRASHES} times at the same point of this work, so it is not tried again. "
    "It may need more memory than the machine has."
)


class CrashLoopGuard:
    """Counts each recovery before it starts, since there is no way to tell which work caused a crash.

    The count is cleared when the work finishes a step or ends. The last attempt runs apart from other recovered work.
    """

    def __init__(self, db: Database) -> None:
        self._db = db
        self._recovering: dict[str, bool] = {}  # recovered work in this process, and whether it is on its last attempt
        self._lock = Lock()

    def is_over_limit(self, key: str) -> bool:
        return self._count(key) >= limits.CRASHES

    @contextmanager
    def resuming(
        self, key: str, monitor: ProgressMonitor, claim: Callable[[Connection], None]
    ) -> Iterator[ProgressMonitor]:
        """Counts a recovery, and yields a monitor that clears the count when a step succeeds.

        `claim` raises if another process has the work. Raises RecoveryDeferred if other recovered work must go first.
        """
        is_last = self._count(key) == limits.CRASHES - 1
        with self._lock:
            if self._recovering and (is_last or key in self._recovering or any(self._recovering.values())):
                raise RecoveryDeferred(key)
            self._recovering[key] = is_last
        is_counted = False

        def clear() -> None:
            nonlocal is_counted
            if is_counted:
                with suppress(Unavailable), self._db.write() as connection:
                    attempt_counts.clear(connection, key)
                    is_counted = False

        def steps(run_id: str, events: list[StepEvent]) -> None:
            if is_counted and any(event.status == "succeeded" for event in events):
                clear()
                self._release(key)
            monitor.steps(run_id, events)

        try:
            with self._db.write() as connection:
                claim(connection)
                attempt_counts.add(connection, key, now() + COUNT_LIFETIME)
            is_counted = True
            yield replace(monitor, steps=steps)
        finally:
            clear()
            self._release(key)

    def _count(self, key: str) -> int:
        return self._db.query(attempt_counts.count, key) + 1  # the first attempt is not recorded

    def _release(self, key: str) -> None:
        with self._lock:
            self._recovering.pop(key, None)


class RunRecovery:
    def __init__(self, db: Database, owners: OwnerRegistry, crashes: CrashLoopGuard) -> None:
        self._db, self._owners, self._crashes = db, owners, crashes

    def is_orphaned(self, stored: StoredRun) -> bool:
        """A process that shuts down cleanly releases its runs, so an owner that is gone has crashed."""
        return stored.owner not in (None, self._owners.name) and self._owners.is_gone(stored.owner)

    def fail_if_crash_looping(self, stored: StoredRun, program: Program) -> bool:
        if not self._crashes.is_over_limit(_key(stored)):
            return False
        with self._db.write() as connection:
            self._claim(connection, stored)
            result = RunResult("failed", {}, Fault(code="limit", message=CRASH_LOOP_MESSAGE))
            if step := _hold_writes(connection, stored.run.run_id, program):
                fault = Fault(code="unavailable", message=f"{CRASH_LOOP_MESSAGE} {CUT_OFF}", step=step)
                result = RunResult("needs_reconciliation", {}, fault)
            runs.move(connection, stored._replace(token=stored.token + 1), result)
            attempt_counts.clear(connection, _key(stored))
        return True

    @contextmanager
    def resuming(self, stored: StoredRun, monitor: ProgressMonitor) -> Iterator[tuple[StoredRun, ProgressMonitor]]:
        me = self._owners.register()
        with self._crashes.resuming(_key(stored), monitor, partial(self._claim, stored=stored)) as monitor:
            yield stored._replace(owner=me, token=stored.token + 1), monitor

    def _claim(self, connection: Connection, stored: StoredRun) -> None:
        if not runs.claim(connection, stored.run.run_id, stored.token, self._owners.register()):
            raise AlreadyRunning(stored.run.run_id)


def _key(stored: StoredRun) -> str:
    return f"{stored.run.run_id} {stored.reruns}"


def _hold_writes(connection: Connection, run_id: str, program: Program) -> str | None:
    """Holds each write that may have arrived, and returns the outermost step of the first."""
    writes = [row for row in run_steps.still_open(connection, run_id) if row.status != "waiting"]
    for row in writes:
        step = program.steps.get(row.step)
        blanks = json.dumps(dict.fromkeys(step.output_names() if step else ()))
        run_steps.hold(connection, run_id, row, blanks, row.fault or Fault(code="unavailable", message=CUT_OFF))
    return writes[0].step.partition("/")[0] if writes else None
