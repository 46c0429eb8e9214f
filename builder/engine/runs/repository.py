"""Stored runs: adding one, and reading them."""

from collections.abc import Callable, Collection, Sequence
from datetime import datetime

from sqlalchemy import Connection

from builder.engine.agent_files import StoredAgentFiles
from builder.engine.program import Program, ProgramCache
from builder.engine.runs import notification_runs
from builder.resources.secrets import Secrets
from builder.store import backlog, run_steps, runs, workflows
from builder.store.audit_log import current_actor
from builder.store.database import Database
from builder.store.run_steps import StepRow
from builder.store.runs import StoredRun
from builder.store.schema import now
from builder.store.values import Values
from contract import limits
from contract.errors import NotFound
from contract.files import file_value
from contract.runs import Run, RunDetail, RunNote, RunTotals, Trigger
from contract.shape import Json, JsonObject
from contract.workflow.model import Workflow


class RunRepository:
    def __init__(self, db: Database, queue_limit: int, secrets: Secrets) -> None:
        self._db, self._queue_limit = db, queue_limit
        self.programs = ProgramCache(secrets)

    def find_or_add(
        self,
        new: StoredRun,
        workflow: Workflow,
        with_it: Callable[[Connection, Run], None] | None = None,
        *,
        may_exist: bool = True,
    ) -> StoredRun:
        inputs = new.values.for_row(new.run.inputs, limits.VALUE_BYTES)  # before the write, which others wait for
        with self._db.write(only="" if with_it else "new runs") as connection:
            if may_exist and (stored := runs.find(connection, new.run.run_id)):
                return stored
            workflows.check_in_use(connection, new.run.workflow_id)
            if not (new.run.is_test or new.run.run_id.startswith(notification_runs.PREFIX)):
                backlog.check_capacity(connection, self._queue_limit, new.run.workflow_id)
            runs.keep_workflow(connection, new.workflow_hash, workflow)
            runs.add(connection, new, inputs)
            forget_saved = new.values.save(connection, new.run.run_id)
            if with_it:
                with_it(connection, new.run)
        forget_saved()
        return new

    def program(self, workflow_hash: str) -> Program:
        if program := self.programs.find(workflow_hash):
            return program
        with self._db.read() as connection:
            workflow = runs.workflow(connection, workflow_hash)
        return self.programs.of(workflow, workflow_hash)

    def find(self, run_id: str, *, whole: bool = True, values: Values | None = None) -> StoredRun:
        with self._db.read() as connection:
            stored = runs.find(connection, run_id, whole=whole, values=values)
        if stored is None:
            raise NotFound(f"There is no run {run_id}.")
        return stored

    def run(self, run_id: str, *, whole: bool = True) -> Run:
        return self.find(run_id, whole=whole).run

    def rows(self, run_id: str) -> list[StepRow]:
        with self._db.read() as connection:
            return run_steps.every(connection, run_id)

    def detail(self, run_id: str, *, whole: bool = True) -> RunDetail | None:
        with self._db.read() as connection:
            if (stored := runs.find(connection, run_id, whole=whole)) is None:
                return None
            rows = run_steps.every(connection, run_id, stored.values)
        titles = {step.id: step.title for step in self.program(stored.workflow_hash).steps.values() if step.title}
        return RunDetail(run=stored.run, steps=[row.record(run_id, whole=whole) for row in rows], titles=titles)

    def totals(self, run_id: str) -> RunTotals:
        with self._db.read() as connection:
            return run_steps.totals(connection, run_id)

    def list_runs(
        self,
        workflow_id: str | None = None,
        limit: int = 50,
        *,
        statuses: Collection[str] = (),
        before: str | None = None,
        whole: bool = False,
    ) -> list[Run]:
        """Real runs, newest first, from after the one that `before` names."""
        last = self.run(before, whole=False) if before else None
        with self._db.read() as connection:
            found = runs.newest(connection, workflow_id, limit, statuses, last)
        return [self.run(run.run_id) for run in found] if whole else found

    def agents_files(self, run_id: str) -> list[Json]:
        folder = StoredAgentFiles(self._db, run_id)
        return [file_value(name, folder.read(name).encode()) for name in folder.names()]

    def has_run(self, workflow: Workflow) -> bool:
        """Whether exactly this content was ever tested or run here."""
        with self._db.read() as connection:
            return runs.has_workflow(connection, workflow.hash())

    def workflow_of(self, run_id: str) -> Workflow:
        return self.program(self.find(run_id, whole=False).workflow_hash).workflow


def new_run(
    run_id: str,
    program: Program,
    inputs: JsonObject,
    *,
    workflow_id: str | None,
    version: int | None = None,
    is_test: bool = False,
    simulates_writes: bool = False,
    clock: datetime | None = None,
    notes: Sequence[str] = (),
    trigger: Trigger | None = None,
    rerun_of: str | None = None,
) -> StoredRun:
    """Its templates read the `clock`, or else its start, as `now`."""
    run = Run(
        run_id=run_id,
        workflow_id=workflow_id,
        workflow_name=program.workflow.name,
        version=version,
        is_test=is_test,
        simulates_writes=simulates_writes,
        status="running",
        inputs=inputs,
        notes=[RunNote(text=text) for text in notes],
        trigger=trigger,
        rerun_of=rerun_of,
        started_by=current_actor.get(),
        started_at=now(),
    )
    return StoredRun(run, program.hash, (clock or run.started_at).isoformat(timespec="seconds"), Values())
