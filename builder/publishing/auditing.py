from sqlalchemy import Connection

from builder.store import audit_log, workflows


def audit(connection: Connection, workflow_id: str, text: str, content_hash: str | None = None) -> None:
    """Raises NotFound for an unknown workflow, which undoes the change."""
    name = workflows.head(connection, workflow_id).name
    audit_log.record(connection, "publish", name or workflow_id, text, hash=content_hash)
