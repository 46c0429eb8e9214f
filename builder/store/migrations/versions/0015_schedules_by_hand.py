"""Whether a person chose a schedule's time."""

import sqlalchemy as sa
from alembic import op

revision = "0015"
down_revision = "0014"


def upgrade() -> None:
    op.add_column("schedules", sa.Column("by_hand", sa.Boolean(), nullable=False, server_default=sa.false()))
