"""Stores the audit log. Database triggers refuse every change but an insert."""

from contextvars import ContextVar

from sqlalchemy import Column, Connection, Integer, String, Table, Text, select

from builder.store.schema import UtcDateTime, metadata, now
from contract.access import LOCAL, AuditEntry, AuditKind

current_actor: ContextVar[str] = ContextVar("current_actor", default=LOCAL)
"""The user on whose behalf this thread is working."""

audit_log = Table(
    "audit_log",
    metadata,
    Column("number", Integer, primary_key=True),
    Column("at", UtcDateTime, nullable=False, default=now),
    Column("actor", String, nullable=False),
    Column("kind", String, nullable=False),
    Column("subject", String, nullable=False),
    Column("text", Text, nullable=False),
    Column("hash", String),
)


def record(
    connection: Connection,
    kind: AuditKind,
    subject: str,
    text: str,
    *,
    actor: str | None = None,
    hash: str | None = None,
) -> None:
    """Pass the connection that makes the change, so that the change and its entry commit together."""
    row = {"actor": actor or current_actor.get(), "kind": kind, "subject": subject, "text": text, "hash": hash}
    connection.execute(audit_log.insert(), row)


def has(connection: Connection, kind: AuditKind, text: str) -> bool:
    return bool(connection.scalar(select(select(audit_log).filter_by(kind=kind, text=text).exists())))


def entries(connection: Connection, before: int | None = None, limit: int | None = None) -> list[AuditEntry]:
    """Return the entries, newest first."""
    query = select(audit_log).order_by(audit_log.c.number.desc()).limit(limit)
    if before:
        query = query.where(audit_log.c.number < before)
    return [AuditEntry(**row) for row in connection.execute(query).mappings()]
