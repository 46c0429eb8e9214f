"""Leases on PostgreSQL, by the database's clock. One that has run out is never renewed."""

from datetime import timedelta

from sqlalchemy import Boolean, Column, Connection, String, Table, bindparam, func, select

from builder.store.schema import TRANSIENT, UtcDateTime, metadata

leases = Table(
    "leases",
    metadata,
    Column("owner", String, primary_key=True),
    Column("until", UtcDateTime, nullable=False),
    Column("takes_jobs", Boolean, nullable=False),
    info=TRANSIENT,
)

_NOW = func.timezone("UTC", func.clock_timestamp())  # now() would stand still in a transaction
_LIVE = select(leases.c.owner).where(leases.c.until > _NOW)
_IS_LIVE = _LIVE.where(leases.c.owner == bindparam("owner"))


def take(connection: Connection, owner: str, length: timedelta, takes_jobs: bool) -> None:
    connection.execute(leases.delete().where(leases.c.until <= _NOW))
    connection.execute(leases.insert().values(owner=owner, until=_NOW + length, takes_jobs=takes_jobs))


def renew(connection: Connection, owner: str, length: timedelta, takes_jobs: bool) -> bool:
    live = leases.update().where(leases.c.owner == owner, leases.c.until > _NOW)
    return connection.execute(live.values(until=_NOW + length, takes_jobs=takes_jobs)).rowcount == 1


def end(connection: Connection, owner: str) -> None:
    connection.execute(leases.delete().where(leases.c.owner == owner))


def is_live(connection: Connection, owner: str) -> bool:
    return connection.scalar(_IS_LIVE, {"owner": owner}) is not None


def workers(connection: Connection) -> list[str]:
    return list(connection.scalars(_LIVE.where(leases.c.takes_jobs)))
