"""Stores compressed bytes once under their hash, and tracks which owners use them."""

from collections.abc import Collection, Mapping

from sqlalchemy import Connection, Select, exists, select, text

from builder.store.tables import blob_uses, blobs
from contract.errors import NotFound

KEPT = ""
"""The owner of blobs that are never removed, such as the values in skills."""


_ADD = text("INSERT INTO blobs (hash, data) VALUES (:hash, :data) ON CONFLICT DO NOTHING")
_USE = text("INSERT INTO blob_uses (hash, owner) VALUES (:hash, :owner) ON CONFLICT DO NOTHING")
_LOCK = text(f"SELECT pg_advisory_xact_lock({0x5AF2}, 0)")


def save(connection: Connection, owner: str, added: Mapping[str, bytes]) -> None:
    """Call this in the transaction that stores the references to the blobs."""
    if not added:
        return
    if connection.dialect.name == "postgresql":  # Two runs that add the same blobs could deadlock.
        connection.execute(_LOCK)
    connection.execute(_ADD, [{"hash": name, "data": data} for name, data in added.items()])
    connection.execute(_USE, [{"hash": name, "owner": owner} for name in added])


def read(connection: Connection, name: str) -> bytes:
    data: bytes | None = blobs.value(connection, "data", hash=name)
    if data is None:
        raise NotFound(f"There is no value {name[:80]}. If it was of an old run, it may have been removed.")
    return data


def is_of_a_session(connection: Connection, name: str) -> bool:
    uses = select(blob_uses).where(blob_uses.c.hash == name, blob_uses.c.owner.startswith("s_", autoescape=True))
    return bool(connection.scalar(select(uses.exists())))


def release(connection: Connection, owners: Collection[str] | Select[str]) -> None:
    """Delete the blobs that only these owners use. The write must be exclusive, so that no blob gains a new user."""
    is_theirs = blob_uses.c.owner.in_(owners)
    is_shared = exists().where(blob_uses.c.hash == blobs.c.hash, ~is_theirs)
    connection.execute(blobs.delete().where(blobs.c.hash.in_(select(blob_uses.c.hash).where(is_theirs)), ~is_shared))
    connection.execute(blob_uses.delete().where(is_theirs))
