"""Who drives runs in the background. A run's rows say all that it needs, so a dispatch keeps nothing of its own."""

import logging
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from threading import Event, Lock
from time import monotonic

from builder.engine.engine import Engine
from builder.engine.interruptions import Taken
from builder.ticker import Ticker
from builder.watch import Watch
from contract.errors import NotFound, Stopped, Unavailable
from contract.runs import Run

WORKERS = 16
REST_SECONDS = 10  # before a run that could not be driven is tried again

log = logging.getLogger(__name__)


class Dispatch:
    """Drives runs in threads of this process."""

    tick_seconds = 0.2

    def __init__(self, engine: Engine, draining: Event) -> None:
        self._engine, self._draining = engine, draining
        self._workers = ThreadPoolExecutor(WORKERS, thread_name_prefix="run")
        self._ticker = Ticker("dispatch", self.tick_seconds, self._tick)
        self._watches: dict[str, Watch] = {}
        self._resting: dict[str, float] = {}
        self._lock = Lock()
        self._is_closed = False

    def submit(self, run_id: str) -> None:
        """Have the run driven soon. Asking twice does no harm."""
        with self._lock:
            self._resting.pop(run_id, None)
        self.take(run_id)

    def take(self, run_id: str) -> Future[None] | None:
        """Drive it in a thread of this process, unless one has it already or has just failed with it."""
        with self._lock:
            if run_id in self._watches or self._is_closed or self._resting.get(run_id, 0) > monotonic():
                return None
            self._resting.pop(run_id, None)
            self._watches[run_id] = Watch()
            return self._workers.submit(self._drive, run_id)

    def follow(self, run_id: str, patience: float) -> Run:
        """Have it driven now, and wait until it rests. Its own waits are sat out for `patience` seconds."""
        try:
            return self._engine.follow(run_id, patience)
        except Stopped:  # this process is stopping, and another will go on with it
            return self._engine.run(run_id)
        except Unavailable:
            self._rest(run_id)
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
            for watch in self._watches.values():
                watch.stopped.set()
        self._ticker.close()
        self._workers.shutdown(cancel_futures=True)

    def _tick(self) -> None:
        if not self._draining.is_set():
            self._submit_due()

    def _submit_due(self) -> None:
        with self._lock:
            failed = list(self._resting)  # one that could not even be claimed looks as if its starter had it
        for run_id in self._engine.unfinished() + self._engine.due() + failed:
            self.take(run_id)

    def _drive(self, run_id: str) -> None:
        try:
            with suppress(Stopped, Taken, NotFound):
                if not self._draining.is_set():
                    self._engine.execute(run_id, self._watches[run_id])
        except Exception:
            log.exception("Run %s was left unfinished, and will be tried again", run_id)
            self._rest(run_id)
        finally:
            with self._lock:
                del self._watches[run_id]

    def _rest(self, run_id: str) -> None:
        with self._lock:
            self._resting[run_id] = monotonic() + REST_SECONDS
