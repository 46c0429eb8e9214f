"""What started each run. Of older runs, it is filled in where their rows tell."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    op.add_column("runs", sa.Column("trigger", sa.String()))
    op.add_column("runs", sa.Column("rerun_of", sa.String()))
    op.execute(
        """
        UPDATE runs SET "trigger" = CASE
            WHEN substr(run_id, 1, 7) = 'notice_' THEN 'notification'
            WHEN workflow_id IS NULL THEN 'command_line'
            WHEN run_id IN (SELECT run_id FROM conversation_turns) THEN 'chat'
            WHEN started_by = 'the schedule' THEN 'schedule'
            WHEN started_by = 'a visitor' THEN 'form'
            WHEN started_by NOT IN ('', 'local', 'outside') THEN 'person'
        END WHERE NOT is_test
        """
    )
