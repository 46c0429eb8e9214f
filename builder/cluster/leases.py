"""Fences off stalled processes with leases in PostgreSQL.

Procrastinate's heartbeats cannot do this. Servers and commands own work too, as does a worker that is shutting down,
and a late heartbeat brings a worker back, whereas an expired lease must stay expired.
"""

import logging
from contextlib import suppress
from datetime import timedelta
from threading import Lock
from time import monotonic

from sqlalchemy import Connection, bindparam, func, select

from builder.cluster.connection import AutocommitConnection
from builder.cluster.owners import FileLockRegistry
from builder.periodic import PeriodicThread
from builder.store.base import new_id
from builder.store.tables import leases
from contract.errors import Unavailable

RENEWALS_PER_LEASE = 5
_NOW = func.timezone("UTC", func.clock_timestamp())  # The database's clock; now() stands still in a transaction.
_IS_LIVE = (leases.c.owner == bindparam("name")) & (leases.c.until > _NOW)
_LIVE = select(leases.c.owner).where(_IS_LIVE)

log = logging.getLogger(__name__)


class LeaseRegistry:
    """A process whose lease has expired continues under a new name, so it cannot commit its earlier work.

    It also holds a file lock, so that a process with the same data folder notices its death at once.
    """

    def __init__(self, url: str, locks: FileLockRegistry, seconds: float) -> None:
        self._locks, self._seconds = locks, seconds
        # Renewals have their own connection, so that they never wait behind queries.
        self._queries, self._renewals = AutocommitConnection(url), AutocommitConnection(url)
        self.name, self._valid_until = "", 0.0
        self._lock = Lock()
        self._renewer = PeriodicThread("lease", seconds / RENEWALS_PER_LEASE, self.renew)

    def register(self) -> str:
        if monotonic() >= self._valid_until:
            self.renew()
        self._renewer.start()
        return self.name

    def renew(self) -> None:
        with self._lock, self._renewals.open() as connection:
            asked_at, until = monotonic(), _NOW + timedelta(seconds=self._seconds)
            if not connection.execute(
                leases.update().where(_IS_LIVE).values(until=until), {"name": self.name}
            ).rowcount:
                if self.name:
                    log.warning("This process's lease ran out. Its runs and turns go to whoever takes them next.")
                name = f"{self._locks.register()}/{new_id('lease')}"
                connection.execute(leases.delete().where(leases.c.until <= _NOW))
                connection.execute(leases.insert().values(owner=name, until=until))
                self.name = name
            self._valid_until = asked_at + self._seconds

    def is_gone(self, owner: str | None) -> bool:
        if owner is None:
            return True
        with self._queries.open() as connection:
            if self._locks.has_died(owner.partition("/")[0]):
                leases.remove(connection, owner=owner)
            return not self.may_commit(connection, owner)

    def may_commit(self, connection: Connection, owner: str) -> bool:
        return connection.scalar(_LIVE, {"name": owner}) is not None

    def close(self) -> None:
        is_held = self._renewer.has_started and not self._renewer.closed.is_set()
        self._renewer.close()
        if is_held:
            with suppress(Unavailable), self._queries.open() as connection:
                leases.remove(connection, owner=self.name)
        self._queries.close()
        self._renewals.close()
        self._locks.close()
