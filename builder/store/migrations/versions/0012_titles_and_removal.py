"""Workflows get titles that do not repeat, and can be removed."""

import json

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    op.add_column("workflows", sa.Column("draft_title", sa.Text(), nullable=False, server_default=""))
    op.add_column("workflows", sa.Column("given_title", sa.Text()))
    op.add_column("workflows", sa.Column("published_name", sa.String()))
    op.add_column("workflows", sa.Column("audit_name", sa.String()))
    op.add_column("workflows", sa.Column("removed_at", sa.DateTime()))
    op.add_column("workflows", sa.Column("was_live", sa.Integer()))
    op.execute(
        "UPDATE workflows SET draft_title = CASE WHEN title = '' AND name <> 'untitled' THEN name ELSE title END"
    )
    connection = op.get_bind()
    _fill_titles(connection)
    _fill_published_names(connection)


def _fill_titles(connection: sa.Connection) -> None:
    """The oldest keeps its title."""
    query = """
        SELECT id, name, title FROM workflows JOIN revisions ON workflow_id = id AND number = 1 ORDER BY revisions.at
    """
    taken: set[str] = set()
    for row in connection.execute(sa.text(query)).all():
        wanted = title = row.title or ("Untitled workflow" if row.name == "untitled" else row.name)
        number = 1
        while title.casefold() in taken:
            number += 1
            title = f"{wanted} ({number})"
        taken.add(title.casefold())
        connection.execute(
            sa.text("UPDATE workflows SET title = :title WHERE id = :id"), {"title": title, "id": row.id}
        )


def _fill_published_names(connection: sa.Connection) -> None:
    query = """
        SELECT v.workflow_id, r.content FROM versions v
        JOIN revisions r ON r.workflow_id = v.workflow_id AND r.number = v.revision
        WHERE v.number = (SELECT max(number) FROM versions WHERE workflow_id = v.workflow_id)
    """
    for row in connection.execute(sa.text(query)).all():
        content = json.loads(row.content)
        name = (content[0] if isinstance(content, list) else content).get("name", "untitled")
        update = sa.text("UPDATE workflows SET published_name = :name WHERE id = :id")
        connection.execute(update, {"name": name, "id": row.workflow_id})
