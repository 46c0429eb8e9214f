from sqlalchemy import Connection

from builder.store import workflows


def audit(connection: Connection, workflow_id: str, text: str, content_hash: str | None = None) -> None:
    """Raises NotFound for an unknown or removed workflow, which undoes the change."""
    workflows.head(connection, workflow_id)
    workflows.audit(connection, workflow_id, "publish", text, hash=content_hash)
