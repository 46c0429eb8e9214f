"""Chooses the planner for a turn. The planners are imported on first use, which keeps start-up quick."""

from builder.engine.engine import Engine
from builder.llm.model import Model
from builder.llm.registry import ModelRegistry
from builder.progress import ProgressMonitor
from builder.resources.inventory import Inventory
from builder.store.database import Database
from contract.env import Planner


class PlannerFactory:
    def __init__(self, db: Database, engine: Engine, models: ModelRegistry, inventory: Inventory) -> None:
        self._db, self._engine, self._models, self._inventory = db, engine, models, inventory

    def create(self, monitor: ProgressMonitor) -> Planner:
        from builder.planner.skills.planner import SkillPlanner

        model = self._models.planning()
        return SkillPlanner(self._base_planner(model, monitor), self._db, self._engine, has_model=model is not None)

    def _base_planner(self, model: Model | None, monitor: ProgressMonitor) -> Planner:
        if model:
            from builder.planner.model.planner import ModelPlanner

            return ModelPlanner(model, self._engine, self._inventory, monitor)
        from builder.planner.offline.planner import OfflinePlanner

        return OfflinePlanner(self._engine, monitor)
