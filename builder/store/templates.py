"""The user's own templates: copies of a workflow, as it was when saved."""

from sqlalchemy import Column, Connection, String, Table, Text, select

from builder.store.schema import Moment, from_text, metadata, new_id, now, to_text
from contract.workflow.model import Workflow

templates = Table(
    "templates",
    metadata,
    Column("id", String, primary_key=True),
    Column("content", Text, nullable=False),
    Column("actor", String, nullable=False),
    Column("at", Moment, nullable=False, default=now),
)


def every(connection: Connection) -> dict[str, Workflow]:
    """Newest first."""
    rows = connection.execute(select(templates).order_by(templates.c.at.desc()))
    return {row.id: from_text(Workflow, row.content) for row in rows}


def find(connection: Connection, template_id: str) -> Workflow | None:
    content = connection.scalar(select(templates.c.content).where(templates.c.id == template_id))
    return from_text(Workflow, content) if content else None


def add(connection: Connection, workflow: Workflow, actor: str) -> None:
    connection.execute(templates.insert(), {"id": new_id("tpl"), "content": to_text(workflow), "actor": actor})


def replace(connection: Connection, template_id: str, workflow: Workflow) -> None:
    connection.execute(templates.update().where(templates.c.id == template_id), {"content": to_text(workflow)})


def remove(connection: Connection, template_id: str) -> None:
    connection.execute(templates.delete().where(templates.c.id == template_id))
