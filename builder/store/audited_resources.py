"""Records which resources a person has marked as audited. Changing a resource must clear its mark."""

from sqlalchemy import Column, Connection, String, Table, select

from builder.store.base import UtcDateTime, metadata, now
from contract.workspace import ResourceKind

audits = Table(
    "audits",
    metadata,
    Column("kind", String, primary_key=True),
    Column("name", String, primary_key=True),
    Column("actor", String, nullable=False),
    Column("at", UtcDateTime, nullable=False, default=now),
)


def marked(connection: Connection, kind: ResourceKind) -> set[str]:
    return set(connection.scalars(select(audits.c.name).where(audits.c.kind == kind)))


def mark(connection: Connection, kind: ResourceKind, name: str, actor: str) -> None:
    forget(connection, kind, name)
    connection.execute(audits.insert(), {"kind": kind, "name": name, "actor": actor})


def forget(connection: Connection, kind: ResourceKind, name: str) -> None:
    connection.execute(audits.delete().where(audits.c.kind == kind, audits.c.name == name))
