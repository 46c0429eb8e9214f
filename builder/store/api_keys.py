"""Stores hashes of published workflows' API keys, and the files that were uploaded with those keys."""

from datetime import datetime, timedelta

from sqlalchemy import Column, Connection, ForeignKey, LargeBinary, String, Table, bindparam, select

from builder.store.base import UtcDateTime, metadata, new_id, now
from builder.store.users import digest
from builder.store.workflows import workflows
from contract import limits
from contract.publishing import KeyInfo

api_keys = Table(
    "api_keys",
    metadata,
    Column("id", String, primary_key=True),
    Column("digest", String, nullable=False, unique=True),
    Column("workflow_id", ForeignKey(workflows.c.id), nullable=False, index=True),
    Column("ends_with", String, nullable=False),
    Column("at", UtcDateTime, nullable=False, default=now),
)
uploads = Table(
    "uploads",
    metadata,
    Column("id", String, primary_key=True),
    Column("workflow_id", ForeignKey(workflows.c.id), nullable=False),
    Column("name", String, nullable=False),
    Column("at", UtcDateTime, nullable=False, default=now, index=True),
    Column("content", LargeBinary, nullable=False),
)

_FIND = select(api_keys).where(api_keys.c.digest == bindparam("digest"))


def add(connection: Connection, workflow_id: str, key: str) -> None:
    row = {"id": new_id("key"), "digest": digest(key), "workflow_id": workflow_id, "ends_with": key[-4:]}
    connection.execute(api_keys.insert(), row)


def every(connection: Connection, workflow_id: str) -> list[KeyInfo]:
    rows = connection.execute(select(api_keys).where(api_keys.c.workflow_id == workflow_id).order_by(api_keys.c.at))
    return [KeyInfo(id=row.id, ends_with=row.ends_with, made_at=row.at) for row in rows]


def remove(connection: Connection, workflow_id: str, key_id: str) -> str | None:
    """Return the key's last characters, or None if there was no such key."""
    delete = api_keys.delete().where(api_keys.c.workflow_id == workflow_id, api_keys.c.id == key_id)
    return connection.scalars(delete.returning(api_keys.c.ends_with)).first()


def find(connection: Connection, key: str) -> tuple[str, str] | None:
    """Return the ids of the key and of its workflow."""
    row = connection.execute(_FIND, {"digest": digest(key)}).first()
    return (row.id, row.workflow_id) if row else None


def add_upload(connection: Connection, workflow_id: str, name: str, content: bytes) -> str:
    connection.execute(uploads.delete().where(uploads.c.at < oldest_upload_kept()))
    upload_id = new_id("file")
    row = {"id": upload_id, "workflow_id": workflow_id, "name": name, "content": content}
    connection.execute(uploads.insert(), row)
    return upload_id


def upload(connection: Connection, workflow_id: str, upload_id: str) -> tuple[str, bytes] | None:
    query = select(uploads).where(uploads.c.id == upload_id, uploads.c.workflow_id == workflow_id)
    row = connection.execute(query.where(uploads.c.at >= oldest_upload_kept())).first()
    return (row.name, row.content) if row else None


def oldest_upload_kept() -> datetime:
    return now() - timedelta(hours=limits.UPLOAD_KEPT_HOURS)
