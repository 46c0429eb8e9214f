"""Takes over a run whose process died, or fails it if that keeps happening."""

import json
from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import Connection

from builder.cluster.owners import OwnerRegistry
from builder.engine.errors import AlreadyRunning
from builder.engine.execution.attempts import CUT_OFF
from builder.engine.program import Program
from builder.engine.runs.crash_loops import CRASH_LOOP_MESSAGE, CrashLoopGuard
from builder.progress import ProgressMonitor
from builder.store import attempt_counts, run_steps, runs
from builder.store.database import Database
from builder.store.runs import RunResult, StoredRun
from contract.workflow.problems import Fault


class RunRecovery:
    def __init__(self, db: Database, owners: OwnerRegistry, crashes: CrashLoopGuard) -> None:
        self._db, self._owners, self._crashes = db, owners, crashes

    def is_orphaned(self, stored: StoredRun) -> bool:
        """A process that shuts down cleanly releases its runs, so an owner that is gone has crashed."""
        return stored.owner not in (None, self._owners.name) and self._owners.is_gone(stored.owner)

    def fail_if_crash_looping(self, stored: StoredRun, program: Program) -> bool:
        if not self._crashes.are_too_many(_key(stored)):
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
        with self._crashes.resuming(
            _key(stored), monitor, lambda connection: self._claim(connection, stored)
        ) as monitor:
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
