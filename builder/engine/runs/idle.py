"""Watches the runs that callers follow while they are queued or waiting, with one query for all.

Were each of a burst of callers to look for itself, the looking would leave no processor time for the runs.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Event

from builder.periodic import PeriodicThread
from builder.store import backlog
from builder.store.database import Database

LOOK_SECONDS = 0.1
QUIET_SECONDS = 10  # after which a caller looks for itself all the same


class IdleRunPoller:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._followed: dict[Event, str] = {}
        self._tokens: dict[str, int] = {}
        self._ticker = PeriodicThread("idle runs", LOOK_SECONDS, self._look)

    @contextmanager
    def following(self, run_id: str, changed: Event) -> Iterator[Callable[[float], float]]:
        """Gives how long to wait for `changed` before the next look: the usual pause, or longer if the run is idle."""
        self._followed[changed] = run_id
        self._ticker.start()
        try:
            yield lambda usual: QUIET_SECONDS if run_id in self._tokens else usual
        finally:
            del self._followed[changed]

    def close(self) -> None:
        self._ticker.close()

    def _look(self) -> None:
        before, tokens = self._tokens, {}
        if followed := list(self._followed.copy().values()):
            with self._db.read() as connection:
                tokens = backlog.idle(connection, followed)
        self._tokens = tokens
        for changed, run_id in self._followed.copy().items():
            if tokens.get(run_id) != before.get(run_id):
                changed.set()
