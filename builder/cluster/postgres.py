"""Coordinates servers and workers through PostgreSQL: jobs by Procrastinate, and messages by NOTIFY."""

import logging
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from time import monotonic
from typing import TYPE_CHECKING

from sqlalchemy import Connection, text

from builder.cluster import Cluster, MessageHandler
from builder.cluster.connection import AutocommitConnection
from builder.cluster.owners import OwnerRegistry
from builder.cluster.pubsub import PubSub
from builder.store import tables, turn_claims
from builder.store.turn_claims import Claim
from contract.errors import Unavailable

if TYPE_CHECKING:
    import procrastinate

WORKER_CHECK_SECONDS = 0.5
WORKER_APPLICATION_NAME = "sayflow worker"
_CONNECTED = text(f"""
    SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND application_name = '{WORKER_APPLICATION_NAME}'
""")
_BEATING = text("SELECT 1 FROM procrastinate_workers WHERE last_heartbeat > now() - make_interval(secs => :seconds)")

log = logging.getLogger(__name__)


class PostgresCluster(Cluster):
    is_shared = True

    def __init__(self, url: str, owners: OwnerRegistry, lease_seconds: float) -> None:
        super().__init__(owners)
        self._jobs, self._pubsub, self._lease_seconds = AutocommitConnection(url), PubSub(url), lease_seconds
        self._has_started = self._has_workers = False
        self._next_check = 0.0

    def start(self) -> None:
        self._pubsub.listen()
        self._has_started = True

    def close(self) -> None:
        self._jobs.close()
        self._pubsub.close()

    def has_workers(self) -> bool:
        """A killed worker loses its connections at once, and a frozen or unreachable one misses its heartbeats."""
        if self._has_started and monotonic() >= self._next_check:
            self._next_check = monotonic() + WORKER_CHECK_SECONDS
            with suppress(Unavailable), self._jobs.open() as connection:
                # The order matters: Procrastinate's tables do not exist until the first worker starts.
                found = connection.scalar(_CONNECTED) and connection.scalar(_BEATING, {"seconds": self._lease_seconds})
                had_workers, self._has_workers = self._has_workers, bool(found)
                if had_workers and not self._has_workers and not self.is_worker:
                    log.warning("No worker is running any more, so this server does the work itself.")
        return self._has_workers

    def enqueue(self, queue: str, ids: Sequence[str]) -> bool:
        """A job holds only an id. If one is waiting already, the workers are busy, so the rest of the ids can wait."""
        if (has_workers := self.has_workers()) and ids:
            from procrastinate.exceptions import AlreadyEnqueued, ConnectorException

            # The next poll of the rows finds what is not sent.
            with suppress(Unavailable, AlreadyEnqueued, ConnectorException), self._jobs.open() as connection:
                driver = connection.connection.driver_connection
                for id in ids:
                    _procrastinate().configure_task(queue, queue=queue, queueing_lock=id, connection=driver).defer(
                        id=id
                    )
        return has_workers

    def publish(self, topic: str, key: str, body: object) -> None:
        self._pubsub.publish(topic, key, body)

    def subscribe(self, topic: str, handler: MessageHandler, on_connect: Callable[[], None] | None = None) -> None:
        self._pubsub.subscribe(topic, handler, on_connect)

    def claim_turn(self, connection: Connection, session_id: str, turn: int) -> None:
        tables.turn_claims.put(connection, session_id=session_id, owner=self.owners.register(), turn=turn)

    def holds_turn(self, connection: Connection, session_id: str, claim: Claim) -> bool:
        return turn_claims.find(connection, session_id) == claim and self.owners.may_commit(connection, claim.owner)

    def turn_owner(self, connection: Connection, session_id: str) -> str | None:
        claim = turn_claims.find(connection, session_id)
        return claim.owner if claim else None


@cache
def _procrastinate() -> "procrastinate.App":
    import procrastinate

    return procrastinate.App(connector=procrastinate.SyncPsycopgConnector())
