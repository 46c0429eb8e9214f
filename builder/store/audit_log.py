"""Stores the audit log. Database triggers refuse every change but an insert."""

from contextvars import ContextVar

from sqlalchemy import Connection, func, select

from builder.store.tables import audit_details, audit_log
from contract.access import LOCAL, AuditEntry, AuditKind

current_actor: ContextVar[str] = ContextVar("current_actor", default=LOCAL)
"""The user on whose behalf this thread is working."""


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


def entries(connection: Connection, before: int | None = None, limit: int | None = None) -> list[AuditEntry]:
    """Return the entries, newest first."""
    details = select(audit_details.c.text).filter_by(number=audit_log.c.number).scalar_subquery()
    text = (audit_log.c.text + func.coalesce(details, "")).label("text")
    query = select(*(text if column.name == "text" else column for column in audit_log.c))
    query = query.order_by(audit_log.c.number.desc()).limit(limit)
    if before:
        query = query.where(audit_log.c.number < before)
    return [AuditEntry(**row) for row in connection.execute(query).mappings()]
