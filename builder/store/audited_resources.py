"""Records which resources a person has marked as audited. Changing a resource must clear its mark."""

from sqlalchemy import Connection

from builder.store.tables import audits
from contract.workspace import ResourceKind


def marked(connection: Connection, kind: ResourceKind) -> set[str]:
    return set(audits.values(connection, "name", kind=kind))


def mark(connection: Connection, kind: ResourceKind, name: str, actor: str) -> None:
    audits.put(connection, kind=kind, name=name, actor=actor)


def forget(connection: Connection, kind: ResourceKind, name: str) -> None:
    audits.remove(connection, kind=kind, name=name)
