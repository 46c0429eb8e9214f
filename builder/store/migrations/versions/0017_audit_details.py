"""Adds the part of an audit entry that is erased with its workflow."""

import sqlalchemy as sa
from alembic import op

revision = "0017"
down_revision = "0016"


def upgrade() -> None:
    op.create_table(
        "audit_details",
        sa.Column("number", sa.Integer(), primary_key=True, autoincrement=False),
        sa.Column("workflow_id", sa.String(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
    )
