"""Stores new runs, and loads runs with their rows and their compiled workflows."""

from collections.abc import Callable, Sequence
from datetime import datetime
from typing import Any

from sqlalchemy import Connection

from builder.engine.program import Program, ProgramCache
from builder.engine.runs import notification_runs
from builder.resources.secrets import Secrets
from builder.store import backlog, run_steps, runs, workflows
from builder.store.audit_log import current_actor
from builder.store.base import now
from builder.store.database import Database
from builder.store.run_steps import StepRow
from builder.store.runs import StoredRun
from builder.store.values import Values
from contract import limits
from contract.runs import Run, RunNote
from contract.workflow.definition import Workflow


class RunRepository:
    def __init__(self, db: Database, queue_limit: int, secrets: Secrets) -> None:
        self._db, self._queue_limit = db, queue_limit
        self.programs = ProgramCache(secrets)

    def find_or_add(
        self,
        new: StoredRun,
        workflow: Workflow,
        in_transaction: Callable[[Connection, Run], None] | None = None,
        *,
        may_exist: bool = True,
    ) -> StoredRun:
        # Packed outside the transaction, to keep it short.
        inputs = new.values.for_row(new.run.inputs, limits.VALUE_BYTES)
        with self._db.write(only="" if in_transaction else "new runs") as connection:
            if may_exist and (stored := runs.find(connection, new.run.run_id)):
                return stored
            workflows.check_in_use(connection, new.run.workflow_id)
            if not (new.run.is_test or new.run.run_id.startswith(notification_runs.PREFIX)):
                backlog.check_capacity(connection, self._queue_limit, new.run.workflow_id)
            runs.keep_workflow(connection, new.workflow_hash, workflow)
            runs.add(connection, new, inputs)
            forget_saved = new.values.save(connection, new.run.run_id)
            if in_transaction:
                in_transaction(connection, new.run)
        forget_saved()
        return new

    def program(self, workflow_hash: str) -> Program:
        if program := self.programs.find(workflow_hash):
            return program
        workflow = self._db.query(runs.workflow, workflow_hash)
        return self.programs.of(workflow, workflow_hash)

    def find(self, run_id: str, *, whole: bool = True, values: Values | None = None) -> StoredRun:
        return self._db.query(runs.load, run_id, whole=whole, values=values)

    def rows(self, run_id: str) -> list[StepRow]:
        return self._db.query(run_steps.every, run_id)


def new_run(
    run_id: str, program: Program, notes: Sequence[str] = (), clock: datetime | None = None, **fields: Any
) -> StoredRun:
    """`fields` are those of `Run`. Templates read `clock` as `now`, which defaults to the start of the run."""
    fields |= {"workflow_name": program.workflow.name, "notes": [RunNote(text=text) for text in notes]}
    run = Run(run_id=run_id, status="running", started_by=current_actor.get(), started_at=now(), **fields)
    return StoredRun(run, program.hash, (clock or run.started_at).isoformat(timespec="seconds"), Values())
