"""Coordinates the processes that share a database.

The application injects a `Cluster` into the dispatcher and the sessions, or on PostgreSQL a `PostgresCluster`. The
stored rows are the source of truth, so a job or a message may be lost or doubled.
"""

from collections.abc import Callable, Sequence
from typing import Any

from sqlalchemy import Connection

from builder.cluster.owners import FileLockRegistry, OwnerRegistry
from builder.store.database import Database
from builder.store.turn_claims import Claim

MessageHandler = Callable[[str, Any], None]


class Cluster:
    """A cluster of one process. Turns are not claimed: if two processes run the same one, the first to commit wins."""

    is_shared = False  # whether other processes take over work while this one runs
    is_worker = False

    def __init__(self, owners: OwnerRegistry) -> None:
        self.owners = owners

    def start(self) -> None:
        """Start receiving messages and using the workers. A command never calls this, so it does its own work."""

    def close(self) -> None: ...

    def has_workers(self) -> bool:
        return False

    def enqueue(self, queue: str, ids: Sequence[str]) -> bool:
        """Send runs or sessions to the workers. Return False if there are none, so the caller must do the work."""
        return False

    def publish(self, topic: str, key: str, body: object) -> None:
        """Send a message to the other processes, without waiting."""

    def subscribe(self, topic: str, handler: MessageHandler, on_connect: Callable[[], None] | None = None) -> None:
        """Call `handler` with each message's key and body, and `on_connect` whenever some may have been missed."""

    def claim_turn(self, connection: Connection, session_id: str, turn: int) -> None: ...

    def holds_turn(self, connection: Connection, session_id: str, claim: Claim) -> bool:
        """Return whether the claim is still the session's, and its owner's lease has not expired."""
        return True

    def turn_owner(self, connection: Connection, session_id: str) -> str | None:
        return self.owners.name


def registry_for(db: Database, lease_seconds: float) -> OwnerRegistry:
    locks = FileLockRegistry(db.path.with_name("owners"))
    if not db.is_shared:
        return locks
    from builder.cluster.leases import LeaseRegistry

    return LeaseRegistry(db.url, locks, lease_seconds)


def cluster_for(db: Database, owners: OwnerRegistry, lease_seconds: float) -> Cluster:
    if not db.is_shared:
        return Cluster(owners)
    from builder.cluster.postgres import PostgresCluster

    return PostgresCluster(db.url, owners, lease_seconds)
