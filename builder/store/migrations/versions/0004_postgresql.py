"""What several machines need: agents' files and counts of tries as rows, and PostgreSQL's full-text index."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "run_files",
        sa.Column("run_id", sa.String(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["run_id"], ["runs.run_id"], name=op.f("fk_run_files_run_id"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("run_id", "name", name=op.f("pk_run_files")),
    )
    op.create_table(
        "tries", sa.Column("digest", sa.String(), nullable=False), sa.Column("until", sa.DateTime(), nullable=False)
    )
    op.create_index("ix_tries_until", "tries", ["until"])
    op.create_index("ix_tries_digest_until", "tries", ["digest", "until"])
    if op.get_bind().dialect.name == "postgresql":
        op.execute(
            "CREATE TABLE fulltext (passage bigint PRIMARY KEY REFERENCES passages ON DELETE CASCADE, "
            "base bigint NOT NULL, length integer NOT NULL, stems jsonb NOT NULL)"
        )
        op.execute("CREATE INDEX ix_fulltext_base ON fulltext (base) INCLUDE (length)")
        op.execute("CREATE INDEX ix_fulltext_stems ON fulltext USING gin (stems)")
