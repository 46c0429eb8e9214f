"""The audit log takes nothing but appends. Triggers cannot be derived from the tables, so they stand apart."""

from alembic import op

revision = "0002"
down_revision = "0001"

REFUSE = "BEGIN SELECT RAISE(ABORT, 'the audit log is append-only'); END"


def upgrade() -> None:
    if op.get_bind().dialect.name == "postgresql":
        op.execute(
            "CREATE FUNCTION sayflow_append_only() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN "
            "RAISE integrity_constraint_violation USING MESSAGE = 'the audit log is append-only'; END $$"
        )
        op.execute(
            "CREATE TRIGGER audit_log_no_change BEFORE UPDATE OR DELETE OR TRUNCATE ON audit_log "
            "EXECUTE FUNCTION sayflow_append_only()"
        )
        return
    op.execute(f"CREATE TRIGGER audit_log_no_update BEFORE UPDATE ON audit_log {REFUSE}")
    op.execute(f"CREATE TRIGGER audit_log_no_delete BEFORE DELETE ON audit_log {REFUSE}")
    taken = "EXISTS (SELECT 1 FROM audit_log WHERE number = NEW.number)"  # REPLACE fires no delete trigger
    op.execute(f"CREATE TRIGGER audit_log_no_replace BEFORE INSERT ON audit_log WHEN {taken} {REFUSE}")
