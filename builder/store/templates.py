"""Stores users' own templates, each a copy of a workflow as it was when saved."""

from sqlalchemy import Column, Connection, String, Table, Text, select

from builder.store import blobs
from builder.store.base import UtcDateTime, metadata, new_id, now
from builder.store.values import load_document, save_document
from contract.workflow.definition import Workflow

templates = Table(
    "templates",
    metadata,
    Column("id", String, primary_key=True),
    Column("content", Text, nullable=False),
    Column("actor", String, nullable=False),
    Column("at", UtcDateTime, nullable=False, default=now),
)


def every(connection: Connection) -> dict[str, Workflow]:
    """Return the templates by id, newest first."""
    rows = connection.execute(select(templates).order_by(templates.c.at.desc()))
    return {row.id: load_document(connection, Workflow, row.content) for row in rows}


def find(connection: Connection, template_id: str) -> Workflow | None:
    content = connection.scalar(select(templates.c.content).where(templates.c.id == template_id))
    return load_document(connection, Workflow, content) if content else None


def add(connection: Connection, workflow: Workflow, actor: str) -> None:
    template_id = new_id("tpl")
    content = save_document(connection, workflow, template_id)
    connection.execute(templates.insert(), {"id": template_id, "content": content, "actor": actor})


def replace(connection: Connection, template_id: str, workflow: Workflow) -> None:
    content = save_document(connection, workflow, template_id)
    connection.execute(templates.update().where(templates.c.id == template_id), {"content": content})


def remove(connection: Connection, template_id: str) -> None:
    connection.execute(templates.delete().where(templates.c.id == template_id))
    blobs.release(connection, [template_id])
