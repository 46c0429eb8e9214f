"""Who drives runs in the background. A run's rows say all that it needs, so a dispatch keeps nothing of its own."""

import logging
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from threading import Event, Lock
from time import monotonic

from builder.engine.engine import Engine
from builder.engine.errors import AlreadyRunning, RecoveryDeferred
from builder.fair_queue import FairQueue
from builder.periodic import PeriodicThread
from builder.progress import ProgressMonitor
from builder.store import backlog
from builder.store.database import Database
from builder.store.runs import StoredRun
from builder.store.schema import now
from contract.errors import NotFound, Stopped, Unavailable
from contract.runs import Run

RUNS_A_WORKFLOW = 16
SHARED_THREADS = 64
MOST_THREADS = 256
REST_SECONDS = 10  # before a run that could not be driven is tried again
DEFER_SECONDS = 1

log = logging.getLogger(__name__)


class Dispatcher:
    """Drives runs in threads of this process, of which each workflow gets its share."""

    tick_seconds = 0.2

    def __init__(self, engine: Engine, draining: Event, db: Database) -> None:
        self._engine, self._draining, self._db = engine, draining, db
        self._workers = ThreadPoolExecutor(MOST_THREADS, thread_name_prefix="run")
        self._queue = FairQueue[str](each=RUNS_A_WORKFLOW, places=SHARED_THREADS, most=MOST_THREADS)
        self._ticker = PeriodicThread("dispatch", self.tick_seconds, self._tick)
        self._monitors: dict[str, ProgressMonitor] = {}
        self._resting: dict[str, float] = {}
        self._lock = Lock()
        self._is_closed = False

    def submit(self, run_id: str) -> None:
        """Have the run driven soon. Asking twice does no harm."""
        with self._lock:
            self._resting.pop(run_id, None)
        self.take([run_id])

    def take(self, run_ids: Iterable[str]) -> None:
        """Queue them in this process, but for those that it has already or has just failed with."""
        if not (new := [run_id for run_id in run_ids if self._is_new(run_id)]):
            return
        try:
            with self._db.read() as connection:
                workflows = backlog.workflows_of(connection, new)
        except Unavailable:  # they are stored, so their callers must not be told that they failed
            workflows = {}
        with self._lock:
            for run_id in filter(self._is_new, new):
                self._resting.pop(run_id, None)
                self._monitors[run_id] = ProgressMonitor()
                self._queue.add(workflows.get(run_id, ""), run_id)
            self._begin_next()

    def follow(self, run_id: str, patience: float, stored: StoredRun | None = None) -> Run:
        """Have it driven now, and wait until it rests. Its own waits are sat out for `patience` seconds."""
        try:
            run = self._engine.follow(run_id, stored=stored)
            while run.status == "waiting" and run.wake_at and (run.wake_at - now()).total_seconds() <= patience:
                patience -= self._sit_out(run_id, (run.wake_at - now()).total_seconds())
                run = self._engine.follow(run_id)
            return run
        except Stopped:  # this process is stopping, and another will go on with it
            return self._engine.run(run_id)
        except Unavailable:
            self._rest(run_id, REST_SECONDS)
            raise

    def start(self) -> None:
        """From now on, also drive every run that is due or was interrupted."""
        if not self._ticker.has_started:
            self._submit_due()
            self._ticker.start()

    def close(self) -> None:
        """Stop each run before its next step, to be resumed later."""
        with self._lock:
            self._is_closed = True
            for monitor in self._monitors.values():
                monitor.stopped.set()
        self._ticker.close()
        self._workers.shutdown(cancel_futures=True)

    def _sit_out(self, run_id: str, seconds: float) -> float:
        """Gives how long it waited, which is less if a cancel or a decision came."""
        began, changed = monotonic(), Event()
        with self._engine.idle.following(run_id, changed) as pause:
            changed.wait(min(seconds, pause(self.tick_seconds)))
        return min(seconds, monotonic() - began)

    def _tick(self) -> None:
        if not self._draining.is_set():
            self._submit_due()

    def _submit_due(self) -> None:
        with self._lock:
            failed = list(self._resting)  # one that could not even be claimed looks as if its starter had it
        self.take(self._left_over() + failed)

    def _left_over(self) -> list[str]:
        return self._engine.unfinished() + self._engine.due()

    def _is_new(self, run_id: str) -> bool:
        return run_id not in self._monitors and self._resting.get(run_id, 0) <= monotonic()

    def _begin_next(self) -> None:
        while not self._is_closed and (found := self._queue.next()):
            self._workers.submit(self._drive, *found)

    def _drive(self, workflow: str, run_id: str) -> None:
        try:
            if not self._draining.is_set():
                self._engine.execute(run_id, self._monitors[run_id])
        except RecoveryDeferred:
            self._rest(run_id, DEFER_SECONDS)
        except (Stopped, AlreadyRunning, NotFound):
            pass
        except Exception:
            log.exception("Run %s was left unfinished, and will be tried again", run_id)
            self._rest(run_id, REST_SECONDS)
        finally:
            with self._lock:
                del self._monitors[run_id]
                self._queue.done(workflow)
                self._begin_next()

    def _rest(self, run_id: str, seconds: float) -> None:
        with self._lock:
            self._resting[run_id] = monotonic() + seconds
