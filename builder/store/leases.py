"""Stores leases on PostgreSQL, timed by the database's clock. An expired lease is never renewed."""

from datetime import timedelta

from sqlalchemy import Boolean, Column, Connection, String, Table, bindparam, func, select

from builder.store.base import TRANSIENT, UtcDateTime, metadata

leases = Table(
    "leases",
    metadata,
    Column("owner", String, primary_key=True),
    Column("until", UtcDateTime, nullable=False),
    Column("takes_jobs", Boolean, nullable=False, default=False),  # Unused: Procrastinate tracks the workers.
    info=TRANSIENT,
)

_NOW = func.timezone("UTC", func.clock_timestamp())  # now() does not advance within a transaction.
_IS_LIVE = select(leases.c.owner).where(leases.c.owner == bindparam("owner"), leases.c.until > _NOW)


def acquire(connection: Connection, owner: str, length: timedelta) -> None:
    connection.execute(leases.delete().where(leases.c.until <= _NOW))
    connection.execute(leases.insert().values(owner=owner, until=_NOW + length))


def renew(connection: Connection, owner: str, length: timedelta) -> bool:
    live = leases.update().where(leases.c.owner == owner, leases.c.until > _NOW)
    return connection.execute(live.values(until=_NOW + length)).rowcount == 1


def release(connection: Connection, owner: str) -> None:
    connection.execute(leases.delete().where(leases.c.owner == owner))


def is_live(connection: Connection, owner: str) -> bool:
    return connection.scalar(_IS_LIVE, {"owner": owner}) is not None
