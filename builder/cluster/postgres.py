"""Coordinates servers and workers through PostgreSQL: jobs by Procrastinate, and messages by NOTIFY."""

import logging
from collections.abc import Callable, Sequence
from contextlib import suppress
from time import monotonic
from typing import Any

from sqlalchemy import Connection

from builder.cluster.job_queue import JobQueue
from builder.cluster.owners import OwnerRegistry
from builder.cluster.pubsub import PubSub
from builder.store import tables, turn_claims
from builder.store.turn_claims import Claim
from contract.errors import Unavailable

WORKER_CHECK_SECONDS = 0.5

log = logging.getLogger(__name__)


class PostgresCluster:
    is_shared = True

    def __init__(self, url: str, owners: OwnerRegistry, lease_seconds: float) -> None:
        self._owners, self._jobs, self._pubsub = owners, JobQueue(url, lease_seconds), PubSub(url)
        self.is_worker = self._has_started = self._has_workers = False
        self._next_check = 0.0

    def start(self) -> None:
        self._pubsub.listen()
        self._has_started = True

    def close(self) -> None:
        self._jobs.close()
        self._pubsub.close()

    def has_workers(self) -> bool:
        if self._has_started and monotonic() >= self._next_check:
            self._next_check = monotonic() + WORKER_CHECK_SECONDS
            with suppress(Unavailable):
                had_workers, self._has_workers = self._has_workers, self._jobs.has_workers()
                if had_workers and not self._has_workers and not self.is_worker:
                    log.warning("No worker is running any more, so this server does the work itself.")
        return self._has_workers

    def enqueue(self, queue: str, ids: Sequence[str]) -> bool:
        if not self.has_workers():
            return False
        if ids:
            with suppress(Unavailable):  # The next poll of the rows finds them again.
                self._jobs.defer(queue, ids)
        return True

    def publish(self, topic: str, key: str, body: object) -> None:
        self._pubsub.publish(topic, key, body)

    def subscribe(
        self, topic: str, handler: Callable[[str, Any], None], on_connect: Callable[[], None] | None = None
    ) -> None:
        self._pubsub.subscribe(topic, handler, on_connect)

    def claim_turn(self, connection: Connection, session_id: str, turn: int) -> None:
        tables.turn_claims.put(connection, session_id=session_id, owner=self._owners.register(), turn=turn)

    def holds_turn(self, connection: Connection, session_id: str, claim: Claim) -> bool:
        return turn_claims.find(connection, session_id) == claim and self._owners.may_commit(connection, claim.owner)

    def turn_owner(self, connection: Connection, session_id: str) -> str | None:
        claim = turn_claims.find(connection, session_id)
        return claim.owner if claim else None
