"""Decides where and when a run executes: on a worker if there is one, or else in a thread of this process."""

import logging
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from math import inf
from threading import Event, Lock
from time import monotonic
from typing import Any

from builder.cluster import Cluster
from builder.engine.engine import Engine
from builder.engine.errors import AlreadyRunning, RecoveryDeferred
from builder.fair_queue import FairQueue
from builder.periodic import PeriodicThread
from builder.progress import ProgressMonitor
from builder.store import backlog, runs
from builder.store.base import now
from builder.store.database import Database
from builder.store.runs import StoredRun
from contract.errors import NotFound, Stopped, Unavailable
from contract.runs import Run, StepRecord
from contract.summaries import has_summaries

RUNS_PER_WORKFLOW = 16
SHARED_THREADS = 64
MAX_THREADS = 256
POLL_SECONDS, SHARED_POLL_SECONDS = 0.2, 0.5
RETRY_SECONDS = 10
DEFER_SECONDS = 1
MAX_WAIT_SECONDS = 30  # A blocking caller waits this long for a run's timers, and then gets the waiting run.
UNCLAIMED_TIMEOUT = timedelta(seconds=2)  # After this, a new run's job was lost or its worker is busy.

log = logging.getLogger(__name__)


class Dispatcher:
    """Gives each workflow a fair share of the threads. It keeps no state that the run's rows do not have."""

    def __init__(self, db: Database, engine: Engine, cluster: Cluster, draining: Event) -> None:
        self._db, self._engine, self._cluster, self._draining = db, engine, cluster, draining
        self._threads = ThreadPoolExecutor(MAX_THREADS, thread_name_prefix="run")
        self._queue = FairQueue[str](per_workflow=RUNS_PER_WORKFLOW, slots=SHARED_THREADS, limit=MAX_THREADS)
        self._poll_seconds = SHARED_POLL_SECONDS if cluster.is_shared else POLL_SECONDS
        self._poller = PeriodicThread("dispatch", self._poll_seconds, self._poll)
        self._monitors: dict[str, ProgressMonitor] = {}  # of the runs that are queued or running here
        self._retry_at: dict[str, float] = {}
        self._lock = Lock()
        self._is_closed = False
        engine.live_steps.on_change = lambda run_id, steps: cluster.publish("run", run_id, steps)
        cluster.subscribe("run", self._on_remote_steps, on_connect=engine.live_steps.forget_others)

    def start(self) -> None:
        """Start polling for runs that are due or were interrupted."""
        if not self._poller.has_started:
            self._poll()
            self._poller.start()

    def close(self) -> None:
        """Stop each run before its next step, so that it can be resumed later."""
        with self._lock:
            self._is_closed = True
            for monitor in self._monitors.values():
                monitor.stopped.set()
        self._poller.close()
        self._threads.shutdown(cancel_futures=True)

    def dispatch(self, run: str | StoredRun, wait: bool) -> Run:
        """Execute a run, given by its id or as just started. With `wait`, block until it ends or has to wait."""
        run_id, stored = (run, None) if isinstance(run, str) else (run.run_id, run)
        if not wait:
            before = stored.run if stored else self._engine.run(run_id)
            self.submit(run_id)
            return before
        if self._cluster.has_workers():
            return self._wait_for_worker(run_id) or self._execute_now(run_id, None)
        return self._execute_now(run_id, stored)

    def submit(self, run_id: str) -> None:
        """Execute a run in the background. Submitting it twice is harmless."""
        if not self._cluster.enqueue("run", [run_id]):
            with self._lock:
                self._retry_at.pop(run_id, None)
            self.queue_locally([run_id])

    def queue_locally(self, run_ids: Iterable[str]) -> None:
        """Queue runs in this process, except those that are already here or are waiting for a retry."""
        if not (new := list(filter(self._is_new, run_ids))):
            return
        try:
            workflows = self._db.query(backlog.workflows_of, new)
        except Unavailable:  # The runs are stored, so their callers must not be told that they failed.
            workflows = {}
        with self._lock:
            for run_id in filter(self._is_new, new):
                self._retry_at.pop(run_id, None)
                self._monitors[run_id] = ProgressMonitor()
                self._queue.add(workflows.get(run_id, ""), run_id)
            self._start_queued()

    def _execute_now(self, run_id: str, stored: StoredRun | None) -> Run:
        remaining: float = MAX_WAIT_SECONDS
        try:
            run = self._engine.follow(run_id, stored=stored)
            while (seconds := _seconds_until_due(run)) <= remaining:
                started, changed = monotonic(), Event()
                with self._engine.idle.following(run_id, changed) as interval:
                    changed.wait(min(seconds, interval(self._poll_seconds)))
                remaining -= min(seconds, monotonic() - started)
                run = self._engine.follow(run_id)
            return run
        except Stopped:  # This process is shutting down, and another will continue the run.
            return self._engine.run(run_id)
        except Unavailable:
            self._retry_later(run_id, RETRY_SECONDS)
            raise

    def _wait_for_worker(self, run_id: str) -> Run | None:
        """Return None if the last worker goes away first."""
        deadline, changed, is_submitted = monotonic() + MAX_WAIT_SECONDS, Event(), False
        with self._engine.idle.following(run_id, changed) as interval:
            while self._cluster.has_workers():
                changed.clear()
                run = self._engine.run(run_id, whole=False)
                seconds = _seconds_until_due(run)
                if (run.status != "running" or run.is_test) and monotonic() + seconds > deadline:
                    return self._engine.run(run_id) if has_summaries(run) else run
                if seconds <= 0 or not is_submitted:
                    self.submit(run_id)
                    is_submitted = True
                changed.wait(min(interval(self._poll_seconds), seconds if seconds > 0 else inf))
        return None

    def _on_remote_steps(self, run_id: str, steps: list[Any] | None) -> None:
        """Record the steps that another process is running. None means that it has released the run."""
        self._engine.live_steps.note_elsewhere(run_id, [StepRecord.model_validate(step) for step in steps or ()])
        if steps is None:
            self._engine.idle.wake({run_id})

    def _poll(self) -> None:
        if not self._draining.is_set():
            # A run that could not even be claimed still looks owned by its starter, so retries are added by hand.
            self.queue_locally([*self._runnable(), *self._retry_at.copy()])

    def _runnable(self) -> list[str]:
        """Every worker queues all of these, so an idle worker takes what is waiting in a busy one."""
        found = self._engine.unfinished()
        if self._cluster.has_workers() and not self._cluster.is_worker:
            with self._db.read() as connection:  # A server keeps only its own runs, which no worker may take.
                return list(runs.held_by(connection, self._engine.owners.name).intersection(found)) if found else []
        found += self._engine.due()
        if self._cluster.is_shared:
            found += self._db.query(runs.unclaimed, now() - UNCLAIMED_TIMEOUT)
        return found

    def _is_new(self, run_id: str) -> bool:
        return run_id not in self._monitors and self._retry_at.get(run_id, 0) <= monotonic()

    def _start_queued(self) -> None:
        while not self._is_closed and (found := self._queue.next()):
            self._threads.submit(self._execute, *found)

    def _execute(self, workflow: str, run_id: str) -> None:
        try:
            if not self._draining.is_set():
                self._engine.execute(run_id, self._monitors[run_id])
        except RecoveryDeferred:
            self._retry_later(run_id, DEFER_SECONDS)
        except (Stopped, AlreadyRunning, NotFound):
            pass
        except Exception:
            log.exception("Run %s was left unfinished, and will be tried again", run_id)
            self._retry_later(run_id, RETRY_SECONDS)
        finally:
            with self._lock:
                del self._monitors[run_id]
                self._queue.done(workflow)
                self._start_queued()

    def _retry_later(self, run_id: str, seconds: float) -> None:
        with self._lock:
            self._retry_at[run_id] = monotonic() + seconds


def _seconds_until_due(run: Run) -> float:
    return (run.wake_at - now()).total_seconds() if run.status == "waiting" and run.wake_at else inf
