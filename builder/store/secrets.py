"""Stores secrets as ciphertext. The key is not in the database."""

from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Connection

from builder.store import audit_log
from builder.store.tables import secrets


class EncryptedSecret(NamedTuple):
    name: str
    sealed: bytes
    address: str | None
    at: datetime


def every(connection: Connection) -> dict[str, EncryptedSecret]:
    return {row.name: EncryptedSecret(**row._asdict()) for row in secrets.every(connection, "name")}


def put(connection: Connection, name: str, sealed: bytes, address: str | None) -> None:
    replaced = secrets.put(connection, name=name, sealed=sealed, address=address)
    audit_log.record(connection, "secret", name, "Replaced the secret" if replaced else "Added the secret")


def remove(connection: Connection, name: str) -> bool:
    if removed := secrets.remove(connection, name=name):
        audit_log.record(connection, "secret", name, "Removed the secret")
    return removed
