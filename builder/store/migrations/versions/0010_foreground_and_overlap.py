"""The command that a run is in the foreground of, and whether a schedule may overlap itself."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    op.add_column("runs", sa.Column("foreground", sa.String()))
    op.add_column("schedules", sa.Column("may_overlap", sa.Boolean(), nullable=False, server_default=sa.false()))
