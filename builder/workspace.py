"""Describes the workspace, sets its policy, and tests its connections."""

from builder.llm.registry import ModelRegistry
from builder.resources.connections import Connections
from builder.store import audit_log, preferences
from builder.store.database import Database
from contract.api import WorkspaceInfo
from contract.connections import ConnectionInfo
from contract.workspace import Policy


class WorkspaceService:
    def __init__(self, db: Database, models: ModelRegistry, connections: Connections) -> None:
        self._db, self._models, self._connections = db, models, connections

    def info(self) -> WorkspaceInfo:
        from builder.planner.starters import STARTERS

        model = self._models.planning()
        return WorkspaceInfo(
            planner=model.label if model else "offline",
            policy=self._db.query(preferences.get, Policy),
            starters=STARTERS,
        )

    def set_policy(self, policy: Policy) -> None:
        with self._db.write() as connection:
            before = dict(preferences.get(connection, Policy))
            preferences.put(connection, policy)
            for name, value in policy:
                if value != before[name]:
                    change = f"Changed from {before[name]} to {value}"
                    audit_log.record(connection, "policy", name, change)

    def test_connection(self, name: str) -> ConnectionInfo:
        from builder.engine.connectors.health_check import check_connection

        return check_connection(self._connections, name)
