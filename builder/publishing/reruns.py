"""Runs a failed run's inputs again on the live version, for example after a repair."""

from builder.engine.engine import Engine
from builder.publishing.live import LiveVersions, derive_id
from builder.store import conversations, run_steps, runs, workflows
from builder.store.database import Database
from builder.store.runs import StoredRun
from contract.errors import BadInput, NotLive, RepeatsWrites
from contract.runs import RunStatus
from contract.wording import listing
from contract.workflow.steps import walk

RERUNNABLE: tuple[RunStatus, ...] = ("failed", "cancelled", "partial_succeeded")


class Reruns:
    def __init__(self, db: Database, engine: Engine, live: LiveVersions) -> None:
        self._db, self._engine, self._live = db, engine, live

    def rerun_on_live(self, run_id: str, steps: int | None = None, *, repeat_writes: bool = False) -> StoredRun:
        """Stores a new run, which the caller dispatches. A second call returns the same run, unless it failed too."""
        run, writes = self._engine.run(run_id), []
        if run.is_test:
            raise BadInput(f"Run {run_id} is a test. Run the test again instead.")
        if run.status not in RERUNNABLE:
            raise BadInput(f"Run {run_id} has not failed, so there is nothing to rerun.")
        with self._db.read() as connection:
            workflow_id = run.workflow_id or workflows.published_as(connection, run.workflow_name)
            position = conversations.position_of(connection, run_id)
        if workflow_id is None:
            raise NotLive(f"No workflow is published as {run.workflow_name}.")
        if position and position.number > 1:
            raise BadInput("That message depends on the conversation before it. Send it again there.")
        while True:
            writes += self._writes_of(run_id)
            later = self._db.query(runs.find, new_id := derive_id(run_id, "rerun"))
            if later is None:
                break
            if later.run.status not in RERUNNABLE:
                return later
            run_id = new_id
        version, workflow = self._live.current(workflow_id)
        if writes and not repeat_writes:
            raise RepeatsWrites(f"A new run starts over, and may repeat what {listing(sorted(set(writes)))} sent.")
        dropped = [name for name in run.inputs if name not in workflow.inputs]
        return self._engine.start(
            workflow,
            {name: value for name, value in run.inputs.items() if name not in dropped},
            workflow_id=workflow_id,
            version=version.number,
            workflow_hash=version.workflow_hash,
            steps=steps,
            run_id=new_id,
            trigger="rerun",
            rerun_of=run_id,
            notes=[f"Left out the input '{name}', which version {version.number} does not take." for name in dropped],
        )

    def _writes_of(self, run_id: str) -> list[str]:
        """Returns the titles of the steps whose writes arrived, or may have."""
        steps = {step.id: step for step in walk(self._engine.workflow_of(run_id).steps)}
        with self._db.read() as connection:
            stored, rows = runs.find(connection, run_id, whole=False), run_steps.every(connection, run_id)
        if stored is None or stored.run.simulates_writes:
            return []
        sent = (row for row in rows if row.status not in ("skipped", "failed") or row.retry_state.unsure)
        sent_steps = (steps.get(row.step.partition("/")[0]) for row in sent)
        return [step.title or step.id for step in sent_steps if step and step.writes()]
