"""Counts recent attempts across all processes, for rate limits and for crash loops."""

from collections.abc import Collection, Mapping
from datetime import datetime
from math import ceil

from sqlalchemy import Connection, func, select

from builder.store.base import digest, now
from builder.store.tables import tries

SCOPE = "tries"  # Pass this to `Database.write` when only this table is changed.


def take(connection: Connection, limits: Mapping[str, int], until: datetime) -> int:
    """Count an attempt for each key and return 0. If any key is at its limit, return the seconds to wait instead."""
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
    tries.add(connection, digest=digest(key), until=until)


def count(connection: Connection, key: str) -> int:
    return connection.scalar(select(func.count()).where(tries.c.digest == digest(key), tries.c.until > now())) or 0


def clear(connection: Connection, key: str) -> None:
    tries.remove(connection, digest=digest(key))


def forgive(connection: Connection, keys: Collection[str], until: datetime) -> None:
    connection.execute(tries.delete().where(tries.c.digest.in_([*map(digest, keys)]), tries.c.until == until))
