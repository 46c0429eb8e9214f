"""Stores the audit log. Database triggers refuse every change but an insert."""

from contextvars import ContextVar

from sqlalchemy import Column, Connection, Integer, String, Table, Text, func, select

from builder.store.base import UtcDateTime, metadata, now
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
audit_details = Table(  # The end of an entry's text, if it holds a run's data, which is erased with its workflow.
    "audit_details",
    metadata,
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("workflow_id", String, nullable=False),
    Column("text", Text, nullable=False),
)


def record(
    connection: Connection,
    kind: AuditKind,
    subject: str,
    text: str,
    *,
    actor: str | None = None,
    hash: str | None = None,
) -> int:
    """Return the entry's number. Pass the connection that makes the change, so that both commit together."""
    row = {"actor": actor or current_actor.get(), "kind": kind, "subject": subject, "text": text, "hash": hash}
    return int(connection.execute(audit_log.insert().returning(audit_log.c.number), row).scalar_one())


def add_details(connection: Connection, number: int, workflow_id: str, text: str) -> None:
    connection.execute(audit_details.insert(), {"number": number, "workflow_id": workflow_id, "text": text})


def has(connection: Connection, kind: AuditKind, text: str) -> bool:
    return bool(connection.scalar(select(select(audit_log).filter_by(kind=kind, text=text).exists())))


def entries(connection: Connection, before: int | None = None, limit: int | None = None) -> list[AuditEntry]:
    """Return the entries, newest first."""
    details = select(audit_details.c.text).filter_by(number=audit_log.c.number).scalar_subquery()
    text = (audit_log.c.text + func.coalesce(details, "")).label("text")
    query = select(*(text if column.name == "text" else column for column in audit_log.c))
    query = query.order_by(audit_log.c.number.desc()).limit(limit)
    if before:
        query = query.where(audit_log.c.number < before)
    return [AuditEntry(**row) for row in connection.execute(query).mappings()]
