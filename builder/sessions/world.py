"""The real ports behind a turn's `Env`."""

from collections import defaultdict
from itertools import chain, count

from builder.engine import Engine
from builder.engine.skills import Skills
from builder.llm import Models, NotConnected
from builder.resources.connections import Connections
from builder.store import preferences, skills, workflows
from builder.store.database import Database
from builder.watch import Watch
from contract.errors import Unavailable
from contract.runs import Report, RunDetail
from contract.turn import Session, Turn
from contract.workflow.examples import Example
from contract.workflow.model import Workflow
from contract.workflow.model_steps import ModelStep
from contract.workflow.names import listing
from contract.workflow.problems import Need
from contract.workflow.steps import walk
from contract.workspace import Draft, Policy, Resource, Skill, Version

ANY_MODEL = "any"


class StoredWorkspace:
    def __init__(self, db: Database, models: Models, connections: Connections, workflow_id: str) -> None:
        self._connections = connections
        self._db, self._models, self._workflow_id = db, models, workflow_id

    def draft(self) -> Draft:
        with self._db.read() as connection:
            return workflows.draft(connection, self._workflow_id)

    def revision(self, number: int) -> Draft | None:
        with self._db.read() as connection:
            return workflows.revision(connection, self._workflow_id, number)

    def live_version(self) -> Version | None:
        with self._db.read() as connection:
            live = workflows.version(connection, self._workflow_id)
        return live[0] if live else None

    def policy(self) -> Policy:
        with self._db.read() as connection:
            return preferences.get(connection, Policy)

    def needs(self, workflow: Workflow) -> list[Need]:
        used = [workflow, *(skill.workflow for skill in self.called_skills(workflow))]
        return [
            *Skills(self._db).needs(workflow),
            *chain(*map(self._model_needs, used), *map(self._connections.needs, used)),
        ]

    def called_skills(self, workflow: Workflow) -> list[Skill]:
        return Skills(self._db).called_by(workflow)

    def _model_needs(self, workflow: Workflow) -> list[Need]:
        return [
            Need(kind="model", name=name or ANY_MODEL, reason=_missing_model(name, steps), steps=steps)
            for name, steps in self._model_users(workflow).items()
            if not self._models.connected(name or None)
        ]

    def resources(self, workflow: Workflow) -> list[Resource]:
        models = [self._model(name, steps) for name, steps in self._model_users(workflow).items()]
        return [*models, *self._similar_skills(workflow)]

    def _model_users(self, workflow: Workflow) -> dict[str, list[str]]:
        """The steps that ask each saved model; the empty name is the one in use."""
        users = defaultdict(list)
        for step in walk(workflow.steps):
            for name in step.models() if isinstance(step, ModelStep) else ():
                users[name].append(step.id)
        return users

    def _model(self, name: str, steps: list[str]) -> Resource:
        try:
            label = self._models.get(name or None).label
        except NotConnected:
            return Resource(kind="model", name=name or ANY_MODEL, reason=_missing_model(name, steps), state="missing")
        except Unavailable as error:
            return Resource(kind="model", name=name or ANY_MODEL, reason=str(error), state="needs_setup")
        return Resource(kind="model", name=name or label, reason=f"It answers {listing(steps)}.", state="ready")

    def _similar_skills(self, workflow: Workflow) -> list[Resource]:
        with self._db.read() as connection:
            related = skills.related(connection, workflow.goal)
        return [
            Resource(kind="skill", name=s.name, reason=f"Built for a similar goal: {s.workflow.goal}", state="ready")
            for s in related
        ]

    def skill(self, name: str) -> Skill | None:
        with self._db.read() as connection:
            return skills.latest(connection, name)


def _missing_model(name: str, steps: list[str]) -> str:
    if name:
        return f"No model is saved as {name}, for {listing(steps)}. Add it in Settings."
    return f"No model is connected, for {listing(steps)}. Connect one in Settings, or set SAYFLOW_MODEL."


class TurnRuns:
    """Test runs are named for the session, turn and call, so a turn that is picked up again finds its own."""

    def __init__(self, engine: Engine, session: Session, turn: Turn, watch: Watch) -> None:
        self._engine, self._session, self._turn, self._watch = engine, session, turn, watch
        self._calls = count(1)

    def test(self, workflow: Workflow) -> Report:
        self._watch.progress("Running the examples")
        return self._test(workflow, self._watch)

    def test_with_real_writes(self, workflow: Workflow) -> Report:
        self._watch.progress("Running the examples, and really sending their writes")
        return self._test(workflow, self._watch, real_writes=True)

    def trial(self, workflow: Workflow) -> Report:
        self._watch.progress("Trying the repair on the examples")
        return self._test(workflow, Watch(stopped=self._watch.stopped))

    def _test(self, workflow: Workflow, watch: Watch, real_writes: bool = False) -> Report:
        key = f"{self._session.id}/{self._turn.number}/{next(self._calls)}/{workflow.hash()}"
        return self._engine.test(
            workflow, key=key, workflow_id=self._session.workflow_id, watch=watch, real_writes=real_writes
        )

    def detail(self, run_id: str) -> RunDetail | None:
        return self._engine.detail(run_id)

    def as_example(self, run_id: str) -> Example | None:
        return self._engine.as_example(run_id)
