"""What was guessed or left out when a run read its files."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.add_column("runs", sa.Column("notes", sa.JSON(none_as_null=True)))
    op.add_column("run_steps", sa.Column("notes", sa.Text()))
