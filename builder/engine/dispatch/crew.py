"""The workers of a PostgreSQL database, as those who send them work see them."""

import logging
from collections.abc import Collection
from contextlib import suppress
from threading import Lock
from time import monotonic
from typing import TYPE_CHECKING

from builder.cluster.leases import LeaseRegistry
from contract.errors import Unavailable

if TYPE_CHECKING:
    from builder.store.jobs import Jobs, Kind

LOOK_SECONDS = 0.5

log = logging.getLogger(__name__)


class Crew:
    def __init__(self, url: str, leases: LeaseRegistry) -> None:
        self._url, self._leases = url, leases
        self._jobs: Jobs | None = None
        self._is_in_use = self.is_joined = False
        self._was_there, self._look_at = False, 0.0
        self._lock = Lock()

    def use(self) -> None:
        """Until this is called, as by a command that does its own work, there is no crew."""
        self._is_in_use = True

    def join(self) -> None:
        self._leases.take_jobs(True)
        self.is_joined, self._look_at = True, 0.0

    def leave(self) -> None:
        with suppress(Unavailable):
            self._leases.take_jobs(False)

    def is_there(self) -> bool:
        if self._is_in_use and monotonic() >= self._look_at:
            self._look_at = monotonic() + LOOK_SECONDS
            with suppress(Unavailable):
                is_there = any(not self._leases.is_gone(worker) for worker in self._leases.workers())
                if self._was_there and not is_there and not self.is_joined:
                    log.warning("No worker is running any more, so this server does the work itself.")
                self._was_there = is_there
        return self._was_there

    def send(self, kind: "Kind", ids: Collection[str]) -> bool:
        """False if there is no worker, and the work is the caller's to do."""
        if not self.is_there():
            return False
        if ids:
            with suppress(Unavailable):  # the next sweep sends them again
                self.jobs().add(kind, ids)
        return True

    def jobs(self) -> "Jobs":
        from builder.store.jobs import Jobs

        with self._lock:
            self._jobs = self._jobs or Jobs(self._url)
            return self._jobs

    def close(self) -> None:
        if self._jobs:
            self._jobs.close()
