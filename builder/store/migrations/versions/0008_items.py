"""Each item of an `only_new` has a state of its own, where it used to follow that of its run."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.add_column("run_steps", sa.Column("lineage", sa.Text()))
    op.create_table(
        "seen_items",
        sa.Column("place", sa.String(), nullable=False),
        sa.Column("key", sa.String(), nullable=False),
        sa.Column("state", sa.String(), nullable=False),
        sa.Column("run_id", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("place", "key", name=op.f("pk_seen_items")),
        sqlite_with_rowid=False,
    )
    op.create_index(op.f("ix_seen_items_run_id"), "seen_items", ["run_id"])
    op.create_table(
        "seen_writes",
        sa.Column("place", sa.String(), nullable=False),
        sa.Column("key", sa.String(), nullable=False),
        sa.Column("label", sa.String(), nullable=False),
        sa.Column("run_id", sa.String(), nullable=False),
        sa.Column("step", sa.String(), nullable=False),
        sa.Column("path", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(["run_id"], ["runs.run_id"], name=op.f("fk_seen_writes_run_id")),
        sa.PrimaryKeyConstraint("place", "key", "label", name=op.f("pk_seen_writes")),
    )
    op.create_index(op.f("ix_seen_writes_run_id"), "seen_writes", ["run_id"])
    # A run that has not ended will go on to send its items, and its rows cannot say which. So they count as done.
    op.execute(
        "INSERT INTO seen_items (place, key, state, run_id) "
        "SELECT place, key, 'done', min(seen.run_id) FROM seen JOIN runs ON runs.run_id = seen.run_id "
        "WHERE status NOT IN ('failed', 'cancelled', 'partial_succeeded') GROUP BY place, key"
    )
    op.drop_table("seen")
