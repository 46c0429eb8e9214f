"""Implements the ports of `Env` on the database and the engine."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import count

from builder.engine.engine import Engine
from builder.progress import ProgressMonitor
from builder.resources.inventory import Inventory
from builder.resources.recommendations import recommend
from builder.sessions.journal import Journal
from builder.store import preferences, skills, workflows
from builder.store.database import Database
from contract.env import Planner, Workspace
from contract.errors import NotFound
from contract.runs import Report, Run, RunDetail
from contract.turn import Session, Turn
from contract.workflow.definition import Workflow
from contract.workflow.examples import Example, Pin
from contract.workflow.problems import Need
from contract.workspace import Draft, Policy, Resource, Skill, SkillName, Version


@dataclass(frozen=True)
class Ports:
    """Makes the `Env` of each turn."""

    engine: Engine
    planner: Callable[[ProgressMonitor], Planner]
    workspace: Callable[[str], Workspace]

    def journal(self, session: Session, turn: Turn, monitor: ProgressMonitor) -> Journal:
        return Journal(
            planner=partial(self.planner, monitor),
            workspace=partial(self.workspace, session.workflow_id),
            runs=partial(TurnRuns, self.engine, session, turn, monitor),
        )


class StoredWorkspace:
    def __init__(self, db: Database, inventory: Inventory, workflow_id: str) -> None:
        self._db, self._inventory, self._workflow_id = db, inventory, workflow_id

    def draft(self) -> Draft:
        return self._db.query(workflows.draft, self._workflow_id)

    def revision(self, number: int) -> Draft | None:
        return self._db.query(workflows.revision, self._workflow_id, number)

    def versions(self) -> list[Version]:
        return self._db.query(workflows.list_versions, self._workflow_id)

    def published_revisions(self) -> list[int]:
        return [version.revision for version in self.versions()]

    def last_editor(self) -> str:
        return self._db.query(workflows.last_editor, self._workflow_id)

    def policy(self) -> Policy:
        return self._db.query(preferences.get, Policy)

    def has_model(self) -> bool:
        return self._inventory.models.connected()

    def needs(self, workflow: Workflow) -> list[Need]:
        return self._inventory.needs(workflow)

    def called_skills(self, workflow: Workflow) -> list[Skill]:
        return self._inventory.skills.called_by(workflow)

    def resources(self, workflow: Workflow) -> list[Resource]:
        return recommend(self._inventory, workflow)

    def skill(self, name: str) -> Skill | None:
        return self._db.query(skills.latest, name)

    def skill_names(self) -> list[SkillName]:
        return self._db.query(skills.names, self._workflow_id)


class TurnRuns:
    """Names each test run by its session, turn and call, so that a turn that is run again finds its earlier runs."""

    def __init__(self, engine: Engine, session: Session, turn: Turn, monitor: ProgressMonitor) -> None:
        self._engine, self._session, self._turn, self._monitor = engine, session, turn, monitor
        self._calls = count(1)

    def test(self, workflow: Workflow) -> Report:
        self._monitor.progress("Running the examples")
        return self._test(workflow, self._monitor)

    def test_with_real_writes(self, workflow: Workflow) -> Report:
        self._monitor.progress("Running the examples, and really sending their writes")
        return self._test(workflow, self._monitor, real_writes=True)

    def trial(self, workflow: Workflow) -> Report:
        self._monitor.progress("Trying it on the examples")
        return self._test(workflow, ProgressMonitor(stopped=self._monitor.stopped))

    def failing(self, workflow: Workflow) -> list[int]:
        self._monitor.progress("Trying the examples on the draft before the change")
        report = self._test(workflow, ProgressMonitor(stopped=self._monitor.stopped))
        return [result.index for result in report.results if result.verdict != "passed"]

    def _test(self, workflow: Workflow, monitor: ProgressMonitor, real_writes: bool = False) -> Report:
        key = f"{self._session.id}/{self._turn.number}/{next(self._calls)}/{workflow.hash()}"
        return self._engine.test(
            workflow, key=key, workflow_id=self._session.workflow_id, monitor=monitor, real_writes=real_writes
        )

    def outdated_pins(self, before: Workflow, after: Workflow) -> list[Pin]:
        return self._engine.tester.outdated_pins(before, after)

    def detail(self, run_id: str) -> RunDetail | None:
        return self._engine.detail(run_id)

    def run(self, run_id: str) -> Run | None:
        """Another workflow's run is not this session's to take its data from."""
        with suppress(NotFound):
            if (run := self._engine.run(run_id, whole=False)).workflow_id == self._session.workflow_id:
                return run
        return None

    def as_example(self, run_id: str) -> Example | None:
        return self._engine.tester.as_example(run_id) if self.run(run_id) else None
