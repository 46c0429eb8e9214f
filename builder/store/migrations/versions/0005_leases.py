"""Leases, and who has each session's turn. Both stay empty on SQLite."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.create_table(
        "leases",
        sa.Column("owner", sa.String(), nullable=False),
        sa.Column("until", sa.DateTime(), nullable=False),
        sa.Column("takes_jobs", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("owner", name="pk_leases"),
    )
    op.create_table(
        "turn_claims",
        sa.Column("session_id", sa.String(), nullable=False),
        sa.Column("owner", sa.String(), nullable=False),
        sa.Column("turn", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("session_id", name="pk_turn_claims"),
    )
