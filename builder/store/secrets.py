"""Stores secrets as ciphertext. The key is not in the database."""

from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Column, Connection, LargeBinary, String, Table, select

from builder.store import audit_log
from builder.store.base import UtcDateTime, metadata, now

secrets = Table(
    "secrets",
    metadata,
    Column("name", String, primary_key=True),
    Column("sealed", LargeBinary, nullable=False),
    Column("address", String),
    Column("at", UtcDateTime, nullable=False, default=now),
)

_EVERY = select(secrets).order_by(secrets.c.name)


class EncryptedSecret(NamedTuple):
    name: str
    sealed: bytes
    address: str | None
    at: datetime


def every(connection: Connection) -> dict[str, EncryptedSecret]:
    return {row.name: EncryptedSecret(*row) for row in connection.execute(_EVERY)}


def put(connection: Connection, name: str, sealed: bytes, address: str | None) -> None:
    replaced = _delete(connection, name)
    connection.execute(secrets.insert(), {"name": name, "sealed": sealed, "address": address})
    audit_log.record(connection, "secret", name, "Replaced the secret" if replaced else "Added the secret")


def remove(connection: Connection, name: str) -> bool:
    if removed := _delete(connection, name):
        audit_log.record(connection, "secret", name, "Removed the secret")
    return removed


def _delete(connection: Connection, name: str) -> bool:
    return connection.execute(secrets.delete().where(secrets.c.name == name)).rowcount > 0
