"""The runs that this process is driving, and how a cancel from any process reaches them."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock

from builder.engine.errors import AlreadyRunning
from builder.periodic import PeriodicThread
from builder.progress import ProgressMonitor
from builder.store import runs
from builder.store.database import Database
from contract.errors import Stopped

LOOK_SECONDS = 0.1


class ActiveRuns:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._monitors: dict[str, ProgressMonitor] = {}
        self._lock = Lock()
        self._is_halted = False
        self._ticker = PeriodicThread("cancels", LOOK_SECONDS, self._look_for_cancels)

    def __contains__(self, run_id: str) -> bool:
        return run_id in self._monitors

    def __len__(self) -> int:
        return len(self._monitors)

    @contextmanager
    def track(self, run_id: str, monitor: ProgressMonitor) -> Iterator[None]:
        with self._lock:
            if self._is_halted:
                raise Stopped
            if run_id in self._monitors:
                raise AlreadyRunning(run_id)
            self._monitors[run_id] = monitor
            self._ticker.start()
        try:
            yield
        finally:
            del self._monitors[run_id]

    def halt(self) -> None:
        """Stop each run before its next step, and begin no other."""
        with self._lock:
            self._is_halted = True
            for monitor in self._monitors.copy().values():
                monitor.stopped.set()

    def close(self) -> None:
        self._ticker.close()

    def _look_for_cancels(self) -> None:
        if watches := self._monitors.copy():
            with self._db.read() as connection:
                for run_id in watches.keys() & runs.to_cancel(connection):
                    watches[run_id].stopped.set()
