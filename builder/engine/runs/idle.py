"""Polls the queued and waiting runs that callers are following, with one query for all of them.

If each caller in a burst polled for itself, the polling would leave no CPU time for the runs.
"""

from collections.abc import Callable, Iterator, Set
from contextlib import contextmanager
from threading import Event

from builder.periodic import PeriodicThread
from builder.store import backlog
from builder.store.database import Database

POLL_SECONDS = 0.1
IDLE_POLL_SECONDS = 10  # After this, a caller checks its run even if no change was seen.


class IdleRunPoller:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._followed: dict[Event, str] = {}
        self._tokens: dict[str, int] = {}
        self._poller = PeriodicThread("idle runs", POLL_SECONDS, self._poll)

    @contextmanager
    def following(self, run_id: str, changed: Event) -> Iterator[Callable[[float], float]]:
        """Set `changed` when the run changes. Yields a function that lengthens a poll interval while it is idle."""
        self._followed[changed] = run_id
        self._poller.start()
        try:
            yield lambda usual: IDLE_POLL_SECONDS if run_id in self._tokens else usual
        finally:
            del self._followed[changed]

    def wake(self, run_ids: Set[str]) -> None:
        for changed, run_id in self._followed.copy().items():
            if run_id in run_ids:
                changed.set()

    def close(self) -> None:
        self._poller.close()

    def _poll(self) -> None:
        before, tokens = self._tokens, {}
        if followed := list(self._followed.copy().values()):
            tokens = self._db.query(backlog.idle, followed)
        self._tokens = tokens
        self.wake({run_id for run_id, _ in tokens.items() ^ before.items()})
