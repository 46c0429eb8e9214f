"""The workflow that saved each skill; and no connection stays ready on a test that got an error."""

import json
import re

import sqlalchemy as sa
from alembic import op

revision = "0013"
down_revision = "0012"

SAVES = sa.text(
    "SELECT workflow_id, result FROM turns JOIN sessions ON sessions.id = session_id WHERE result LIKE :saving"
).bindparams(saving='%"save_skill"%')
OWN = sa.text("UPDATE skills SET workflow_id = :workflow_id WHERE name = :name AND version = :version")
CONNECTIONS = "WHERE name = 'StoredConnections'"


def upgrade() -> None:
    op.add_column("skills", sa.Column("workflow_id", sa.String()))
    connection = op.get_bind()
    for workflow_id, result in connection.execute(SAVES).all():
        turn = json.loads(result)
        for effect in turn["outcome"].get("effects", []) if isinstance(turn, dict) else []:
            if effect.get("kind") == "save_skill":
                key = {"name": effect["skill"]["name"], "version": effect["skill"]["version"]}
                connection.execute(OWN, {"workflow_id": workflow_id, **key})

    if content := connection.scalar(sa.text(f"SELECT content FROM preferences {CONNECTIONS}")):
        stored = json.loads(content)
        for saved in stored.get("saved", {}).values():
            if (test := saved.get("test")) and (failed := re.match(r"GET \S+ answered [34]\d\d\.", test["message"])):
                test.update(ok=False, message=f"{failed[0]} Give a test path that it serves.")
        connection.execute(sa.text(f"UPDATE preferences SET content = :new {CONNECTIONS}"), {"new": json.dumps(stored)})
