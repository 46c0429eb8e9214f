"""Stops a run or a turn from crashing its process for ever.

There is no way to tell which work caused a crash. So each recovery is counted before it starts, and the count is
cleared when the work finishes a step or ends. The last attempt runs apart from all other recovered work.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import timedelta
from threading import Lock

from sqlalchemy import Connection

from builder.engine.errors import RecoveryDeferred
from builder.progress import ProgressMonitor
from builder.store import attempt_counts
from builder.store.database import Database
from builder.store.schema import now
from contract import limits
from contract.errors import Unavailable
from contract.runs import StepEvent

COUNT_LIFETIME = timedelta(days=30)
CRASH_LOOP_MESSAGE = (
    f"Sayflow's process died {limits.CRASHES} times at the same point of this work, so it is not tried again. "
    "It may need more memory than the machine has."
)


class CrashLoopGuard:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._recovering: dict[str, bool] = {}  # recovered work in this process, and whether it is on its last attempt
        self._lock = Lock()

    def are_too_many(self, key: str) -> bool:
        """Of work that was found cut off."""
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
        with self._db.read() as connection:
            return attempt_counts.count(connection, key) + 1  # the first attempt is not recorded

    def _release(self, key: str) -> None:
        with self._lock:
            self._recovering.pop(key, None)
