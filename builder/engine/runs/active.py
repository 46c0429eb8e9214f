"""Tracks the runs that this process is executing, and stops those that any process has cancelled."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock

from builder.engine.errors import AlreadyRunning
from builder.periodic import PeriodicThread
from builder.progress import ProgressMonitor
from builder.store import runs
from builder.store.database import Database
from contract.errors import Stopped

POLL_SECONDS = 0.1


class ActiveRuns:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._monitors: dict[str, ProgressMonitor] = {}
        self._lock = Lock()
        self._is_halted = False
        self._poller = PeriodicThread("cancels", POLL_SECONDS, self._poll_cancellations)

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
            self._poller.start()
        try:
            yield
        finally:
            del self._monitors[run_id]

    def halt(self) -> None:
        """Stops each run before its next step, and refuses new runs."""
        with self._lock:
            self._is_halted = True
            for monitor in self._monitors.copy().values():
                monitor.stopped.set()

    def close(self) -> None:
        self._poller.close()

    def _poll_cancellations(self) -> None:
        if monitors := self._monitors.copy():
            for run_id in monitors.keys() & self._db.query(runs.to_cancel):
                monitors[run_id].stopped.set()
