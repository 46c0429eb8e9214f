"""An index for listing one workflow's runs of one status. Pruning reads those that listing has."""

from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    columns = ["workflow_id", "status", "is_test", "started_at"]
    op.create_index("ix_runs_workflow_id_status_is_test_started_at", "runs", columns)
