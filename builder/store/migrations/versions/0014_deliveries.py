"""The signatures that a webhook has taken."""

import sqlalchemy as sa
from alembic import op

revision = "0014"
down_revision = "0013"


def upgrade() -> None:
    op.create_table(
        "deliveries",
        sa.Column("workflow_id", sa.String(), sa.ForeignKey("workflows.id"), primary_key=True),
        sa.Column("signature", sa.String(), primary_key=True),
        sa.Column("key", sa.String(), nullable=False),
        sa.Column("started", sa.String()),
    )
