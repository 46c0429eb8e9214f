"""Owners on several machines: each holds a lease in PostgreSQL, and renews it while it lives."""

import logging
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from threading import Lock
from time import monotonic

from sqlalchemy import Connection

from builder.cluster.connection import AutocommitConnection
from builder.cluster.owners import FileLockRegistry
from builder.periodic import PeriodicThread
from builder.store import leases
from builder.store.schema import new_id
from contract.errors import Unavailable

BEATS_A_LEASE = 5

log = logging.getLogger(__name__)


class LeaseRegistry:
    """A process whose lease has run out goes on under a new name, so what it held under the old one stays lost.

    It also holds a file lock, so that a process with the same data folder need not wait for the lease of a dead one.
    """

    def __init__(self, url: str, folder: Path, seconds: float) -> None:
        self._seconds = seconds
        self._line, self._own_line = (
            AutocommitConnection(url),
            AutocommitConnection(url),
        )
        self._files = FileLockRegistry(folder)
        self.name = ""
        self._sure_until = 0.0
        self._takes_jobs = False
        self._guard = Lock()
        self._heart = PeriodicThread("lease", seconds / BEATS_A_LEASE, self._beat)

    def register(self) -> str:
        with self._guard:
            if monotonic() >= self._sure_until:
                self._renew()
            self._heart.start()
            return self.name

    def is_gone(self, owner: str | None) -> bool:
        if owner is None:
            return True
        with self._line.open() as connection:
            if self._files.has_died(owner.partition("/")[0]):
                leases.end(connection, owner)
            return not leases.is_live(connection, owner)

    def may_commit(self, connection: Connection, owner: str) -> bool:
        return leases.is_live(connection, owner)

    def take_jobs(self, takes_jobs: bool) -> None:
        """Tell the others whether this process is a worker."""
        self._takes_jobs, self._sure_until = takes_jobs, 0.0
        self.register()

    def workers(self) -> list[str]:
        with self._line.open() as connection:
            return leases.workers(connection)

    def close(self) -> None:
        is_held = self._heart.has_started and not self._heart.closed.is_set()
        self._heart.close()
        if is_held:
            with suppress(Unavailable), self._line.open() as connection:
                leases.end(connection, self.name)
        self._line.close()
        self._own_line.close()
        self._files.close()

    def _beat(self) -> None:
        with self._guard:
            self._renew()

    def _renew(self) -> None:
        asked_at, length = monotonic(), timedelta(seconds=self._seconds)
        with self._own_line.open() as connection:
            if not leases.renew(connection, self.name, length, self._takes_jobs):
                if self.name:
                    log.warning("This process's lease ran out. Its runs and turns go to whoever takes them next.")
                name = f"{self._files.register()}/{new_id('lease')}"
                leases.take(connection, name, length, self._takes_jobs)
                self.name = name
        self._sure_until = asked_at + self._seconds
