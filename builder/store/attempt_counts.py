"""Recent tries at something that is limited, counted across every server."""

from collections.abc import Collection, Mapping
from datetime import datetime
from math import ceil

from sqlalchemy import Column, Connection, Index, String, Table, func, select

from builder.store.schema import TRANSIENT, UtcDateTime, metadata, now
from builder.store.users import digest

SCOPE = "tries"  # for `Database.write`, since nothing else is touched with it

tries = Table(
    "tries",
    metadata,
    Column("digest", String, nullable=False),  # of who tried, which may be a password typed as a name
    Column("until", UtcDateTime, nullable=False, index=True),
    Index(None, "digest", "until"),
    info=TRANSIENT,
)


def take(connection: Connection, limits: Mapping[str, int], until: datetime) -> int:
    """0 if each key has a try left, which then counts until that time; else the seconds until each has."""
    moment, wait = now(), 0
    connection.execute(tries.delete().where(tries.c.until <= moment))
    for key, most in limits.items():
        query = select(func.count(), func.min(tries.c.until)).where(tries.c.digest == digest(key))
        count, first = connection.execute(query).one()
        if count >= most:
            wait = max(wait, ceil((first - moment).total_seconds()))
    if not wait:
        connection.execute(tries.insert(), [{"digest": digest(key), "until": until} for key in limits])
    return wait


def add(connection: Connection, key: str, until: datetime) -> None:
    connection.execute(tries.insert(), {"digest": digest(key), "until": until})


def count(connection: Connection, key: str) -> int:
    return connection.scalar(select(func.count()).where(tries.c.digest == digest(key), tries.c.until > now())) or 0


def clear(connection: Connection, key: str) -> None:
    connection.execute(tries.delete().where(tries.c.digest == digest(key)))


def forgive(connection: Connection, keys: Collection[str], until: datetime) -> None:
    connection.execute(tries.delete().where(tries.c.digest.in_([*map(digest, keys)]), tries.c.until == until))
