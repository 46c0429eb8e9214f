"""Keeps a run or a turn that kills its process from doing so for ever.

Nobody can tell which of the work under way caused a crash. So each time that work is taken up after one is counted
beforehand, and the count is dropped when it finishes a step or its process outlives it. The last try is made apart
from all other work that is in doubt.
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

KEPT = timedelta(days=30)
CRASH_LOOP_MESSAGE = (
    f"Sayflow's process died {limits.CRASHES} times at the same point of this work, so it is not tried again. "
    "It may need more memory than the machine has."
)


class CrashLoopGuard:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._in_doubt: dict[str, bool] = {}  # under way here, and whether on its last try
        self._lock = Lock()

    def are_too_many(self, key: str) -> bool:
        """Of work that was found cut off."""
        return self._count(key) >= limits.CRASHES

    @contextmanager
    def resuming(
        self, key: str, monitor: ProgressMonitor, claim: Callable[[Connection], None]
    ) -> Iterator[ProgressMonitor]:
        """The same watch, which now also looks for progress. `claim` raises if another has the work.

        Raises Deferred if it must wait for other work.
        """
        is_last = self._count(key) == limits.CRASHES - 1
        with self._lock:
            if self._in_doubt and (is_last or key in self._in_doubt or any(self._in_doubt.values())):
                raise RecoveryDeferred(key)
            self._in_doubt[key] = is_last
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
                self._let_others_in(key)
            monitor.steps(run_id, events)

        try:
            with self._db.write() as connection:
                claim(connection)
                attempt_counts.add(connection, key, now() + KEPT)
            is_counted = True
            yield replace(monitor, steps=steps)
        finally:
            clear()
            self._let_others_in(key)

    def _count(self, key: str) -> int:
        with self._db.read() as connection:
            return attempt_counts.count(connection, key) + 1  # the first try is not written down

    def _let_others_in(self, key: str) -> None:
        with self._lock:
            self._in_doubt.pop(key, None)
